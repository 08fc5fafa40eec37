"""Recognises dead cells and captured pairs of cells from the pattern of their six neighbours.

A dead cell cannot affect who wins. Two cells are captured by a player if, whenever the opponent
plays in one of them, the player can take the second cell and so make the opponent's stone useless.
Filling dead or captured cells with stones does not change who wins.
"""

from itertools import product
from typing import Any

import numpy as np

from kibitz.games.hex.paths import SPAN
from kibitz.games.hex.position import BOARD, SIZE, STRIDE
from kibitz.kit.search.bits import lowest
from kibitz.kit.search.jit import lean

_STEPS = ((0, 1), (1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1))
"""The (rank, file) steps to a cell's six neighbours, in order around the cell."""
AROUND = len(_STEPS)
NEVER = 1 << 62
"""A bit that is outside the board.

It stands for a cell on which no player can ever have a stone.
"""
_DEAD_RINGS = ("aaaa..", "aaa.b.", "aa.bb.")
"""The patterns of neighbours that make a cell dead.

Each lists the six neighbours in order, from any starting point. "a" and "b" are stones of the two
colours, and "." matches anything.
"""


def _rings() -> Any:
    rings = np.full((2, SPAN, AROUND), NEVER)
    for seat, rank, file, turn in product(range(2), range(SIZE), range(SIZE), range(AROUND)):
        down, over = rank + _STEPS[turn][0], file + _STEPS[turn][1]
        along, across = (over, down) if seat else (down, over)
        if 0 <= across < SIZE:
            stone = 1 << down * STRIDE + over if 0 <= along < SIZE else 0
            rings[seat, rank * STRIDE + file, turn] = stone
    return rings


def _dead() -> Any:
    rings = np.arange(1 << AROUND)
    dead = np.zeros((len(rings), len(rings)), np.bool_)
    for pattern, start in product(_DEAD_RINGS, range(AROUND)):
        turned = pattern[start:] + pattern[:start]
        a, b = (sum(1 << at for at, mark in enumerate(turned) if mark == side) for side in "ab")
        dead |= np.outer(rings & a == a, rings & b == b)
    return dead | dead.T


RINGS = _rings()
"""The bit of each neighbour of a cell, indexed by seat, cell and direction.

Beyond the seat's own edge the entry is 0, so that neighbour always counts as the seat's stone.
Beyond the opponent's edge it is `NEVER`.
"""
_DEAD = _dead()


@lean
def fill_in(own: int, other: int, seat: int) -> tuple[int, int]:
    """Fills in the empty cells that cannot change the result, and returns the new `own` and
    `other`.

    Cells that a side has captured become its stones. Dead cells, which matter to neither side, go
    to `seat`, whose stones are `own`.
    """
    unseen = BOARD & ~(own | other)
    while unseen:
        cell = lowest(unseen)
        unseen &= unseen - 1
        empty = BOARD & ~(own | other)
        mine, theirs = _ring(own, seat, cell), _ring(other, 1 - seat, cell)
        if _DEAD[mine, theirs]:
            own |= 1 << cell
        else:
            own |= _captured(own, other, seat, cell, mine, theirs)
        if not own >> cell & 1:
            other |= _captured(other, own, 1 - seat, cell, theirs, mine)
        if empty & (own | other):
            unseen = empty & ~(own | other)
    return own, other


@lean
def _ring(stones: int, seat: int, cell: int) -> int:
    held = 0
    for turn in range(AROUND):
        held |= (RINGS[seat, cell, turn] & ~stones == 0) << turn
    return held


@lean
def _captured(own: int, other: int, seat: int, cell: int, mine: int, theirs: int) -> int:
    """If `seat` has captured `cell` together with a higher-numbered neighbour, returns the bits of
    both cells, and otherwise 0. A pair is captured when an opponent's stone in either cell can be
    made useless by answering in the other.
    """
    for turn in range(AROUND // 2):
        partner: int = RINGS[seat, cell, turn] & BOARD & ~(own | other)
        if partner and _DEAD[mine | 1 << turn, theirs]:
            there = lowest(partner)
            if _DEAD[_ring(own | 1 << cell, seat, there), _ring(other, 1 - seat, there)]:
                return partner | 1 << cell
    return 0
