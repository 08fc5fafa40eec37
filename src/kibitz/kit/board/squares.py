"""Bitboards of up to 8 by 8 squares. Square a1 is bit 0, b1 is bit 1 and a2 is bit 8."""

from collections.abc import Iterator, Sequence

from kibitz.kit.board.position import MARKS

FILES = "abcdefgh"
NAMES = tuple(f"{file}{rank}" for rank in range(1, 9) for file in FILES)
NUMBERS = {name: number for number, name in enumerate(NAMES)}


def area(size: int) -> int:
    """Returns a bit mask of all the squares on a board of `size` by `size` squares."""
    return sum((1 << size) - 1 << 8 * rank for rank in range(size))


def members(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def ranks(pieces: Sequence[int], size: int) -> tuple[str, ...]:
    """Returns each row of the board as a string of "X", "O" and ".", starting from rank 1. `pieces`
    holds a bit mask of squares for each seat.
    """

    def mark(square: int) -> str:
        return next((MARKS[seat] for seat in (0, 1) if pieces[seat] >> square & 1), ".")

    return tuple("".join(mark(8 * rank + file) for file in range(size)) for rank in range(size))
