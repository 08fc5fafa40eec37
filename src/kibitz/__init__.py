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
    """Imports `Env` on first use.

    It loads the code that prompts models, which would slow down `kibitz --help`.
    """
    if name != "Env":
        raise AttributeError(f"module 'kibitz' has no attribute {name!r}")
    from kibitz.training.env import Env

    return Env


def analyze(game: str, moves: str | Iterable[str] = ()) -> dict[str, Grade]:
    """Grades each legal move in the position that `moves` reach from a board game's start.

    Moves may be spelled in any way that a player may spell them. They can be given as a list, or as
    one string with spaces between them.
    """
    found = find_board(game)
    return found.analyze(reached(found.options, moves))


def rate(matches: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Returns the players' ratings, given match rows as `kibitz export matches` writes them.

    The order of the rows makes no difference.
    """
    from kibitz.ratings.standings import ratings, standings

    return [{**row, "game": str(row["game"])} for row in ratings(standings(matches))]
