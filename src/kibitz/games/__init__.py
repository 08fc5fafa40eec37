"""The games. Each folder here offers its own in `GAMES`; there is no list to edit."""

import secrets
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from kibitz import core
from kibitz.core.errors import unknown
from kibitz.core.settings import plain


@cache
def catalogue() -> Mapping[str, core.Game[Any, Any]]:
    folders = (import_module(f"{__name__}.{found.name}") for found in iter_modules(__path__))
    return {game.name: game for folder in folders for game in folder.GAMES}


def find(name: str) -> core.Game[Any, Any]:
    if plain(name) not in catalogue():
        raise unknown("game", name, catalogue())
    return catalogue()[plain(name)]


class Match(core.Match):
    """A match of the named game. The same seed and actions always give the same match."""

    def __init__(
        self, game: str, seed: str | None = None, options: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(find(game), secrets.token_hex(16) if seed is None else str(seed), options)
