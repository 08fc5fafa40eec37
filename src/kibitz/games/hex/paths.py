"""Finds chains of stones on a Hex bitboard, and searches exactly for quick forced wins."""

from collections.abc import Callable
from typing import cast

import numpy as np

from kibitz.games.hex import position
from kibitz.games.hex.position import BOARD, EDGES, SIZE, STRIDE
from kibitz.kit.search.bits import lowest
from kibitz.kit.search.jit import kernel, lean

SPAN = SIZE * STRIDE
"""Every cell's number is below this."""
NEAR, FAR = (np.array(side) for side in zip(*EDGES, strict=True))

around = lean(position.around)
int64 = cast(Callable[[int], int], np.int64)
"""Casts a value to int64.

Without the cast, Numba compiles a separate copy of a function for an argument that is a literal or
a narrower integer.
"""


@lean
def chain(seeds: int, stones: int) -> int:
    """The `stones` that are on a cell in `seeds`, or are connected to such a stone through other
    `stones`. All three sets are bit masks.
    """
    found, grown = 0, seeds & stones
    while grown != found:
        found = grown
        grown |= around(found) & stones
    return found


@lean
def joined(stones: int, seat: int) -> bool:
    return bool(chain(NEAR[seat], stones) & FAR[seat])


@lean
def _within(edge: int, own: int, empty: int, stones: int) -> int:
    """The empty cells that can be joined to `edge` by placing at most `stones` new stones, counting
    the stone on the cell itself.
    """
    reached = 0
    for _ in range(stones):
        touched = edge | around(reached)
        reached |= (touched | around(chain(touched, own))) & empty
    return reached


@lean
def _forced(own: int, empty: int, seat: int, stones: int) -> tuple[int, int]:
    """Looks for a move that forces a win with at most `stones` more stones.

    Returns the move and a bit mask of the cells that the win needs. The mask is 0 if there is no
    such move.
    """
    useful = 0
    for near in range(1, stones + 1):
        far = stones + 1 - near
        useful |= _within(NEAR[seat], own, empty, near) & _within(FAR[seat], own, empty, far)
    while useful:
        move = lowest(useful)
        useful &= useful - 1
        needed = 1 << move
        if joined(own | needed, seat):
            return move, needed
        replies = empty & ~needed
        while replies:
            left = empty & ~(1 << move | 1 << lowest(replies))
            cells = _forced(own | 1 << move, left, seat, stones - 1)[1]
            if not cells:
                break
            # The win just found also beats every reply outside the cells that it needs, so only
            # replies inside them are left to try.
            replies &= cells
            needed |= cells
        if not replies:
            return move, needed
    return 0, 0


@kernel
def quickest_win(own: int, other: int, seat: int, most: int) -> tuple[int, int]:
    """Finds the quickest forced win that takes at most `most` more stones.

    Returns its first move and its length in plies, or (0, 0) if there is none.
    """
    for stones in range(1, most + 1):
        move, cells = _forced(own, BOARD & ~(own | other), seat, stones)
        if cells:
            return move, 2 * stones - 1
    return 0, 0
