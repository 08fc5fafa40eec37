"""Kibitz: an arena where language models play tabletop games."""

from collections.abc import Iterable, Mapping
from typing import Any

from kibitz.api import Run, estimate, open, run, run_async
from kibitz.core import BadInput, BadReply, Decision, IllegalAction, Outcome
from kibitz.core.errors import Paused
from kibitz.games import Match, catalogue, find
from kibitz.kit.board import BoardGame, Grade
from kibitz.kit.board.grades import reached

__all__ = [
    "BadInput",
    "BadReply",
    "Decision",
    "Grade",
    "IllegalAction",
    "Match",
    "Outcome",
    "Paused",
    "Run",
    "analyze",
    "estimate",
    "open",
    "rate",
    "run",
    "run_async",
]


def analyze(game: str, moves: str | Iterable[str] = ()) -> dict[str, Grade]:
    """Grade each legal move of a board game, once `moves` are played from its start.

    Moves may be spelled as players spell them, and given in one string with spaces between.
    """
    found = find(game)
    if not isinstance(found, BoardGame):
        boards = (name for name, other in catalogue().items() if isinstance(other, BoardGame))
        raise BadInput(f"{found.name} has no oracle. Choose a board game: {', '.join(boards)}.")
    return found.analyze(reached(found.options, moves))


def rate(matches: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Rate matches as `kibitz export matches` writes them. Their order makes no difference."""
    from kibitz.analysis.ratings import ratings, standings

    return ratings(standings(matches))
