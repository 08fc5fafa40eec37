"""The rules of Hex."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from kibitz.kit.board import MARKS, Position, Result

SIZE = 7
FILES = "abcdefg"
STRIDE = SIZE + 1
"""How many bits each rank takes in a bitboard, which starts at a1.

A spare bit at the end of each rank stops a chain from running on into the next rank.
"""
CELLS = {
    f"{letter}{rank + 1}": rank * STRIDE + file
    for rank in range(SIZE)
    for file, letter in enumerate(FILES)
}
BOARD = sum(1 << cell for cell in CELLS.values())

_RANK_1 = (1 << SIZE) - 1
_FILE_A = sum(1 << rank * STRIDE for rank in range(SIZE))
EDGES = ((_RANK_1, _RANK_1 << (SIZE - 1) * STRIDE), (_FILE_A, _FILE_A << SIZE - 1))
"""The two sides that each seat must join."""
_JOINED = (f"a chain from rank 1 to rank {SIZE}", f"a chain from file a to file {FILES[-1]}")


def around(cells: int) -> int:
    """The cells that touch any of `cells`."""
    onward = cells << 1 | cells << STRIDE - 1 | cells << STRIDE
    back = cells >> 1 | cells >> STRIDE - 1 | cells >> STRIDE
    return (onward | back) & BOARD


def chain(seeds: int, stones: int) -> int:
    """The `stones` that are on a cell in `seeds`, or are connected to such a stone through other
    `stones`. All three sets are bit masks.
    """
    found, grown = 0, seeds & stones
    while grown != found:
        found = grown
        grown |= around(found) & stones
    return found


@dataclass(frozen=True)
class Hex(Position):
    stones: tuple[int, int] = (0, 0)
    """Each seat's stones, as an integer with one bit for each cell."""
    mover: int = 0

    def text(self) -> str:
        rows = (
            f"{' ' * rank}{rank + 1}  {' '.join(row)}  {rank + 1}"
            for rank, row in enumerate(self._rows())
        )
        files = " ".join(FILES)
        return "\n".join([f"  {files}", *rows, f"{' ' * (SIZE + 3)}{files}"])

    def canonical(self) -> Hashable:
        cells = "".join(self._rows())
        return min(cells, cells[::-1])

    def _find_result(self) -> Result | None:
        last = 1 - self.mover
        near, far = EDGES[last]
        return Result(last, _JOINED[last]) if chain(near, self.stones[last]) & far else None

    def _offer(self) -> Iterable[str]:
        taken = self.stones[0] | self.stones[1]
        return (label for label, cell in CELLS.items() if not taken >> cell & 1)

    def _play(self, move: str) -> "Hex":
        x, o = self.stones
        stone = 1 << CELLS[move]
        return Hex((x, o | stone) if self.mover else (x | stone, o), 1 - self.mover)

    def _rows(self) -> tuple[str, ...]:
        def mark(cell: int) -> str:
            return next((MARKS[seat] for seat in (0, 1) if self.stones[seat] >> cell & 1), ".")

        return tuple(
            "".join(mark(rank * STRIDE + file) for file in range(SIZE)) for rank in range(SIZE)
        )
