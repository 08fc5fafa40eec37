"""Gomoku: place stones, and line up five."""

from kibitz.games.gomoku.appeal import appeal
from kibitz.games.gomoku.position import Gomoku
from kibitz.kit.board import MARKS, Level, board_game

# Almost any purposeful play beats random play at Gomoku, so the levels must span a wide range of
# strength. Most of that range comes from `slips`, the fraction of moves that are made at random.
_LEVELS = (
    Level(depth=1, noise=30, slips=0.9),
    Level(depth=1, noise=30, slips=0.74),
    Level(depth=2, noise=30, slips=0.53),
    Level(nodes=500, noise=20, slips=0.32),
    Level(nodes=1_000, noise=10, slips=0.13),
    Level(nodes=4_000, noise=10, slips=0.03),
    Level(nodes=60_000, noise=4),
    Level(nodes=2_500_000, noise=2),
)


def _goal(mark: str) -> str:
    return f"You win with five or more {mark} stones in a line: across, down or diagonal."


def _spellings(move: str) -> tuple[str, ...]:
    """Other ways to write a point, such as "row 7 column 3" for 3,7.

    The words "row" and "column" must be part of these spellings. If they were ignored as filler
    words, "row 3, column 7" would be misread as 3,7.
    """
    x, y = move.split(",")
    axes = [(f"x={x}", f"y={y}"), (f"column {x}", f"row {y}"), (f"col {x}", f"row {y}")]
    return f"x {x} y {y}", *(" ".join(both[::turn]) for both in axes for turn in (1, -1))


GAMES = [
    board_game(
        __name__,
        name="gomoku_19x19",
        title="Gomoku 19x19",
        summary="Place stones on a large board and line up five.",
        version=1,
        start=Gomoku(),
        goals=(_goal(MARKS[0]), _goal(MARKS[1])),
        spellings=_spellings,
        fillers=("point", "stone"),
        described="Choose any empty point: its column number, a comma and its row number.",
        appeal=appeal,
        levels=_LEVELS,
    )
]
