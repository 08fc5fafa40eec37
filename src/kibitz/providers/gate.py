"""When a call to a model may start: within the user's limits, and at the provider's pace."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Protocol

from kibitz.providers.faults import Fault, Kind
from kibitz.providers.pace import Pace

LONGEST_WAIT = 120
"""A provider that asks for a longer one has paused the player."""


class Gate(Protocol):
    """Shared by the players of one model at one address, as providers' limits are."""

    def entry(self) -> AbstractAsyncContextManager[object]:
        """Surrounds each request."""

    def answered(self) -> None: ...

    def turned_away(self, fault: Fault, seconds_ago: float) -> None:
        """Called inside `entry`, by a call that was sent so long ago and has failed."""


class LocalGate:
    def __init__(self, rpm: float | None, max_in_flight: int) -> None:
        self._pace = Pace(rpm / 60 if rpm else None)
        self._most = max_in_flight
        self._room = float(max_in_flight)
        self._in_flight = 0
        self._queue = asyncio.Lock()
        self._landed = asyncio.Event()

    @asynccontextmanager
    async def entry(self) -> AsyncIterator[None]:
        async with self._queue:
            while self._in_flight >= int(self._room):
                self._landed.clear()
                await self._landed.wait()
            while delay := self._pace.delay(time.monotonic()):
                await asyncio.sleep(delay)
            self._pace.sent(time.monotonic())
            self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1
            self._landed.set()

    def answered(self) -> None:
        self._room = min(self._most, self._room + 1 / self._room)

    def turned_away(self, fault: Fault, seconds_ago: float) -> None:
        now = time.monotonic()
        if fault.kind in (Kind.CROWDED, Kind.TIMEOUT):  # A server that queues calls times out.
            self._room = max(1.0, min(self._room, self._in_flight / 2))
        if (fault.wait or 0) > LONGEST_WAIT:
            return
        if fault.kind is Kind.LIMITED:
            self._pace.refused(now, now - seconds_ago, fault.wait, fault.rate)
        elif fault.kind in (Kind.BUSY, Kind.CROWDED):
            self._pace.hold(now, fault.wait or 0)
