"""The rules of Connect Four."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cache

from kibitz.kit.board import Position, Result, grid, line

COLUMNS, ROWS = 7, 6
STRIDE = ROWS + 1
"""How many bits each column takes in a bitboard, from the bottom up.

A spare bit above the top row stops a line from running on into the next column.
"""
LABELS = tuple(f"C{column + 1}" for column in range(COLUMNS))
_BOTTOMS, _COLUMN = range(0, COLUMNS * STRIDE, STRIDE), (1 << ROWS) - 1
_ROW, _DOWN = sum(1 << at for at in _BOTTOMS), range(ROWS - 1, -1, -1)
_HEADING = grid(LABELS, [])


@cache
def _row_text(x: int, o: int) -> str:
    """The text of one row of the board.

    `x` and `o` are each player's discs in that row, shifted down to the bottom row. There are only
    3 ** 7 possible rows, so all can be cached.
    """
    marks = [line(x >> at & 1, o >> at & 1, 1) for at in _BOTTOMS]
    return grid(LABELS, [("", marks)]).partition("\n")[2]


@dataclass(frozen=True)
class ConnectFour(Position):
    discs: tuple[int, int] = (0, 0)
    """Each seat's discs, as an integer with one bit for each cell."""
    mover: int = 0

    def height(self, column: int) -> int:
        return ((self.discs[0] | self.discs[1]) >> column * STRIDE & (1 << ROWS) - 1).bit_count()

    def text(self) -> str:
        x, o = self.discs
        return "\n".join([_HEADING, *[_row_text(x >> at & _ROW, o >> at & _ROW) for at in _DOWN]])

    def canonical(self) -> Hashable:
        rows = self._rows()
        return min(rows, tuple(row[::-1] for row in rows))

    def _find_result(self) -> Result | None:
        last = 1 - self.mover
        for step in (1, STRIDE - 1, STRIDE, STRIDE + 1):
            pairs = self.discs[last] & self.discs[last] >> step
            if pairs & pairs >> 2 * step:
                return Result(last, "four in a row")
        full = (self.discs[0] | self.discs[1]).bit_count() == COLUMNS * ROWS
        return Result(None, "the board is full") if full else None

    def _offer(self) -> Iterable[str]:
        tops = (self.discs[0] | self.discs[1]) >> ROWS - 1
        return [label for at, label in zip(_BOTTOMS, LABELS, strict=True) if not tops >> at & 1]

    def _play(self, move: str) -> "ConnectFour":
        column = LABELS.index(move)
        disc = 1 << column * STRIDE + self.height(column)
        x, o = self.discs
        return ConnectFour((x, o | disc) if self.mover else (x | disc, o), 1 - self.mover)

    def _rows(self) -> tuple[str, ...]:
        x, o = self.discs
        columns = [line(x >> at & _COLUMN, o >> at & _COLUMN, ROWS) for at in _BOTTOMS]
        return tuple(map("".join, zip(*columns, strict=True)))
