"""The rules of Breakthrough on a 6x6 board."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from kibitz.kit.board import Position, Result, grid
from kibitz.kit.board.squares import FILES, NAMES, NUMBERS, area, members, ranks

SIZE = 6
BOARD = area(SIZE)
RANKS = tuple(0b111111 << 8 * rank for rank in range(SIZE))
_GOALS = (RANKS[-1], RANKS[0])


def ends(move: str) -> tuple[int, int]:
    """The squares that a move leaves and reaches."""
    return NUMBERS[move[:2]], NUMBERS[move[3:]]


@dataclass(frozen=True)
class Breakthrough(Position):
    pieces: tuple[int, int] = (RANKS[0] | RANKS[1], RANKS[-2] | RANKS[-1])
    """Each seat's pieces, as an integer with one bit for each square."""
    mover: int = 0

    def text(self) -> str:
        rows = [(str(rank), row) for rank, row in enumerate(ranks(self.pieces, SIZE), 1)]
        return grid(FILES[:SIZE], reversed(rows))

    def canonical(self) -> Hashable:
        rows = ranks(self.pieces, SIZE)
        return self.mover, min(rows, tuple(row[::-1] for row in rows))

    def _find_result(self) -> Result | None:
        last = 1 - self.mover
        if self.pieces[last] & _GOALS[last]:
            return Result(last, "a piece reached the far rank")
        return None if self.pieces[self.mover] else Result(last, "every enemy piece is captured")

    def _offer(self) -> Iterable[str]:
        # The foremost piece always has a diagonal step, so nobody is ever left without a move.
        mine, theirs = self.pieces[self.mover], self.pieces[1 - self.mover]
        for square in members(mine):
            ahead = square + (-8 if self.mover else 8)
            reach = (0b101 << ahead >> 1 | 1 << ahead & ~theirs) & BOARD & ~mine
            yield from (f"{NAMES[square]}-{NAMES[target]}" for target in members(reach))

    def _play(self, move: str) -> "Breakthrough":
        source, target = ends(move)
        mine = self.pieces[self.mover] ^ (1 << source | 1 << target)
        theirs = self.pieces[1 - self.mover] & ~(1 << target)
        return Breakthrough((theirs, mine) if self.mover else (mine, theirs), 1 - self.mover)
