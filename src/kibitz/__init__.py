"""Kibitz: an arena where language models play tabletop games."""

from collections.abc import Iterable, Mapping
from typing import Any

from kibitz.api import Run, estimate, open, run, run_async
from kibitz.core import BadInput, BadReply, Decision, IllegalAction, Match, Outcome
from kibitz.core.errors import Paused
from kibitz.games import find_board
from kibitz.kit.board import Grade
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
    found = find_board(game)
    return found.analyze(reached(found.options, moves))


def rate(matches: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Rate matches as `kibitz export matches` writes them. Their order makes no difference."""
    from kibitz.ratings.standings import ratings, standings

    return [dict(row) for row in ratings(standings(matches))]
