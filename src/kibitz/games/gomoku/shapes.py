"""Tables of what a stone would make on a point: along one line, and over all four.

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
"""The points of a line that matter to the one in its middle. A line's key has a bit for each of
them for X, then as many for O. A point off the board has both."""

_NOTHING, _TWO, _OPEN_TWO, _THREE, _OPEN_THREE, _FOUR, _OPEN_FOUR, _FIVE = range(8)
SHAPE_BITS = 3

QUIET, FOUR, UNSTOPPABLE, FIVE = range(4)
"""Threats. A move is unstoppable if it leaves two points that make five."""

_WORTH = (0, 1, 4, 5, 14, 22, 40, 60)
_FORCE = (0, 0, 1, 2, 5, 7, 8, 8)
"""Lines that cross are worth more than their sum, by the product of these."""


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
"""By a line's key and a seat."""

_STARS = list(product(range(1 << SHAPE_BITS), repeat=len(STEPS)))
THREATS = np.array([_threat(star) for star in _STARS], np.int8)
"""By *star*: the shapes of a point's four lines, packed into one number."""
VALUES = np.array([_value(star) for star in _STARS], np.int16)
LEADS_ON = np.array([sorted(star)[-2] >= _OPEN_TWO for star in _STARS])
"""Whether a stone builds on a second line too, as a four must if more are to follow from it."""
