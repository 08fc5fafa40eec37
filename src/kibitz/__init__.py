"""Kibitz: an arena where language models play tabletop games."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from kibitz.api import Run, estimate, open, run, run_async
from kibitz.core import BadInput, BadReply, Decision, IllegalAction, Outcome
from kibitz.core.errors import Paused
from kibitz.games import find_board
from kibitz.kit.board import Grade
from kibitz.kit.board.grades import reached
from kibitz.matches import Match

if TYPE_CHECKING:
    from kibitz.training.env import Env

__all__ = [
    "BadInput",
    "BadReply",
    "Decision",
    "Env",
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


def __getattr__(name: str) -> Any:
    """`Env` loads the code that prompts models, which `--help` should not wait for."""
    if name != "Env":
        raise AttributeError(f"module 'kibitz' has no attribute {name!r}")
    from kibitz.training.env import Env

    return Env


def analyze(game: str, moves: str | Iterable[str] = ()) -> dict[str, Grade]:
    """Grade each legal move of a board game, once `moves` are played from its start.

    Moves may be spelled as players spell them, and given in one string with spaces between.
    """
    found = find_board(game)
    return found.analyze(reached(found.options, moves))


def rate(matches: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Rate matches as `kibitz export matches` writes them. Their order makes no difference."""
    from kibitz.ratings.standings import ratings, standings

    return [{**row, "game": str(row["game"])} for row in ratings(standings(matches))]
