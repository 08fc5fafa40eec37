"""Connect Four: drop discs, and line up four."""

from kibitz.games.connect_four.position import LABELS, ConnectFour
from kibitz.kit.board import MARKS, Level, board_game

_LEVELS = (
    Level(depth=1, noise=200, slips=0.8),
    Level(depth=1, noise=200, slips=0.4),
    Level(depth=2, noise=150, slips=0.15),
    Level(depth=3, noise=120, slips=0.03),
    Level(depth=4, noise=50),
    Level(depth=8, noise=25),
    Level(depth=24, nodes=1_000_000),
    Level(nodes=10_000_000),
)


def _goal(mark: str) -> str:
    return f"You win with four {mark} discs in a line: across, up or diagonal."


def _appeal(position: ConnectFour, move: str) -> float:
    """The baseline bot prefers central columns, because more lines of four pass through them."""
    return -abs(LABELS.index(move) - 3)


GAMES = [
    board_game(
        __name__,
        name="connect_four",
        title="Connect Four",
        summary="Drop discs into seven columns and line up four.",
        version=1,
        start=ConnectFour(),
        goals=(_goal(MARKS[0]), _goal(MARKS[1])),
        spellings=lambda move: [move[1:]],
        fillers=("column", "col", "drop", "disc", "in", "into"),
        appeal=_appeal,
        levels=_LEVELS,
        solved=True,
    )
]
