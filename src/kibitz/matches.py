"""Defines `kibitz.Match`, which accepts a game's name, and tells `pickle` how to save a match."""

import copyreg
from collections.abc import Callable, Mapping
from typing import Any

from kibitz import core
from kibitz.core.match import History
from kibitz.games import find


class Match(core.Match):
    """One match of a game that is given by its name, as in `Match("coup")`, or as a `Game`."""

    def __init__(
        self,
        game: core.Game[Any, Any] | str,
        seed: str | None = None,
        options: Mapping[str, Any] | None = None,
        *,
        chance: Callable[[str, str], core.Chance] = core.Chance,
        paced: bool = False,
    ) -> None:
        game = find(game) if isinstance(game, str) else game
        super().__init__(game, seed, options, chance=chance, paced=paced)


def _pickled(match: core.Match) -> tuple[Any, ...]:
    """Tells `pickle` to save a match as its history, with its game's name and version.

    The game itself is not saved, because it holds functions that cannot be pickled.
    """
    return _unpickled, (match.game.name, match.game.version, match.history())


def _unpickled(name: str, version: int, history: History) -> Match:
    game = find(name)
    if game.version != version:
        raise core.BadInput(
            f"That match was saved under version {version} of the rules of {name}, "
            f"but this release has version {game.version}."
        )
    return Match.replayed(game, history)


copyreg.pickle(core.Match, _pickled)
copyreg.pickle(Match, _pickled)
