"""Links each occurrence of a habit to the decision that caused it, so a report can point to it."""

from collections.abc import Sequence
from typing import NamedTuple, NotRequired, TypedDict

from kibitz.journal.records import Answer


class Moment(TypedDict):
    """A decision, with its step as in `export decisions`."""

    match: str
    step: int
    seat: int
    quote: NotRequired[str]


class Shown(NamedTuple):
    """One chance that a seat had to show a habit, and whether it did."""

    seat: int
    metric: str
    hit: bool
    after: int | None = None
    """The number of steps that were complete once the seat had chosen.

    It is None if the habit is about the result of the whole match.
    """
    quote: str = ""


def decision_behind(shown: Shown, answers: Sequence[Answer]) -> Answer | None:
    """Finds the decision that showed a habit. For a whole match's result, it is the seat's last."""
    for answer in reversed(answers):
        if answer.seat == shown.seat and (shown.after is None or answer.step < shown.after):
            return answer
    return None
