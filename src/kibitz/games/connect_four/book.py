"""An opening book: the result of perfect play from every position of up to ten discs.

Search alone makes mistakes early in the game, when the end is too far away to see. book.xz has one
byte for each way to stack the discs, at an index computed from the position, so it stores no keys.
tools/connect_four_book.py writes the file.
"""

import lzma
from functools import cache
from importlib.resources import files
from math import comb

from kibitz.games.connect_four.position import COLUMNS, ROWS, STRIDE, ConnectFour

PLIES = 10
LOST, DRAWN, WON = 1, 2, 3
"""The values in the book, which give the result for the player to move.

The book holds 0 for finished games, impossible positions, and positions that are stored as their
mirror image.
"""
_COLUMN = (1 << ROWS) - 1


def first_place(discs: int) -> int:
    """The index in the book at which the positions with this many discs begin."""
    return sum(comb(n + COLUMNS - 1, n) * comb(n, n // 2) for n in range(discs))


def place(x: int, o: int) -> int:
    """The index of a position in the book.

    Positions are ordered by their number of discs, then by the heights of their columns, and then
    by which discs are O's.
    """
    columns = [
        (((x | o) >> shift & _COLUMN).bit_count(), o >> shift & _COLUMN)
        for shift in range(0, COLUMNS * STRIDE, STRIDE)
    ]
    # The column heights (`shape`) and the choice of O's discs (`colours`) can each be written as a
    # choice of some items from a list, so each gets a unique number from the combinatorial number
    # system.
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
    """The moves that get the best result with perfect play.

    If the position is too late in the game for the book, every legal move is returned.
    """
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
