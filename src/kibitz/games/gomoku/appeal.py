"""How the baseline bot ranks moves."""

from functools import cache

from kibitz.games.gomoku.position import BOARD, POINTS, ROW, STEPS, Gomoku

_BUILD = (1, 12, 150, 2_000, 1_000_000)
_BLOCK = (0, 8, 100, 1_200, 50_000)
"""What a point is worth for each line of five through it, indexed by the stones already in that
line. `_BUILD` is for lines with only the mover's stones, and `_BLOCK` with only the opponent's.
"""


def appeal(position: Gomoku, move: str) -> float:
    """Scores a move by adding up the value of each line of five through its point that one side
    could still complete.
    """
    own, other = position.stones[position.mover], position.stones[1 - position.mover]
    total = 0
    for line in _lines_through(POINTS[move]):
        if not other & line:
            total += _BUILD[(own & line).bit_count()]
        elif not own & line:
            total += _BLOCK[(other & line).bit_count()]
    return total


@cache
def _lines_through(point: int) -> tuple[int, ...]:
    lines = (
        sum(1 << start + place * step for place in range(ROW))
        for step in STEPS
        for start in range(point, max(-1, point - ROW * step), -step)
    )
    return tuple(line for line in lines if not line & ~BOARD)
