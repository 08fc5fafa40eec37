"""The hard cap: no call is sent unless its worst case fits in what is left of the budget."""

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
"""Of what is left, for a call that can do with less. A crash would put all of it in doubt."""
_FEW_DOUBTS = 3


class OutOfBudget(Paused):
    def __init__(self, message: str, needed: float = 0) -> None:
        super().__init__(message)
        self.needed = needed
        """The dollars that would have to be left for play to go on."""


class Closing(Paused):
    """The run is stopping for a reason that is already known."""


class HeldBack(Closing):
    """The budget is kept for other blocks just now. The match can go on later, from the journal."""


@dataclass
class Hold:
    id: int | None
    dollars: float
    """Reserved while the call is in flight."""
    billed: float | None = None
    """What the call cost. None until that is known."""
    job: str = ""
    player: str = ""


class Ledger:
    def __init__(
        self, writer: Writer, budget: float | None, billed: float, holds: Sequence[StoredHold]
    ) -> None:
        """`holds` were left by calls whose cost never became known."""
        self.budget = budget
        self.billed = billed
        self.in_doubt = sum(hold.dollars for hold in holds)
        """The worst case of calls that may have been billed. It counts against the budget."""
        self.reserved = self.in_batches = 0.0
        """The worst case of calls in flight, and of those that wait in batches."""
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
        """`needed` is the dollars that have to be left."""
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
        """Reserves a call's worst case, which ends up in doubt unless `close_hold` is called."""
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
                    self.close_hold(hold, 0.0)  # Never sent.
                    raise
            yield hold
        finally:
            self.billed += hold.billed or 0
            self.in_doubt += hold.dollars if hold.billed is None else 0
            self.reserved -= hold.dollars
            self.in_flight -= 1
            self._landed.set()

    async def reserve_for_batch(self, job: str, player: str, wanted: float, least: float) -> Hold:
        """Room for a call in a batch. The batch's own record keeps it if the process stops."""
        hold = Hold(None, await self._room_for(wanted, least), job=job, player=player)
        if self.is_closing:
            raise Closing
        self.in_batches += hold.dollars
        return hold

    def take_back(self, hold: Hold) -> None:
        """Of a call that has left its batch, whether it was billed or never sent."""
        self.billed += hold.billed or 0
        self.in_batches = max(0.0, round(self.in_batches - hold.dollars, 12))
        self._landed.set()

    @contextmanager
    def awaiting_batch(self) -> Iterator[None]:
        """Meanwhile money may come free, so a call that does not fit waits."""
        self._awaited += 1
        try:
            yield
        finally:
            self._awaited -= 1
            self._landed.set()

    @property
    def waits_for_batches(self) -> bool:
        """Whether no other call can be sent until a batch has ended."""
        return self._queue.locked() and not self.in_flight

    async def _room_for(self, wanted: float, least: float) -> float:
        if not wanted or self.budget is None:
            return max(wanted, least)
        async with self._queue:  # In order, or small calls could keep a large one out for good.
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
        """Count `dollars` against the budget until the user settles them from a bill."""
        self.in_doubt += dollars
        self._new_doubts[hold.player].append(dollars)
        return self._store(hold, dollars)

    def close_hold(self, hold: Hold, cost: float | None, in_doubt: float = 0) -> None:
        """`in_doubt` is the most that the call can have cost, if its cost is not known."""
        self.unpriced |= cost is None
        hold.billed = cost or 0.0
        if hold.id is not None:
            self._writer.release(hold.id)
        if in_doubt:
            self.put_in_doubt(hold, in_doubt)

    def too_doubtful(self, player: str) -> str:
        """Why to pause a player whose failures would use up the budget with nothing to show."""
        doubts = self._new_doubts[player]
        if len(doubts) < _FEW_DOUBTS or sum(doubts) <= _LARGEST_SHARE * (self.budget or math.inf):
            return ""
        return (
            f"{len(doubts)} of its calls gave no count of tokens, so up to ${sum(doubts):.2f} is "
            "in doubt. Check its server, and enter your provider's bill with `kibitz settle`."
        )

    def close(self) -> None:
        """Send nothing more."""
        self.is_closing = True

    async def next_landing(self) -> None:
        self._landed.clear()
        await self._landed.wait()
