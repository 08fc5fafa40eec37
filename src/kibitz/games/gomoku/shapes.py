"""Lookup tables for the shape (the pattern of stones, such as an open three) that a stone would
make on a point, along one line and along all four lines through the point.

A *four* is one stone short of five, and an *open* four can be completed in two places. A three is
one stone short of a four, an open three is one short of an open four, and so on down.
"""

from functools import cache
from itertools import combinations, product
from typing import Any

import numpy as np

from kibitz.games.gomoku.position import ROW, STEPS

REACH = ROW - 1
SIGHT = 2 * REACH
"""How many neighbours along a line can affect a point: four on each side.

A line's key has one bit for each neighbour that holds an X stone, and then one for each that holds
an O stone. A neighbour that is off the board has both bits set.
"""

_NOTHING, _TWO, _OPEN_TWO, _THREE, _OPEN_THREE, _FOUR, _OPEN_FOUR, _FIVE = range(8)
SHAPE_BITS = 3

QUIET, FOUR, UNSTOPPABLE, FIVE = range(4)
"""The levels of threat that a move can make.

A move is UNSTOPPABLE if it leaves two different points that would each make five.
"""

_WORTH = (0, 1, 4, 5, 14, 22, 40, 60)
_FORCE = (0, 0, 1, 2, 5, 7, 8, 8)
"""A weight for each shape (a pattern of stones in a line, such as an open three).

Two shapes that cross at a point are worth more than their sum, and the bonus is proportional to the
product of their weights.
"""


@cache
def _shape(own: int, blocked: int) -> int:
    line = own >> REACH << REACH + 1 | 1 << REACH | own & (1 << REACH) - 1
    if f"{line:b}".count("1" * ROW):
        return _FIVE
    free = (1 << place for place in range(SIGHT) if not (own | blocked) >> place & 1)
    onward = [_shape(own | stone, blocked) for stone in free]
    if _FIVE in onward:
        return _OPEN_FOUR if onward.count(_FIVE) > 1 else _FOUR
    return max(_NOTHING, max(onward, default=_NOTHING) - 2)


def _shapes() -> Any:
    masks = np.arange(1 << SIGHT)
    known = np.zeros((len(masks), len(masks)), np.uint8)
    for own, blocked in np.argwhere(masks[:, None] & masks == 0).tolist():
        known[own, blocked] = _shape(own, blocked)
    o, x = np.divmod(np.arange(1 << 2 * SIGHT), 1 << SIGHT)
    return np.stack([known[x & ~o, o], known[o & ~x, x]], axis=1)


def _threat(lines: tuple[int, ...]) -> int:
    if _FIVE in lines:
        return FIVE
    if _OPEN_FOUR in lines or lines.count(_FOUR) > 1:
        return UNSTOPPABLE
    return FOUR if _FOUR in lines else QUIET


def _value(lines: tuple[int, ...]) -> int:
    crossings = sum(_FORCE[first] * _FORCE[second] for first, second in combinations(lines, 2))
    return sum(_WORTH[line] for line in lines) + 2 * crossings


SHAPES = _shapes()
"""The shape that a stone would make along one line, such as an open three.

The first index is a number that encodes the neighbouring stones on the line, and the second index
is the seat.
"""

_STARS = list(product(range(1 << SHAPE_BITS), repeat=len(STEPS)))
THREATS = np.array([_threat(star) for star in _STARS], np.int8)
"""The level of threat that a stone would make on a point, indexed by the point's *star*.

A star is the patterns of stones (such as an open three) on the four lines through the point, packed
into one number.
"""
VALUES = np.array([_value(star) for star in _STARS], np.int16)
LEADS_ON = np.array([sorted(star)[-2] >= _OPEN_TWO for star in _STARS])
"""Whether a stone makes at least an open two on two of its lines, indexed like `THREATS`.

Only a four that also builds on a second line can lead to further fours.
"""
