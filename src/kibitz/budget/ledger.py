"""Enforces the budget: no call is sent unless the most that it can cost fits in the money that is
left.
"""

import asyncio
import math
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass

from kibitz.core.errors import Paused
from kibitz.journal.records import StoredHold
from kibitz.journal.writer import Writer

_LARGEST_SHARE = 0.25
"""The largest share of the remaining budget that one call reserves, unless the call's own minimum
is higher. A crash would leave the whole reservation counted as possibly spent.
"""
_FEW_DOUBTS = 3


class OutOfBudget(Paused):
    def __init__(self, message: str, needed: float = 0) -> None:
        super().__init__(message)
        self.needed = needed
        """The dollars that would have to be left in the budget for play to continue."""


class Closing(Paused):
    """Stops a job because the run is stopping.

    The reason is recorded elsewhere, so this error needs no message.
    """


class HeldBack(Closing):
    """Stops a match for now, because the remaining budget is kept for other matches.

    The match can continue later from the journal.
    """


@dataclass
class Hold:
    """A reservation of money for one call."""

    id: int | None
    dollars: float
    """The dollars that are reserved while the call is in flight."""
    billed: float | None = None
    """What the call cost, or None until that is known."""
    job: str = ""
    player: str = ""


class Ledger:
    """Keeps count of a run's money: what has been billed, what is reserved, and what is in doubt.

    Money is in doubt when a call may have been billed but its cost is not known.
    """

    def __init__(
        self, writer: Writer, budget: float | None, billed: float, holds: Sequence[StoredHold]
    ) -> None:
        """`billed` is the dollars that the run has spent so far.

        `holds` are the stored reservations of earlier calls whose cost never became known.
        """
        self.budget = budget
        self.billed = billed
        self.in_doubt = sum(hold.dollars for hold in holds)
        """The most that calls of unknown cost may have been billed.

        This sum counts against the budget.
        """
        self.reserved = self.in_batches = 0.0
        """`reserved` is the most that the calls in flight can cost, and `in_batches` is the same
        for the calls that are waiting in batches.
        """
        self._awaited = 0
        self.unpriced = False
        self.in_flight = 0
        self._writer = writer
        self._last_id = max((hold.id for hold in holds), default=0)
        self._new_doubts: defaultdict[str, list[float]] = defaultdict(list)
        self.is_closing = False
        self._landed = asyncio.Event()
        self._queue = asyncio.Lock()

    @property
    def spent(self) -> float:
        return self.billed + self.in_doubt

    @property
    def left(self) -> float:
        return math.inf if self.budget is None else self.budget - self.spent

    def how_to_go_on(self, needed: float) -> str:
        """Returns advice for the user on how to have `needed` dollars left in the budget."""
        advice = f"Raise --budget to at least {math.ceil((self.spent + needed) * 100) / 100:.2f}"
        if not self.in_doubt:
            return f"{advice}."
        return (
            f"{advice}, or free the ${self.in_doubt:.4f} that is in doubt: check your "
            "provider's bill, and enter it with `kibitz settle`."
        )

    @asynccontextmanager
    async def holding(
        self, job: str, player: str, wanted: float, least: float
    ) -> AsyncIterator[Hold]:
        """Reserves money for one call while the `with` block runs.

        If the block ends without `close_hold` having been called, the whole reservation counts as
        possibly spent.
        """
        hold = Hold(None, await self._room_for(wanted, least), job=job, player=player)
        if self.is_closing:
            raise Closing
        self.reserved += hold.dollars
        self.in_flight += 1
        try:
            if hold.dollars:
                hold.id = self._store(hold, hold.dollars).id
                try:
                    await self._writer.durable()
                except BaseException:
                    self.close_hold(hold, 0.0)  # The call was never sent, so it cost nothing.
                    raise
            yield hold
        finally:
            self.billed += hold.billed or 0
            self.in_doubt += hold.dollars if hold.billed is None else 0
            self.reserved -= hold.dollars
            self.in_flight -= 1
            self._landed.set()

    async def reserve_for_batch(self, job: str, player: str, wanted: float, least: float) -> Hold:
        """Reserves money for a call that will go in a batch.

        The reservation is not written to the journal here, because the batch's own record preserves
        it if the process stops.
        """
        hold = Hold(None, await self._room_for(wanted, least), job=job, player=player)
        if self.is_closing:
            raise Closing
        self.in_batches += hold.dollars
        return hold

    def take_back(self, hold: Hold) -> None:
        """Releases the reservation of a call that is no longer in a batch, and adds whatever the
        call was billed to the total.
        """
        self.billed += hold.billed or 0
        self.in_batches = max(0.0, round(self.in_batches - hold.dollars, 12))
        self._landed.set()

    @contextmanager
    def awaiting_batch(self) -> Iterator[None]:
        """Marks that the caller is waiting for a batch of calls while the `with` block runs.

        The batch may free some reserved money when it ends. Until then, a call that does not fit in
        the budget waits instead of failing.
        """
        self._awaited += 1
        try:
            yield
        finally:
            self._awaited -= 1
            self._landed.set()

    @property
    def waits_for_batches(self) -> bool:
        """Whether a call is waiting for money that only the end of a batch can free."""
        return self._queue.locked() and not self.in_flight

    async def _room_for(self, wanted: float, least: float) -> float:
        """Waits until the budget has room for a call, and returns the dollars to reserve for it.

        Raises `OutOfBudget` if no call or batch is under way that could free any money.
        """
        if not wanted or self.budget is None:
            return max(wanted, least)
        # Calls get their money in order of arrival. Otherwise small calls could keep a large one
        # waiting for ever.
        async with self._queue:
            while not self.is_closing:
                left = self.budget - self.spent
                dollars = max(least, min(wanted, left * _LARGEST_SHARE))
                if self.reserved + self.in_batches + dollars <= left + 1e-12:
                    return dollars
                if not (self.in_flight or self._awaited):
                    raise OutOfBudget(
                        f"The next call could cost up to ${dollars:.4f}, which the budget of "
                        f"${self.budget:g} no longer covers. {self.how_to_go_on(dollars)}",
                        dollars,
                    )
                await self.next_landing()
        return 0

    def _store(self, hold: Hold, dollars: float) -> StoredHold:
        self._last_id += 1
        self._writer.hold(stored := StoredHold(self._last_id, hold.job, dollars, hold.player))
        return stored

    def put_in_doubt(self, hold: Hold, dollars: float) -> StoredHold:
        """Counts `dollars` as possibly spent, until the user enters the real bill with `kibitz
        settle`.
        """
        self.in_doubt += dollars
        self._new_doubts[hold.player].append(dollars)
        return self._store(hold, dollars)

    def close_hold(self, hold: Hold, cost: float | None, in_doubt: float = 0) -> None:
        """Ends a reservation, and records the call's `cost`, which is None if it has no known
        price.

        If the provider did not say what the call used, `in_doubt` is the most that it can have
        cost. That sum counts against the budget.
        """
        self.unpriced |= cost is None
        hold.billed = cost or 0.0
        if hold.id is not None:
            self._writer.release(hold.id)
        if in_doubt:
            self.put_in_doubt(hold, in_doubt)

    def too_doubtful(self, player: str) -> str:
        """Returns a reason to pause the player, or "" if there is none.

        A player is paused if its calls of unknown cost may have used up a large share of the
        budget.
        """
        doubts = self._new_doubts[player]
        if len(doubts) < _FEW_DOUBTS or sum(doubts) <= _LARGEST_SHARE * (self.budget or math.inf):
            return ""
        return (
            f"{len(doubts)} of its calls gave no count of tokens, so up to ${sum(doubts):.2f} is "
            "in doubt. Check its server, and enter your provider's bill with `kibitz settle`."
        )

    def close(self) -> None:
        """Refuses all further reservations, so that no more calls are sent."""
        self.is_closing = True

    async def next_landing(self) -> None:
        """Waits until some call or batch ends."""
        self._landed.clear()
        await self._landed.wait()
