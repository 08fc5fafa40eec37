"""The rules of Othello, on a board of 6x6 or 8x8."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Self

from kibitz.kit.board import Position, Result, grid
from kibitz.kit.board.squares import FILES, NAMES, NUMBERS, area, members, ranks

PASS = "pass"
_AREAS = {size: area(size) for size in (6, 8)}
_INNER_FILES = 0x7E7E7E7E7E7E7E7E
# For each direction, its bit shift and the squares on which a disc can be flipped along it. The
# outer files are left out where a line would wrap round to the other side of the board.
_LINES = ((1, _INNER_FILES), (7, _INNER_FILES), (8, _AREAS[8]), (9, _INNER_FILES))


@dataclass(frozen=True)
class Othello(Position):
    size: int
    discs: tuple[int, int]
    """Each seat's discs, as an integer with one bit for each square."""
    mover: int = 0

    @classmethod
    def start(cls, size: int) -> Self:
        centre = 9 * (size // 2 - 1)
        return cls(size, ((1 << 1 | 1 << 8) << centre, (1 | 1 << 9) << centre))

    def text(self) -> str:
        rows = [(str(rank), row) for rank, row in enumerate(ranks(self.discs, self.size), 1)]
        x, o = (discs.bit_count() for discs in self.discs)
        return f"{grid(FILES[: self.size], rows)}\nDiscs: X {x}, O {o}."

    def canonical(self) -> Hashable:
        rows = ranks(self.discs, self.size)
        columns = tuple(map("".join, zip(*rows, strict=True)))
        return self.mover, min(
            tuple(line[::across] for line in lines[::down])
            for lines in (rows, columns)
            for across in (1, -1)
            for down in (1, -1)
        )

    def _find_result(self) -> Result | None:
        if self._placements(self.mover) or self._placements(1 - self.mover):
            return None
        x, o = (discs.bit_count() for discs in self.discs)
        return Result(None if x == o else int(o > x), f"{max(x, o)} discs to {min(x, o)}")

    def _offer(self) -> Iterable[str]:
        return [NAMES[square] for square in members(self._placements(self.mover))] or [PASS]

    def _play(self, move: str) -> "Othello":
        mine, theirs = self.discs[self.mover], self.discs[1 - self.mover]
        if move != PASS:
            placed = 1 << NUMBERS[move]
            flipped = sum(run for run, beyond in _runs(placed, theirs) if beyond & mine)
            mine, theirs = mine | placed | flipped, theirs ^ flipped
        return Othello(self.size, (theirs, mine) if self.mover else (mine, theirs), 1 - self.mover)

    def _placements(self, seat: int) -> int:
        mine, theirs = self.discs[seat], self.discs[1 - seat]
        squares = 0
        for _, beyond in _runs(mine, theirs):
            squares |= beyond
        return squares & _AREAS[self.size] & ~(mine | theirs)


def _runs(origins: int, discs: int) -> Iterable[tuple[int, int]]:
    """For each of the eight directions, yields the unbroken runs of `discs` that start next to
    `origins`, and the same runs shifted one square further on.
    """
    for step, inside in _LINES:
        passable = discs & inside
        run, front = 0, origins
        while front := front << step & passable:
            run |= front
        yield run, run << step
        run, front = 0, origins
        while front := front >> step & passable:
            run |= front
        yield run, run >> step
