"""Chains on a bitboard, and the exact search for a quick win."""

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
"""Keeps Numba from compiling a copy of a function for a literal or a narrow argument."""


@lean
def chain(seeds: int, stones: int) -> int:
    """Those of `stones` that are among `seeds`, or joined to one that is."""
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
    """The empty cells that `stones` new stones, the last on that cell, can join to `edge`."""
    reached = 0
    for _ in range(stones):
        touched = edge | around(reached)
        reached |= (touched | around(chain(touched, own))) & empty
    return reached


@lean
def _forced(own: int, empty: int, seat: int, stones: int) -> tuple[int, int]:
    """A move that wins by force with at most `stones` stones, and the cells that the win needs.

    No cells means that there is no such move.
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
            # The same win answers every other reply that is outside its cells.
            replies &= cells
            needed |= cells
        if not replies:
            return move, needed
    return 0, 0


@kernel
def quickest_win(own: int, other: int, seat: int, most: int) -> tuple[int, int]:
    """The move that wins soonest with up to `most` stones, and its plies; or 0 plies."""
    for stones in range(1, most + 1):
        move, cells = _forced(own, BOARD & ~(own | other), seat, stones)
        if cells:
            return move, 2 * stones - 1
    return 0, 0
