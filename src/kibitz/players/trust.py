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

from kibitz.core import BadInput, listing
from kibitz.players.settings import PlayerSettings
from kibitz.providers.hosts import is_provider, is_third_party

_given: set[str] = set()
"""Those of this process, which hold even where nothing can be recorded."""


def needs(player: PlayerSettings) -> str | None:
    """What seating the player would do on the user's behalf, in words."""
    if player.command:
        return _running(player.command)
    if player.sends_secrets_away:
        return _sending_to(player.base_url or "")
    # A provider only refuses a wrong key, but it may publish a header, as OpenRouter does a title.
    in_headers = player.header_variables
    if in_headers and (player.base_url is None or is_provider(player.base_url)):
        return f"send {listing(in_headers)} to its provider in a header"
    return None


def approve(players: Iterable[PlayerSettings]) -> None:
    for player in players:
        if need := needs(player):
            _remember(need)
        elif player.base_url and is_third_party(player.base_url):  # A key may be added later.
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
            f"If you trust it, say so once with: kibitz trust {shlex.quote(str(folder))}"
        )


def _running(command: Sequence[str]) -> str:
    return f"run {shlex.join(command)}"


def _sending_to(url: str) -> str:
    parts = urlsplit(url)
    return f"send a key to {parts.scheme}://{parts.netloc}"


def _remember(need: str) -> None:
    _given.add(need)
    with suppress(OSError):
        _record(need).parent.mkdir(parents=True, exist_ok=True)
        _record(need).touch()


def _record(need: str) -> Path:
    """A file for each, so that runs which start at once lose none."""
    name = blake2b(need.encode(errors="backslashreplace"), digest_size=16).hexdigest()
    return user_state_path("kibitz") / "trusted" / name
