"""Stops a run made by someone else from starting programs here, or from sending our keys to its
servers.

When a user starts a run, the engine commands and server addresses that they gave are recorded as
approved. The commands and addresses in a stored run are used only if they have been approved in
that way, or with `kibitz trust`.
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
"""The permissions that were approved in this process.

They apply even if they could not be written to disk.
"""


def needs(player: PlayerSettings) -> str | None:
    """Returns what the player needs permission to do, such as "run gtp-rhino".

    Returns None if it needs no permission.
    """
    if player.command:
        return _running(player.command)
    if player.sends_secrets_away:
        return _sending_to(player.base_url or "")
    # A header can leak a secret even to a known provider: OpenRouter publishes the X-Title header.
    in_headers = player.header_variables
    if in_headers and (player.base_url is None or is_provider(player.base_url)):
        return f"send {listing(in_headers)} to its provider in a header"
    return None


def approve(players: Iterable[PlayerSettings]) -> None:
    """Record that the user allows what these players need."""
    for player in players:
        if need := needs(player):
            _remember(need)
        elif player.base_url and is_third_party(player.base_url):
            # The user gave this address, so approve it now. The user can then add an API key for
            # the address later without being asked for permission.
            _remember(_sending_to(player.base_url))


def require_approval(folder: Path, players: Mapping[str, PlayerSettings]) -> None:
    """Raise `BadInput` if any of the run's players needs something that was never approved."""
    unknown = [
        f"{name} would {need}"
        for name, player in players.items()
        if (need := needs(player)) and not (need in _given or _record(need).exists())
    ]
    if unknown:
        raise BadInput(
            f"This run needs permission that you have not given on this machine: "
            f"{'; '.join(unknown)}. "
            f"If you trust the run, say so once with: kibitz trust {shlex.quote(str(folder))}"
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
    """Returns the path of the file whose existence records that `need` is approved.

    Each approval has its own file, so that runs which start together cannot overwrite each other's
    approvals.
    """
    name = blake2b(need.encode(errors="backslashreplace"), digest_size=16).hexdigest()
    return user_state_path("kibitz") / "trusted" / name
