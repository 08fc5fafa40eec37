"""The colours and small pictures that the parts of the table share."""

from functools import cache

from kibitz.core.scenes import Group, Rect
from kibitz.games.catan.board import DESERT
from kibitz.kit.drawing.emblems import emblem

COLOURS = ("red", "blue", "white", "violet")
"""The colour of each seat's pieces, indexed by seat."""
LANDS = {
    "wood": ("pine", "hue-forest"),
    "brick": ("bricks", "hue-clay"),
    "wool": ("sheep", "hue-lime"),
    "grain": ("sheaf", "hue-gold"),
    "ore": ("peaks", "hue-slate"),
    DESERT: ("sun", "hue-sand"),
}
"""For each kind of land, the name of its emblem and the style that colours it."""


def ink_on(seat: int) -> str:
    return "print" if COLOURS[seat] == "white" else "chalk"


@cache
def icon(shape: str, size: float, style: str, x: float = 0, y: float = 0) -> Group:
    return Group((emblem(shape, size, style),), x, y)


@cache
def tile(resource: str, size: float) -> Group:
    sign, hue = LANDS[resource]
    square = Rect(-size / 2, -size / 2, size, size, hue, size / 6)
    return Group((square, emblem(sign, size * 0.7, "chalk")))
