"""Defines `Grade`, which says how good one move is."""

from typing import NamedTuple

_FAR_AWAY = 1_000
"""The number of moves to the end of the game that is assumed when the real number is unknown."""


class Grade(NamedTuple):
    """How good one move is for the player who makes it."""

    value: float
    """The score that the player who moves can expect.

    An exact value is 1 for a win, 0.5 for a draw or 0 for a loss.
    """
    exact: bool
    """Whether a search has proved the value. Otherwise it is an estimate."""
    distance: int | None = None
    """How many moves, by both sides, remain if the winner hurries and the loser delays.

    The count includes this move. A move that ends the game has 1, and a move that lets the opponent
    win with its next move has 2. The distance is None if it is not known.
    """
    margin: int | None = None
    """The mover's final lead in boxes or discs with perfect play, where it is known."""

    @property
    def merit(self) -> tuple[float, int, int]:
        """A key that sorts better moves higher.

        A higher `value` comes first, then a larger final lead, and then a quicker win or a slower
        loss.
        """
        plies = _FAR_AWAY if self.distance is None else self.distance
        return self.value, self.margin or 0, -plies if self.value > 0.5 else plies
