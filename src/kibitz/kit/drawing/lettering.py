"""Fits text to a space. SVG wraps nothing and the font is the reader's, so widths are estimates."""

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
    """At most `most` lines, the last ending in an ellipsis if some text is left out."""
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
    """How many letters fit, in whole words unless the first is too long."""
    for at, letter in enumerate(text):
        ems -= _EMS.get(letter, _WIDE)
        if ems < 0:
            space = text.rfind(" ", 0, at + 1)
            return space if space > 0 else max(at, 1)
    return len(text)
