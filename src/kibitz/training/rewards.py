"""What a seat's decisions cost it, and how those costs join its score."""

from dataclasses import dataclass
from typing import Any

from kibitz.core import BadInput, Decision, Game, Match

NO_MOVE = 1.0
"""What a decision costs if the seat gives no usable move. No legal move can lose more value."""


@dataclass(slots=True)
class Costs:
    """One seat's costs so far.

    They count as a mean over its decisions. A sum would grow with the length of the match, and
    would then pay a seat for quitting or for being knocked out early.
    """

    total: float = 0.0
    decisions: int = 0
    pending: float = 0.0
    """The cost of the replies to a decision that has not ended."""

    def end_decision(self, cost: float, *, forfeited: bool) -> None:
        """A forfeit stands for all the decisions left unmade, so no other is averaged in."""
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
