"""Plays random games of Hex for the tree search.

A bridge is two stones that share two empty neighbours. When the opponent takes one of those cells,
a player always answers in the other.
"""

from typing import Any

import numpy as np

from kibitz.games.hex.patterns import AROUND, NEVER, RINGS
from kibitz.kit.search.bits import lowest, mix, shift_down
from kibitz.kit.search.jit import lean

_ENDS = np.roll(RINGS, 1, axis=2) | np.roll(RINGS, -1, axis=2)
_BRIDGES = np.stack([np.where(_ENDS, _ENDS, NEVER), RINGS], axis=3)
"""Bridges (two stones that share two empty neighbours), indexed by seat, by the shared cell that
the opponent has taken, and by direction. Each entry holds the bits of the two stones, and the bit
of the other shared cell, which keeps them connected.
"""


@lean
def play_out(own: int, empty: int, seat: int, last: int, seed: int, cells: Any) -> int:
    """Plays random moves until the board is full, starting with `seat`, and returns the stones of
    `seat`. `last` is the opponent's last move, and `cells` is a scratch array.
    """
    other = ~(own | empty | NEVER)
    count, left = 0, empty
    while left:
        cells[count] = lowest(left)
        count += 1
        left &= left - 1
    mover = seat
    while empty:
        saves = 0
        for turn in range(AROUND):
            saves |= _BRIDGES[mover, last, turn, 1] * (_BRIDGES[mover, last, turn, 0] & ~own == 0)
        saves &= empty
        if saves:
            last = lowest(saves)
        while not empty >> last & 1:
            seed += 1
            drawn = shift_down(mix(seed), 32) * count >> 32
            count -= 1
            last, cells[drawn] = cells[drawn], cells[count]
        empty &= ~(1 << last)
        own, other, mover = other, own | 1 << last, 1 - mover
    return own if mover == seat else other
