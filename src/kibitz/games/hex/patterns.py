"""What a cell's six neighbours show: cells that are dead, and pairs that are captured.

A dead cell can matter to neither side. A side has captured two cells if it can answer a stone in
either by taking the other, which leaves that stone dead. Filling them in changes no result.
"""

from itertools import product
from typing import Any

import numpy as np

from kibitz.games.hex.paths import SPAN
from kibitz.games.hex.position import BOARD, SIZE, STRIDE
from kibitz.kit.search.bits import lowest
from kibitz.kit.search.jit import lean

_STEPS = ((0, 1), (1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1))
"""Of (rank, file), in order round a cell."""
AROUND = len(_STEPS)
NEVER = 1 << 62
"""A cell that nobody holds."""
_DEAD_RINGS = ("aaaa..", "aaa.b.", "aa.bb.")
"""Neighbours in order, from any start: a and b are the two colours, and a dot is anything."""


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
"""By seat, cell and direction: the stone that the seat needs to hold that neighbour. Its own edge
needs none."""
_DEAD = _dead()


@lean
def fill_in(own: int, other: int, seat: int) -> tuple[int, int]:
    """Both sides' stones with the cells that they have captured. Dead cells go to `seat`."""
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
    """`cell` and a later neighbour, if `seat` has captured them; else 0."""
    for turn in range(AROUND // 2):
        partner: int = RINGS[seat, cell, turn] & BOARD & ~(own | other)
        if partner and _DEAD[mine | 1 << turn, theirs]:
            there = lowest(partner)
            if _DEAD[_ring(own | 1 << cell, seat, there), _ring(other, 1 - seat, there)]:
                return partner | 1 << cell
    return 0
