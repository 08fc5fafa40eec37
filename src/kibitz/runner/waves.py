"""The calls of a run that are waiting for a batch. `batch_sender.py` sends them.

A wave is one set of batches, sent together, with a call from every match that can make one.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from kibitz.budget.ledger import Hold, Ledger
from kibitz.core.players import Call
from kibitz.journal import batches
from kibitz.journal.reader import Journal
from kibitz.providers.batching import Sent
from kibitz.providers.faults import Fault
from kibitz.providers.wires.base import Json
from kibitz.runner.seat_context import StoredContext

CallKey = tuple[str, int, int]
"""Identifies a call by its job, its seat, and its number among that seat's calls."""


@dataclass(eq=False)
class Slot:
    """One call's place in a provider's batch, with the money that is reserved for the call."""

    hold: Hold
    enqueue: Callable[["Slot"], None]
    context: StoredContext | None = None
    """The context of the seat that made the call.

    For a call that an earlier process sent, it is None until the match has been replayed up to that
    call.
    """
    sent: Sent | None = None
    body: Json = field(default_factory=dict)
    is_bought: bool = False
    outcome: Any = None
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def dollars(self) -> float:
        return self.hold.dollars

    def cancel(self) -> None:
        """Does nothing.

        `BatchSender.slot` releases the reserved money when its `with` block ends.
        """

    async def store(self, call: Call, *, in_doubt: float = 0) -> None:
        assert self.context
        await self.context.store(call, self.hold, in_doubt=in_doubt)

    async def result(self, sent: Sent, body: Json) -> tuple[Sent, Any]:
        """Queues the request, unless an earlier process has sent it, and waits for its result."""
        if self.sent is None:
            self.sent, self.body = sent, body
            self.enqueue(self)
        await self.ended.wait()
        if isinstance(self.outcome, Exception) and not isinstance(self.outcome, Fault):
            raise self.outcome
        return self.sent, self.outcome

    def end(self, outcome: object) -> None:
        """Wakes the waiting match with the provider's response, or with an exception."""
        self.outcome, self.body = outcome, {}
        self.ended.set()


class Waves:
    """Tracks a run's batched calls.

    They are sent in waves: a wave is a set of batches that go out together, with a call from every
    match that is waiting.
    """

    def __init__(self, journal: Journal, ledger: Ledger) -> None:
        self.wave = batches.last_wave(journal)
        """The number of the latest wave of batches."""
        self.seconds: list[float] = []
        """How many seconds each wave of batches has taken in this process."""
        self.waiting: set[Slot] = set()
        """The calls that a match is waiting for, whether or not they have been sent."""
        self.queue: list[Slot] = []
        """The calls that will go in the next wave."""
        self.queue_grew = asyncio.Event()
        self.unclaimed: dict[CallKey, Slot] = {}
        """The calls that are in batches, but that no match is waiting for at present."""
        self.outstanding = [(each, self._recall(each)) for each in batches.outstanding(journal)]
        """The batches that an earlier process did not collect.

        Each is paired with its calls' slots, keyed by position in the batch.
        """
        ledger.in_batches += sum(each.dollars for each, _ in self.outstanding)

    @property
    def bought(self) -> int:
        """How many calls have been sent in batches and have no stored result yet."""
        return len(self.unclaimed) + sum(slot.is_bought for slot in self.waiting)

    @property
    def pace(self) -> float | None:
        """The average seconds that a wave of batches has taken in this process, or None if none has
        ended.
        """
        return fmean(self.seconds) if self.seconds else None

    @property
    def earlier_jobs(self) -> set[str]:
        """The ids of the jobs that must be started again so that they can store the results of
        batched calls that are already paid for.
        """
        return {job for job, _, _ in self.unclaimed}

    def steps(self) -> dict[str, int]:
        """Returns the step that each match has reached, for the matches that are waiting for a
        batch.
        """
        return {slot.context.job: slot.context.step for slot in self.waiting if slot.context}

    def enqueue(self, slot: Slot) -> None:
        self.queue.append(slot)
        self.queue_grew.set()

    def _recall(self, outstanding: batches.Outstanding) -> dict[int, Slot]:
        batch, slots = outstanding.batch, {}
        for at in outstanding.places:
            call = batch.calls[at]
            hold = Hold(None, call.dollars, job=call.job, player=batch.player)
            sent = Sent(batch.path, call.cap, call.prompt)
            slot = Slot(hold, self.enqueue, sent=sent, is_bought=True)
            slots[at] = self.unclaimed[call[:3]] = slot
        return slots
