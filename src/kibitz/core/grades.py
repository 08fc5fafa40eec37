"""What one option of a decision is worth."""

from typing import NamedTuple

_FAR_AWAY = 1_000
"""The plies to the end that are assumed when the distance is not known."""


class Grade(NamedTuple):
    value: float
    """The score that the mover can expect. An exact one is 1, 0.5 or 0 for a win, draw or loss."""
    exact: bool
    """Whether a search has proved the value. Otherwise it is an estimate."""
    distance: int | None = None
    """The plies to the end, this one included, if the winner hurries and the loser delays.

    It is None where it is not known. A move that ends the game always has 1, and a move that lets
    the opponent win with its next move has 2.
    """
    margin: int | None = None
    """The mover's final lead in boxes or discs with perfect play, where it is known."""

    @property
    def merit(self) -> tuple[float, int, int]:
        """A key that sorts better moves higher.

        It compares values first and then margins. After that it prefers a quick win or a slow loss.
        """
        plies = _FAR_AWAY if self.distance is None else self.distance
        return self.value, self.margin or 0, -plies if self.value > 0.5 else plies
