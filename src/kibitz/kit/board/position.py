"""Defines `Position`, which says whose move it is, which moves are legal, and how the board
looks.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

from kibitz.core import IllegalAction

MARKS = "XO"
"""The mark of each seat. X moves first."""


class Result(NamedTuple):
    winner: int | None
    """The winner's seat, or None for a draw."""
    reason: str
    """Why the game ended, as a phrase such as "four in a row"."""

    @property
    def scores(self) -> tuple[float, float]:
        first = 0.5 if self.winner is None else float(self.winner == 0)
        return first, 1 - first


class Position(ABC):
    """The base class for a position in a board game.

    Subclasses are frozen dataclasses, so positions can be compared, hashed and shared.
    """

    mover: int

    @property
    def result(self) -> Result | None:
        """How the game ended, or None while it goes on."""
        return self._status[0]

    def moves(self) -> tuple[str, ...]:
        """The labels of the legal moves; none once the game is over."""
        return self._status[1]

    def after(self, *moves: str) -> Self:
        """Returns the position after `moves` are played.

        Raises `IllegalAction` if a move is not legal.
        """
        position = self
        for move in moves:
            # Cache the last move's result on the position. The referee and both seats each keep a
            # state, and all three make the same move from this position.
            last = vars(position).get("_last")
            if last is None or last[0] != move:
                if move not in position.moves():
                    raise IllegalAction(f"{move!r} is not a legal move here.")
                last = vars(position)["_last"] = move, position._play(move)
            position = last[1]
        return position

    @abstractmethod
    def text(self) -> str:
        """The board, with its rows and columns labelled."""

    @abstractmethod
    def canonical(self) -> Hashable:
        """Returns a key that two positions share only if a symmetry turns one into the other."""

    @abstractmethod
    def _find_result(self) -> Result | None: ...

    @abstractmethod
    def _offer(self) -> Iterable[str]:
        """The legal moves, given that the game is not over."""

    @abstractmethod
    def _play(self, move: str) -> Self:
        """Play a move that is known to be legal."""

    @cached_property
    def _status(self) -> tuple[Result | None, tuple[str, ...]]:
        result = self._find_result()
        return result, () if result else tuple(self._offer())


@lru_cache(maxsize=16_384)
def line(x: int, o: int, length: int) -> str:
    """Writes the marks along a row or column.

    `x` and `o` have one bit for each cell that holds an X or an O, with the first cell in the
    lowest bit.
    """
    marks = (MARKS[0] if x >> at & 1 else MARKS[1] if o >> at & 1 else "." for at in range(length))
    return "".join(marks)


def grid(columns: Sequence[str], rows: Iterable[tuple[str, Iterable[str]]]) -> str:
    """Draws a board as text, given its column labels and a (label, cells) pair for each row, top
    row first.
    """
    lines = [("", tuple(columns)), *rows]
    margin, width = max([len(label) for label, _ in lines]), max(map(len, columns))
    return "\n".join([_row(label, tuple(cells), margin, width) for label, cells in lines])


@lru_cache(maxsize=16_384)
def _row(label: str, cells: tuple[str, ...], margin: int, width: int) -> str:
    """Writes one row of a board. It is cached because a move changes only a few rows."""
    text = " ".join([cell.rjust(width) for cell in cells])
    return f"{label:>{margin}} {text}" if margin else text
