"""The catalogue of games.

Each folder here lists its games in a variable named `GAMES`, and is found automatically.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from kibitz import core
from kibitz.core.errors import unknown
from kibitz.core.settings import plain
from kibitz.games import plugins
from kibitz.kit.board import BoardGame
from kibitz.kit.bots import passive


@cache
def catalogue() -> Mapping[str, core.Game[Any, Any]]:
    """Returns every game by name, built in or from a plugin, with the plugins' bots added."""
    folders = [
        import_module(f"{__name__}.{found.name}") for found in iter_modules(__path__) if found.ispkg
    ]
    games: dict[str, core.Game[Any, Any]] = {}
    modules = [*folders, *plugins.modules()]
    for game in (game for module in modules for game in getattr(module, "GAMES", ())):
        if game.name in games or not re.fullmatch(r"(?!overall$)[a-z][a-z0-9_]*", game.name):
            raise core.BadInput(
                f"A game needs a name of its own, in lower case and underscores: {game.name!r}."
            )
        games[game.name] = game
    # A plugin's bot replaces a built-in bot of the same name, so that adding a bot to Kibitz never
    # breaks a plugin. Only `random` and `baseline`, which every game has, cannot be replaced.
    reserved = {name: {"random", "baseline"} for name in games}
    for name, bots in (item for module in modules for item in getattr(module, "BOTS", {}).items()):
        if name not in games:
            raise unknown("game for a plugin's bots:", name, games)
        if taken := bots.keys() & reserved[name]:
            raise core.BadInput(f"{name} already has a bot/{min(taken)}. Give yours another name.")
        reserved[name].update(bots)
        games[name] = replace(games[name], bots={**games[name].bots, **bots})
    for name, game in games.items():
        if "baseline" in game.bots and "passive" not in game.bots:
            bots = {**game.bots, "passive": passive(game.bots["baseline"])}
            games[name] = replace(game, bots=bots)
    return games


def load_plugins(paths: Iterable[Path]) -> None:
    """Add the games and bots of Python files that the user has named."""
    for path in paths:
        if plugins.load(path):
            catalogue.cache_clear()


def recall_plugins(experiment: Mapping[str, Any]) -> list[str]:
    """Loads the plugin files that a stored run needs, and returns their paths on this machine.

    Raises `BadInput` if the run needs a file that the user has never loaded here.
    """
    paths = [plugins.loaded_before(stored) for stored in experiment["plugins"]]
    load_plugins(paths)
    return [str(path) for path in paths]


def find(name: str) -> core.Game[Any, Any]:
    if plain(name) not in catalogue():
        raise unknown("game", name, catalogue())
    return catalogue()[plain(name)]


def listed() -> list[core.Game[Any, Any]]:
    """Returns the games in the order in which to show them to users.

    Board games come last. The other games are sorted by their default number of seats, fewest
    first.
    """
    games = catalogue().values()
    return sorted(
        games,
        key=lambda game: (game.perfect_information, game.options.parse({}, game.name).seats),
    )


def find_board(name: str) -> BoardGame:
    game = find(name)
    if not isinstance(game, BoardGame):
        boards = (name for name, other in catalogue().items() if isinstance(other, BoardGame))
        raise core.BadInput(f"{game.name} has no oracle. Choose a board game: {', '.join(boards)}.")
    return game
