"""Works out the penalties for a seat's decisions, which are subtracted from its score
in training.
"""

from dataclasses import dataclass
from typing import Any

from kibitz.core import BadInput, Decision, Game, Match

NO_MOVE = 1.0
"""The penalty for a decision in which the seat gives no usable move.

No legal move has a higher penalty.
"""


@dataclass(slots=True)
class DecisionCosts:
    """The penalties that one seat has incurred so far.

    They are averaged over the seat's decisions. A sum would grow with the length of the match, and
    would then reward a seat for quitting or for being knocked out early.
    """

    total: float = 0.0
    decisions: int = 0
    pending: float = 0.0
    """The penalty so far for the unusable replies to the current decision."""

    def end_decision(self, cost: float, *, forfeited: bool) -> None:
        """Adds the penalty, `cost`, for a finished decision.

        A forfeit discards the earlier decisions, so that they cannot dilute its penalty in the
        mean.
        """
        if forfeited:
            self.total, self.decisions = 0.0, 0
        self.total += self.pending + cost
        self.decisions, self.pending = self.decisions + 1, 0.0

    @property
    def mean(self) -> float:
        return (self.total + self.pending) / (self.decisions + bool(self.pending) or 1)


def require_grades(game: Game[Any, Any]) -> None:
    if game.grader is None:
        raise BadInput(f"Nothing grades the moves of {game.name}, so it has no dense rewards.")


def value_lost(match: Match, decision: Decision, action: str) -> float:
    """Returns the best option's value minus that of `action`, which is from 0 to 1."""
    grader = match.game.grader
    values = (
        grader.values(match.view(decision.seat), decision) if grader and decision.options else {}
    )
    return max(values.values()) - values[action] if action in values else 0.0
