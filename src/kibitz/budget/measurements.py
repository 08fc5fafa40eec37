"""Stores how long each model's replies and matches have been, for later estimates on this machine.

Only counts are stored, and no text. Each run or check writes its own file for each of its models,
so that runs which end at the same moment cannot overwrite each other's figures.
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
    """The calls and tokens that one model used in one game."""

    game: str
    setup: str
    """A key made from the game's options and the player's memory settings.

    The number of calls in a match depends on both.
    """
    batched: bool
    calls: CallTotals
    finished: CallTotals
    """The part of `calls` that belongs to finished matches."""
    matches: int = 0
    seats: int = 0
    """How many seats the model held in the finished matches."""


_FILE = TypeAdapter(list[Measurement])


def remember(player: PlayerSettings, source: str, measurements: Sequence[Measurement]) -> None:
    """Saves a model's measurements under `source`, the id of a run or a check.

    They replace any that the same source saved before. A failure to write is ignored, so that it
    cannot stop a run.
    """
    if player.is_model and any(each.calls.replies for each in measurements):
        with suppress(OSError):
            _folder(player).mkdir(parents=True, exist_ok=True)
            (_folder(player) / f"{source}.json").write_bytes(_FILE.dump_json(list(measurements)))


def remember_check(player: PlayerSettings, replies: Sequence[tuple[str, Call]]) -> None:
    """Saves the measurements from `kibitz check`.

    Each of `replies` is a game's name and a call that was made outside any stored match.
    """
    totals = [(game, CallTotals.of(call)) for game, call in replies]
    measured = [Measurement(game, "", False, calls, CallTotals()) for game, calls in totals]
    remember(player, f"check-{uuid4().hex}", measured)


def remembered(player: PlayerSettings, apart_from: str = "") -> Iterator[Measurement]:
    """Yields the latest saved measurements of this model at this reasoning effort.

    Any that came from the run `apart_from` are left out.
    """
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
