"""The hard cap: no call is sent unless its worst case fits in what is left of the budget."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from kibitz.core.errors import Paused
from kibitz.journal.writer import Writer


class OutOfBudget(Paused):
    pass


class Closing(Paused):
    """The run is stopping for a reason that is already known."""


@dataclass
class Hold:
    id: int | None
    dollars: float


class Ledger:
    def __init__(
        self, writer: Writer, budget: float | None, spent: float, holds: dict[int, float]
    ) -> None:
        """`holds` were left by calls whose cost never became known, so they count as spent."""
        self.budget = budget
        self.spent = spent + sum(holds.values())
        self.unpriced = False
        self.in_flight = 0
        self._writer = writer
        self._held = 0.0
        self._last_id = max(holds, default=0)
        self._closing = False
        self._landed = asyncio.Event()
        self._queue = asyncio.Lock()

    @asynccontextmanager
    async def holding(self, job: str, dollars: float) -> AsyncIterator[Hold]:
        """Reserve a call's worst case. Unless `settle` lets the hold go, all of it is spent."""
        if dollars and self.budget is not None:
            async with self._queue:  # In order, or small calls could keep a large one out for good.
                while self.spent + self._held + dollars > self.budget and not self._closing:
                    if not self.in_flight:
                        raise OutOfBudget(
                            f"The next call could cost up to ${dollars:.4f}, which the budget of "
                            f"${self.budget:g} no longer covers. Raise --budget."
                        )
                    await self._next_landing()
        if self._closing:
            raise Closing
        hold = Hold(None, dollars)
        self._held += dollars
        self.in_flight += 1
        try:
            if dollars:
                hold.id = self._last_id = self._last_id + 1
                self._writer.hold(hold.id, job, dollars)
                try:
                    await self._writer.durable()
                except BaseException:
                    self.settle(hold, 0.0, in_doubt=False)  # Never sent.
                    raise
            yield hold
        finally:
            self.spent += hold.dollars
            self._held -= dollars
            self.in_flight -= 1
            self._landed.set()

    def settle(self, hold: Hold, cost: float | None, *, in_doubt: bool) -> None:
        self.unpriced |= cost is None
        if not in_doubt:
            hold.dollars = cost or 0.0
            if hold.id is not None:
                self._writer.release(hold.id)

    async def close(self) -> None:
        """Send nothing more, and wait for the calls in flight to be stored."""
        self._closing = True
        while self.in_flight:
            await self._next_landing()

    async def _next_landing(self) -> None:
        self._landed.clear()
        await self._landed.wait()
