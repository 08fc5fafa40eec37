"""The small icons on cards and badges, as SVG path data.

Each icon is about 40 units across and centred on the origin. Where two of its outlines overlap, the
overlap is drawn as a hole.
"""

import re
from functools import cache
from math import cos, radians, sin

from kibitz.core.scenes import Path


def disc(x: float, y: float, radius: float) -> str:
    arc = f"a{radius:g} {radius:g} 0 1 0"
    return f"M{x - radius:g} {y:g}{arc} {2 * radius:g} 0{arc} {-2 * radius:g} 0z"


def _spokes(*points: tuple[float, float], y: float = 0) -> str:
    """Returns the SVG path data for a polygon around the centre (0, `y`).

    Each corner is given as its angle, in degrees clockwise from straight up, and its distance from
    the centre.
    """
    corners = (f"{r * sin(radians(a)):.1f} {y - r * cos(radians(a)):.1f}" for a, r in points)
    return f"M{'L'.join(corners)}Z"


EMBLEMS = {
    "anchor": disc(0, -15, 5)
    + disc(0, -15, 2)
    + "M-2 -10H2V-7H9V-3H2V13Q10 12 13 6L9 5 18 -1 20 10 17 8Q12 18 0 20"
    "Q-12 18 -17 8L-20 10 -18 -1 -9 5 -13 6Q-10 12 -2 13V-3H-9V-7H-2Z",
    "bricks": "M-19 -16H-1V-7H-19ZM1 -16H19V-7H1ZM-19 -5H-11V5H-19ZM-9 -5H9V5H-9Z"
    "M11 -5H19V5H11ZM-19 7H-1V16H-19ZM1 7H19V16H1Z",
    "candle": "M0 -21Q11 -8 0 -5Q-11 -8 0 -21ZM-5 -3H5V12H-5ZM-16 14H16Q14 20 8 20H-8"
    "Q-14 20 -16 14Z",
    "club": "M-6 -1A9.5 9.5 0 1 1 6 -1A9.5 9.5 0 1 1 2 9Q2 16 7 19H-7Q-2 16 -2 9"
    "A9.5 9.5 0 1 1 -6 -1Z",
    "cross": "M-6 -18H6V-6H18V6H6V18H-6V6H-18V-6H-6Z",
    "crown": "M-17 8L-20 -12 -9 -2 0 -17 9 -2 20 -12 17 8ZM-17 11H17V16H-17Z" + disc(0, 1, 2.5),
    "dagger": "M0 22L-5 12V-5H5V12ZM-1 -3H1V11H-1ZM-12 -11H-2.5V-15H2.5V-11H12V-7H-12Z"
    + disc(0, -18.5, 3.5),
    "diamond": "M0 -20Q7 -9 16 0Q7 9 0 20Q-7 9 -16 0Q-7 -9 0 -20Z",
    "eye": "M-22 0Q0 -26 22 0Q0 26 -22 0Z" + disc(0, 0, 9.5) + disc(0, 0, 5),
    "fan": "".join(
        _spokes((a, 5), (a - 11, 24), (a, 28), (a + 11, 24), y=12) for a in range(-52, 53, 26)
    )
    + disc(0, 13, 3.5),
    "goblet": "M-14 -19H14Q15 1 2 5V14L11 17V20H-11V17L-2 14V5Q-15 1 -14 -19Z"
    "M-10.5 -16H10.5L10 -10H-10Z",
    "hat": "M-13 -2L-10 -16Q-5 -18 0 -14Q5 -18 10 -16L13 -2ZM-22 0Q0 5 22 0Q20 8 0 8Q-20 8 -22 0Z"
    "M-13 11H13Q12 19 6 18Q2 18 0 14Q-2 18 -6 18Q-12 19 -13 11Z",
    "heart": "M0 18C-30 -3 -14 -27 0 -10C14 -27 30 -3 0 18Z",
    "hide": "M-6 -19H6Q8 -11 17 -15L20 -8Q8 0 19 10L15 17Q6 11 0 20Q-6 11 -15 17L-19 10"
    "Q-8 0 -20 -8L-17 -15Q-8 -11 -6 -19ZM0 -7L5 0 0 7 -5 0Z",
    "house": "M0 -19L21 0H15V18H4V6H-4V18H-15V0H-21Z" + disc(0, -4, 3),
    "letter": "M-19 -14H19L0 2ZM-20 -11L0 6 20 -11V14H-20Z",
    "mask": "M-21 -7Q-11 -14 0 -8Q11 -14 21 -7Q22 9 10 10Q4 10 0 4Q-4 10 -10 10Q-22 9 -21 -7Z"
    "M-16 -3Q-9 -7 -4 1Q-13 5 -16 -3ZM16 -3Q9 -7 4 1Q13 5 16 -3Z",
    "moon": "M2 -18A18 18 0 1 0 18 5A14 14 0 0 1 2 -18Z",
    "paw": "M0 0Q6 0 12 11Q14 19 6 18Q0 16 -6 18Q-14 19 -12 11Q-6 0 0 0Z"
    + "".join(disc(x, y, 4.8) for x, y in ((-15, -1), (-6, -11), (6, -11), (15, -1))),
    "pawn": disc(0, -12, 7.5) + "M-4 -4H4Q5 7 13 13V19H-13V13Q-5 7 -4 -4Z",
    "peaks": "M-21 15L-6 -16 3 2 9 -7 21 15ZM-6 -9L-10 -1 -6 -3 -3 -1Z",
    "person": disc(0, -9, 9) + "M-17 19Q-17 3 0 3Q17 3 17 19Z",
    "pine": "M0 -20L10 -7H5L14 4H8L17 14H3V20H-3V14H-17L-8 4H-14L-5 -7H-10Z",
    "road": "M-7 -18H7L19 18H-19ZM-1 -14H1L1.3 -8H-1.3Z"
    "M-1.5 -3H1.5L1.8 4H-1.8ZM-2 9H2L2.3 16H-2.3Z",
    "saltire": "M-16 -10L-10 -16 0 -6 10 -16 16 -10 6 0 16 10 10 16 0 6 -10 16 -16 10 -6 0Z",
    "sheaf": "M0 -21Q6 -14 0 -8Q-6 -14 0 -21ZM-1.2 -7H1.2V21H-1.2Z"
    + "".join(
        f"M{2 * s} {y}Q{3 * s} {y - 10} {13 * s} {y - 10}Q{13 * s} {y} {2 * s} {y}Z"
        for y in (-3, 6, 15)
        for s in (-1, 1)
    ),
    "sheep": "M-14 6Q-23 2 -17 -5Q-17 -14 -8 -12Q-2 -18 4 -12Q9 -14 11 -10Q20 -13 22 -2Q20 3 14 1"
    "Q15 8 9 9V17H5V10Q-1 13 -7 10V17H-11V9Z" + disc(16, -5, 1.4),
    "spade": "M0 -20C26 0 18 18 2 9Q2 16 7 19H-7Q-2 16 -2 9C-18 18 -26 0 0 -20Z",
    "star": _spokes(*((36 * step, 9 if step % 2 else 20) for step in range(10)), y=1),
    "sun": disc(0, 0, 10)
    + "".join(_spokes((a - 13, 13), (a, 21), (a + 13, 13)) for a in range(0, 360, 45)),
    "swap": "M-18 -12H6V-19L20 -9 6 1V-6H-18ZM18 6H-6V-1L-20 9 -6 19V12H18Z",
    "target": disc(0, 0, 19) + disc(0, 0, 15) + disc(0, 0, 10.5) + disc(0, 0, 6.5) + disc(0, 0, 3),
    "tick": "M-18 2L-12 -4 -5 3 12 -14 18 -8 -5 15Z",
    "twins": disc(-7, 0, 14) + disc(7, 0, 14),
    "wolf": "M-17 -19L-6 -10H6L17 -19 16 -2 20 4 8 11 0 20 -8 11 -20 4 -16 -2Z"
    "M-12 -3L-3 1 -8 4ZM12 -3L3 1 8 4ZM-3 10H3L0 14Z",
}


@cache
def emblem(shape: str, size: float, style: str) -> Path:
    """Returns the icon named `shape`, scaled to be `size` units across."""

    def scaled(command: re.Match[str]) -> str:
        letter = command[1]
        numbers = (
            # In an SVG arc command, the third to fifth numbers are an angle and two flags. They are
            # not lengths, so they are not scaled.
            number if letter in "Aa" and at in (2, 3, 4) else f"{float(number) * size / 40:.3g}"
            for at, number in enumerate(command[2].split())
        )
        return letter + " ".join(numbers)

    return Path(re.sub(r"([A-Za-z])([^A-Za-z]*)", scaled, EMBLEMS[shape]), f"emblem {style}")
