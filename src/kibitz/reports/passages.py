"""Collects what players wrote in a match: their speeches, and their private reasoning."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kibitz.core.players import REPLIES, Call
from kibitz.journal.reader import Journal
from kibitz.journal.records import StoredEvent

SPEECHES, REASONING = "speeches", "reasoning"
_ANSWER_LINE = re.compile(r"^[ \t*_#>]*answer[ \t*_]*:.*$", re.IGNORECASE | re.MULTILINE)


class Passage(NamedTuple):
    step: int
    """The step (the number of the decision point in the match) at which this was written."""
    seat: int
    text: str


def is_speech(event: StoredEvent) -> bool:
    return event.kind == "Said" and bool(event.data["words"])


def spoken(events: Sequence[StoredEvent]) -> list[Passage]:
    return [
        Passage(event.step - 1, event.data["seat"], event.data["words"])
        for event in events
        if is_speech(event)
    ]


def remarked(events: Sequence[StoredEvent]) -> list[Passage]:
    """Returns the remarks that players made out of turn.

    A remark is not a decision, so it is given the step number of the decision before it.
    """
    return [
        Passage(max(0, event.step - 1), event.data["seat"], event.data["words"])
        for event in events
        if event.kind == "Remarked"
    ]


def replies(journal: Journal, match_id: str) -> dict[tuple[int, int], list[Call]]:
    """Returns the calls that brought a reply to each decision, by step and seat."""
    found = defaultdict(list)
    for step, seat, call in journal.calls(match_id):
        if call.purpose == "move" and call.verdict in REPLIES:
            found[step, seat].append(call)
    return dict(sorted(found.items()))


def reasoned(journal: Journal, match_id: str) -> Iterator[Passage]:
    """Yields each decision's reasoning: the model's thinking and whatever surrounds its answer.

    If the model needed several attempts at a decision, the texts of all the attempts are joined.
    """
    attempts = replies(journal, match_id)
    answers = journal.answers(match_id) if attempts else ()
    actions = {(answer.step, answer.seat): answer.action for answer in answers}
    for place, calls in attempts.items():
        parts = (
            part.strip()
            for call in calls
            for part in (call.reasoning, _ANSWER_LINE.sub("", call.text))
        )
        if text := "\n".join(part for part in parts if part and part != actions.get(place)):
            yield Passage(*place, text)


def passages(journal: Journal, match_id: str, kind: str) -> list[Passage]:
    if kind == SPEECHES:
        return spoken(journal.events(match_id))
    return list(reasoned(journal, match_id))
