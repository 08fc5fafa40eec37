"""Draws cards, coins and badges. A card's x and y give the middle of its top edge."""

from functools import cache
from typing import NamedTuple

from kibitz.core.scenes import Circle, Group, Label, Rect, Shape
from kibitz.kit.drawing.emblems import emblem
from kibitz.kit.drawing.lettering import width_of

_SQUEEZES = ((1, ""), (0.9, " narrow"), (0.8, " narrower"))


class Face(NamedTuple):
    title: str
    emblem: str
    hue: str


class Size(NamedTuple):
    width: float
    height: float


@cache
def card(face: Face | None, size: Size, x: float = 0, y: float = 0, *, mark: str = "") -> Group:
    """Draws a card, which is face down if `face` is None.

    `mark` is "lost" for a card that is out of play, which is drawn grey and crossed. It is
    "doubtful" for a card that may have moved since it was seen, which gets a question mark.
    """
    width, height = size
    left = -width / 2
    shapes: list[Shape] = [Rect(left, 2, width, height, "shadow", 7)]
    if face is None:
        shapes += [
            Rect(left, 0, width, height, "card hue-ash" if mark == "lost" else "card back", 7),
            Rect(left + 5, 5, width - 10, height - 10, "tracery", 3),
            Group((emblem("diamond", min(size) * 0.55, "tracery"),), 0, height / 2),
            Group((emblem("diamond", min(size) * 0.25, "gilt"),), 0, height / 2),
        ]
    else:
        field, hue = height - 22, "ash" if mark == "lost" else face.hue
        across = min(width, field) * 0.68
        room = (width - 4) / width_of(face.title, 12)
        fit = next((style for least, style in _SQUEEZES if room >= least), " narrowest")
        shapes += [
            Rect(left, 0, width, height, f"card {mark or 'stock'}", 7),
            Rect(left + 3, 3, width - 6, field, f"hue-{hue}", 4.5),
            Group((emblem(face.emblem, across, "chalk"),), 0, 3 + field / 2),
            Label(0, height - 9.5, face.title, f"print{fit}", 12),
        ]
    if mark:
        sign = badge("saltire", "hue-soot") if mark == "lost" else counter("?", "hue-soot")
        shapes.append(Group((sign,), width / 2 - 7, 7))
    return Group(tuple(shapes), x, y)


@cache
def badge(shape: str, hue: str, x: float = 0, y: float = 0) -> Group:
    return Group((Circle(0, 0, 10, f"badge {hue}"), emblem(shape, 13, "chalk")), x, y)


@cache
def counter(text: str, hue: str, x: float = 0, y: float = 0) -> Group:
    return Group((Circle(0, 0, 10, f"badge {hue}"), Label(0, 0, text, "chalk bold", 13)), x, y)


@cache
def coin(x: float, y: float, radius: float = 8) -> Group:
    return Group((Circle(0, 0, radius, "coin"), emblem("diamond", radius * 1.1, "mint")), x, y)
