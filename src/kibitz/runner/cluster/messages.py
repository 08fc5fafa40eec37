"""The messages that a worker sends to the cluster's driver.

A `Request` gets a reply, and a `Notice` does not.
"""

from collections.abc import Iterable
from typing import NamedTuple

from kibitz.core import Outcome, Told
from kibitz.core.errors import QuestionStuck
from kibitz.core.players import Call
from kibitz.journal.records import Answer, Fixture
from kibitz.providers.faults import Fault
from kibitz.runner.host import Place


class WriteEvents(NamedTuple):
    match_id: str
    first: int
    log: Iterable[Told]


class WriteAnswer(NamedTuple):
    match_id: str
    answer: Answer


class WriteOutcome(NamedTuple):
    fixture: Fixture
    outcome: Outcome


class GateFeedback(NamedTuple):
    player: str
    fault: Fault | None = None
    """Why the provider turned the call away, or None if the call was answered."""


class PausePlayer(NamedTuple):
    player: str
    reason: str


class ReportStuck(NamedTuple):
    job: str
    player: str
    problem: QuestionStuck


class EndLease(NamedTuple):
    lease: int


class CancelHold(NamedTuple):
    lease: int


class MatchEnded(NamedTuple):
    match_id: str
    result: Outcome | Exception


class IsScored(NamedTuple):
    player: str


class Flush(NamedTuple):
    """Asks the driver to reply once everything that the worker sent earlier is on disk."""


class StoreCall(NamedTuple):
    lease: int | None
    place: Place
    call: Call
    in_doubt: float


class HoldMoney(NamedTuple):
    job: str
    player: str
    wanted: float
    least: float


class EnterGate(NamedTuple):
    player: str


Lease = HoldMoney | EnterGate
"""A request for something that the driver holds on a worker's behalf: money, or a place within a
rate limit. The driver holds it until the worker sends `EndLease` with the request's number, or
dies.
"""
Request = IsScored | Flush | StoreCall | Lease
Notice = (
    WriteEvents
    | WriteAnswer
    | WriteOutcome
    | GateFeedback
    | PausePlayer
    | ReportStuck
    | EndLease
    | CancelHold
    | MatchEnded
)
Numbered = tuple[int, Request | Notice]
