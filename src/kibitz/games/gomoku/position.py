"""The rules of freestyle Gomoku."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from kibitz.kit.board import Position, Result, grid, line

SIZE = 19
ROW = 5
"""How many stones in a line win the game."""
STRIDE = SIZE + ROW - 1
"""How many bits each row takes in a bitboard, which starts at the top left.

The spare bits at the end of a row stop a line from running on into the next row.
"""
STEPS = (1, STRIDE, STRIDE + 1, STRIDE - 1)
POINTS = {f"{x + 1},{y + 1}": y * STRIDE + x for y in range(SIZE) for x in range(SIZE)}
BOARD = sum(1 << point for point in POINTS.values())
_ROW_STARTS, _ROW_BITS = range(0, SIZE * STRIDE, STRIDE), (1 << SIZE) - 1


@dataclass(frozen=True)
class Gomoku(Position):
    stones: tuple[int, int] = (0, 0)
    """Each seat's stones, as an integer with one bit for each point."""
    mover: int = 0

    def text(self) -> str:
        numbers = [str(number) for number in range(1, SIZE + 1)]
        return grid(numbers, zip(numbers, self._rows(), strict=True))

    def canonical(self) -> Hashable:
        rows = self._rows()
        columns = tuple("".join(column) for column in zip(*rows, strict=True))
        return min(
            tuple(line[::across] for line in lines[::down])
            for lines in (rows, columns)
            for across in (1, -1)
            for down in (1, -1)
        )

    def _find_result(self) -> Result | None:
        last = 1 - self.mover
        stones = self.stones[last]
        for step in STEPS:
            pairs = stones & stones >> step
            if pairs & pairs >> 2 * step & stones >> 4 * step:
                return Result(last, "five in a row")
        full = self.stones[0] | self.stones[1] == BOARD
        return Result(None, "the board is full") if full else None

    def _offer(self) -> Iterable[str]:
        taken = f"{self.stones[0] | self.stones[1]:0{SIZE * STRIDE}b}"[::-1]
        return [label for label, point in POINTS.items() if taken[point] == "0"]

    def _play(self, move: str) -> "Gomoku":
        x, o = self.stones
        stone = 1 << POINTS[move]
        return Gomoku((x, o | stone) if self.mover else (x | stone, o), 1 - self.mover)

    def _rows(self) -> tuple[str, ...]:
        x, o = self.stones
        return tuple([line(x >> at & _ROW_BITS, o >> at & _ROW_BITS, SIZE) for at in _ROW_STARTS])
