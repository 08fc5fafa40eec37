"""Connect Four: drop discs, and line up four."""

from kibitz.games.connect_four.position import LABELS, ConnectFour
from kibitz.kit.board import MARKS, Level, board_game


def _goal(mark: str) -> str:
    return f"You win with four {mark} discs in a line: across, up or diagonal."


def _appeal(position: ConnectFour, move: str) -> float:
    """Central columns lie on more lines."""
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
        levels=[Level(depth=depth) for depth in (1, 2, 3, 4, 6, 8, 12, 16)],
    )
]
