"""Code that the two-player board games share. Each game defines an immutable position, and all use
the same rules for taking turns.

A game's folder holds its `Position`, `rulebook.md`, an `engine` module (see `engines`), an
`oracle` module (see `grades`), and the files that the scripts in tools/ generate:
NAME.openings.json, NAME.ladder.json and, where the oracle estimates, NAME.oracle.json.
`board_game` puts them together.
"""

from kibitz.core import Grade
from kibitz.kit.board.engines import PROVED, WIN, Level
from kibitz.kit.board.game import BoardGame, board_game
from kibitz.kit.board.position import MARKS, Position, Result, grid, line
from kibitz.kit.board.state import BoardOptions, BoardState, Ended, Moved

__all__ = [
    "MARKS",
    "PROVED",
    "WIN",
    "BoardGame",
    "BoardOptions",
    "BoardState",
    "Ended",
    "Grade",
    "Level",
    "Moved",
    "Position",
    "Result",
    "board_game",
    "grid",
    "line",
]
