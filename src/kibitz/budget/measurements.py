"""How long each model's replies and matches have been, kept on this machine for later estimates.

Only counts are kept, and no text. Each run or check has a file of its own for each of its models,
so that runs which end at the same moment cannot overwrite each other's.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

from platformdirs import user_state_path
from pydantic import TypeAdapter, ValidationError
from pydantic.dataclasses import dataclass

from kibitz.core.players import Call
from kibitz.journal.records import CallTotals
from kibitz.players.settings import PlayerSettings

_NEWEST_FILES = 10


@dataclass(frozen=True)
class Measurement:
    """What one model did in one game."""

    game: str
    setup: str
    """The game's options and the player's memory, on which the number of calls depends."""
    batched: bool
    calls: CallTotals
    finished: CallTotals
    """The part of `calls` that belongs to finished matches."""
    matches: int = 0
    seats: int = 0
    """How many seats the model held in those matches."""


_FILE = TypeAdapter(list[Measurement])


def remember(player: PlayerSettings, source: str, measurements: Sequence[Measurement]) -> None:
    """Replaces what `source`, a run or a check, measured before. A run never fails over this."""
    if player.is_model and any(each.calls.replies for each in measurements):
        with suppress(OSError):
            _folder(player).mkdir(parents=True, exist_ok=True)
            (_folder(player) / f"{source}.json").write_bytes(_FILE.dump_json(list(measurements)))


def remember_check(player: PlayerSettings, replies: Sequence[tuple[str, Call]]) -> None:
    """`replies` are each a game's name and a call, from outside any match."""
    totals = [(game, CallTotals.of(call)) for game, call in replies]
    measured = [Measurement(game, "", False, calls, CallTotals()) for game, calls in totals]
    remember(player, f"check-{uuid4().hex}", measured)


def remembered(player: PlayerSettings, apart_from: str = "") -> Iterator[Measurement]:
    """The latest measurements of this model at this effort, leaving out those of one source."""
    with suppress(OSError):
        files = [path for path in _folder(player).glob("*.json") if path.stem != apart_from]
        for path in sorted(files, key=lambda path: path.stat().st_mtime)[-_NEWEST_FILES:]:
            with suppress(ValidationError):
                yield from _FILE.validate_json(path.read_bytes())


def _folder(player: PlayerSettings) -> Path:
    host = urlsplit(player.base_url or "").hostname
    model = json.dumps([player.model, host, player.reasoning_effort, player.extra_body])
    name = blake2b(model.encode(), digest_size=16).hexdigest()
    return user_state_path("kibitz") / "measured" / name
