"""The result of perfect play from every position of up to ten discs.

Search alone errs early in the game, where the end is too far away. book.xz has one byte for each
way to stack the discs, so it needs no keys. tools/connect_four_book.py writes it.
"""

import lzma
from functools import cache
from importlib.resources import files
from math import comb

from kibitz.games.connect_four.position import COLUMNS, ROWS, STRIDE, ConnectFour

PLIES = 10
LOST, DRAWN, WON = 1, 2, 3
"""For the mover. The other bytes are 0: finished games, impossible ones, and mirror images."""
_COLUMN = (1 << ROWS) - 1


def first_place(discs: int) -> int:
    """Where the positions with that many discs begin."""
    return sum(comb(n + COLUMNS - 1, n) * comb(n, n // 2) for n in range(discs))


def place(x: int, o: int) -> int:
    """Numbers a position by its columns' heights, and then by which discs are O's."""
    columns = [
        (((x | o) >> shift & _COLUMN).bit_count(), o >> shift & _COLUMN)
        for shift in range(0, COLUMNS * STRIDE, STRIDE)
    ]
    # Both are subsets, numbered in the combinatorial number system.
    discs = os = shape = colours = 0
    for column, (height, bits) in enumerate(min(columns, columns[::-1])):
        for row in range(height):
            shape += comb(discs + column, discs + 1)
            if bits >> row & 1:
                os += 1
                colours += comb(discs, os)
            discs += 1
    return _FIRST[discs] + shape * comb(discs, os) + colours


def best_moves(position: ConnectFour) -> list[str]:
    """The moves that keep the mover's result. Beyond the book, all the moves."""
    if (position.discs[0] | position.discs[1]).bit_count() >= PLIES:
        return list(position.moves())
    left = {move: value(position.after(move)) for move in position.moves()}
    return [move for move, theirs in left.items() if theirs == min(left.values())]


def value(position: ConnectFour) -> int:
    return LOST if position.result is not None else _values()[place(*position.discs)]


@cache
def _values() -> bytes:
    return lzma.decompress(files(__package__).joinpath("book.xz").read_bytes())


_FIRST = tuple(map(first_place, range(PLIES + 1)))
