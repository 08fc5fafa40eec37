"""The fixed names of seats.

Players see only these names, so they cannot tell which model is in a seat.
"""

from collections.abc import Iterable

NAMES = (
    *("Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"),
    *("Ivy", "Jo", "Kit", "Lev", "Mia", "Ned", "Oz", "Pam"),
)
MAX_SEATS = len(NAMES)


def name(seat: int) -> str:
    return NAMES[seat]


def seat_of(seat_name: str) -> int:
    return NAMES.index(seat_name)


def listing(items: Iterable[str]) -> str:
    """Joins words as in prose: "a, b and c"."""
    words = list(items)
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def names(seats: Iterable[int]) -> str:
    return listing([NAMES[seat] for seat in seats])
