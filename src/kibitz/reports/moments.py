"""Links each occurrence of a habit to the decision that caused it, so a report can point to it."""

from collections.abc import Sequence
from typing import NamedTuple, NotRequired, TypedDict

from kibitz.journal.records import Answer


class Moment(TypedDict):
    """Points to one decision in a match, so that the report can link to it as an example.

    `step` numbers the match's decision points from 0, as `kibitz export RUN decisions` does.
    """

    match: str
    step: int
    seat: int
    quote: NotRequired[str]


class Shown(NamedTuple):
    """Records one chance that a seat had to show a habit, such as bluffing, and whether it did."""

    seat: int
    metric: str
    hit: bool
    after: int | None = None
    """How many of the match's steps (decision points) were complete once the seat had chosen.

    It is None if the habit is about the result of the whole match.
    """
    quote: str = ""


def decision_behind(shown: Shown, answers: Sequence[Answer]) -> Answer | None:
    """Finds the decision in which a seat showed a habit, or returns None if there is none.

    If the habit is about the result of the whole match, the seat's last decision is returned.
    """
    for answer in reversed(answers):
        if answer.seat == shown.seat and (shown.after is None or answer.step < shown.after):
            return answer
    return None
