"""The move that lost a graded board game."""

from collections.abc import Sequence

from kibitz.core import Outcome
from kibitz.reports.grades import GradedMove


def losing_move(moves: Sequence[GradedMove], outcome: Outcome) -> GradedMove | None:
    """The loser's last move that turned a position that was not lost into one that was."""
    for move in reversed(moves):
        if outcome.scores[move.seat] == 0 and move.best >= 0.5:
            # If it was still not lost after this one, it lost by a forfeit or by small steps.
            return move if move.value < 0.5 and move.clearly_worse else None
    return None
