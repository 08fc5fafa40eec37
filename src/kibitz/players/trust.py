"""Keeps a run from someone else from starting its commands here, or sending keys to its servers.

Each command and address that the user gives is recorded. A stored one is used only if it is known.
"""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_state_path

from kibitz.core import BadInput
from kibitz.players.settings import PlayerSettings
from kibitz.providers.hosts import is_third_party

_given: set[str] = set()
"""Those of this process, which hold even where nothing can be recorded."""


def needs(player: PlayerSettings) -> str | None:
    """What seating the player would do on the user's behalf, in words."""
    if player.command:
        return _running(player.command)
    return _sending_to(player.base_url or "") if player.sends_secrets_away else None


def approve(players: Iterable[PlayerSettings]) -> None:
    """An address is recorded even without a key, since a later command may add one."""
    for player in players:
        if player.command:
            _remember(_running(player.command))
        elif player.base_url and is_third_party(player.base_url):
            _remember(_sending_to(player.base_url))


def require_approval(folder: Path, players: Mapping[str, PlayerSettings]) -> None:
    unknown = [
        f"{name} would {need}"
        for name, player in players.items()
        if (need := needs(player)) and not (need in _given or _record(need).exists())
    ]
    if unknown:
        raise BadInput(
            f"This run asks for what you have not asked for on this machine: {'; '.join(unknown)}. "
            f"If you trust it, say so once with: kibitz trust {folder}"
        )


def _running(command: Sequence[str]) -> str:
    return f"run {shlex.join(command)}"


def _sending_to(url: str) -> str:
    return f"send a key to {urlsplit(url).netloc}"


def _remember(need: str) -> None:
    _given.add(need)
    with suppress(OSError):
        _record(need).parent.mkdir(parents=True, exist_ok=True)
        _record(need).touch()


def _record(need: str) -> Path:
    """A file for each, so that runs which start at once lose none."""
    name = blake2b(need.encode(errors="backslashreplace"), digest_size=16).hexdigest()
    return user_state_path("kibitz") / "trusted" / name
