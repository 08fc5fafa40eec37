"""Wraps text to fit a given width.

SVG does not wrap text, and the font depends on the viewer's machine, so widths are estimates.
"""

from functools import lru_cache

_EMS = {
    letter: ems
    for letters, ems in (
        ("abcdeghknopqsuvxyz0123456789?_*$", 0.59),
        ("ABCDEFGHJKLNOPQRSTUVXYZ&#+=<>~^", 0.74),
        (" ijlI.,:;!'|\u2019", 0.3),
        ('frt-()[]/"', 0.4),
        ("mw", 0.9),
    )
    for letter in letters
}
_WIDE = 1.05


def width_of(text: str, size: float) -> float:
    return size * sum([_EMS.get(letter, _WIDE) for letter in text])


@lru_cache(maxsize=512)
def wrapped(text: str, width: float, size: float, most: int) -> tuple[str, ...]:
    """Wraps `text`, in font size `size`, into at most `most` lines that fit within `width`.

    The last line ends in an ellipsis if some of the text had to be left out.
    """
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else " " for letter in text)
    rest, lines = " ".join(text.split()), list[str]()
    while rest and len(lines) < most:
        end = _fitting(rest, width / size)
        if end < len(rest) and len(lines) == most - 1:
            return (*lines, rest[: _fitting(rest, width / size - _WIDE)] + "\u2026")
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return tuple(lines)


def _fitting(text: str, ems: float) -> int:
    """Returns how many characters from the start of `text` fit in a width of `ems`.

    The count stops at the end of a word, unless even the first word is too long to fit.
    """
    for at, letter in enumerate(text):
        ems -= _EMS.get(letter, _WIDE)
        if ems < 0:
            space = text.rfind(" ", 0, at + 1)
            return space if space > 0 else max(at, 1)
    return len(text)
