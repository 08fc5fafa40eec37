"""Alpha-beta search for Hex to a fixed depth, which evaluates by Van Rijswijck's two-distance.

A cell's two-distance from an edge is measured along the second-best way there, because the opponent
can block the best way.
"""

from typing import Any

import numpy as np

from kibitz.games.hex.paths import FAR, NEAR, SPAN, around, chain, int64, joined
from kibitz.games.hex.position import BOARD, CELLS, SIZE, STRIDE
from kibitz.kit.board import WIN
from kibitz.kit.search.bits import lowest
from kibitz.kit.search.jit import kernel, lean

_CUT_OFF = 12
"""The two-distance given to a cell that does not have two ways to reach the edge."""
_STEP = 100


def _off_centre(cell: int) -> int:
    rank, file = (place - SIZE // 2 for place in divmod(cell, STRIDE))
    return rank * rank + rank * file + file * file


_CENTRE_FIRST = np.array(sorted(CELLS.values(), key=_off_centre))

SEARCH = np.dtype(
    [
        # How many more nodes the search may visit.
        ("nodes", np.int64),
        # For each ply, the move that most recently did best at that ply.
        ("best", np.int64, SPAN),
        ("touching", np.int64, SPAN),
        ("distance", np.int64, SPAN),
    ]
)


@kernel
def deepen(searches: Any, own: int, other: int, seat: int, depth: int) -> tuple[int, int]:
    """The best move and its score, from the deepest search that fits in `searches[0].nodes`."""
    work, move, score = searches[0], 0, 0
    # The node limit does not apply to the first pass, which looks one move ahead, so that there is
    # always a move to return.
    budget, work.nodes = work.nodes, SPAN
    for plies in range(1, depth + 1):
        found = _search(work, own, other, seat, plies, int64(0), int64(-WIN), int64(WIN))
        if work.nodes < 0:
            break
        move, score = work.best[0], found
        if plies == 1:
            work.nodes = budget
        if abs(score) >= WIN - SPAN:
            break
    return move, score


@lean
def _search(
    work: Any, own: int, other: int, seat: int, depth: int, ply: int, alpha: int, beta: int
) -> int:
    work.nodes -= 1
    if joined(other, 1 - seat):
        return ply - WIN
    empty = BOARD & ~(own | other)
    if depth == 0 or work.nodes < 0:
        return _potential(work, other, empty, 1 - seat) - _potential(work, own, empty, seat)
    for turn in range(-1, len(_CENTRE_FIRST)):
        move = work.best[ply] if turn < 0 else _CENTRE_FIRST[turn]
        if not empty >> move & 1:
            continue
        empty &= ~(1 << move)
        score = -_search(work, other, own | 1 << move, 1 - seat, depth - 1, ply + 1, -beta, -alpha)
        if score > alpha:
            alpha, work.best[ply] = score, move
        if alpha >= beta or work.nodes < 0:
            break
    return alpha


@lean
def _potential(work: Any, own: int, empty: int, seat: int) -> int:
    """How far `seat` is from joining its edges, where lower is better.

    It is the smallest sum of a cell's two-distances to the two edges, times `_STEP`, minus the
    number of cells that have that smallest sum.
    """
    for cell in range(SPAN):
        work.distance[cell] = 2 * _CUT_OFF
        if empty >> cell & 1:
            beside = around(1 << cell)
            work.touching[cell] = (beside | around(chain(beside, own))) & ~(1 << cell)
    for edge in (NEAR[seat], FAR[seat]):
        fresh = (edge | around(chain(edge, own))) & empty
        reached, once, twice = 0, 0, 0
        for distance in range(1, _CUT_OFF):
            reached |= fresh
            while fresh:
                cell = lowest(fresh)
                fresh &= fresh - 1
                work.distance[cell] -= _CUT_OFF - distance
                twice |= once & work.touching[cell]
                once |= work.touching[cell]
            fresh = twice & empty & ~reached
    least, ways = 2 * _CUT_OFF, 0
    for cell in range(SPAN):
        if work.distance[cell] < least:
            least, ways = work.distance[cell], 0
        ways += work.distance[cell] == least
    return _STEP * least - ways
