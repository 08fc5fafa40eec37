"""Decides when a call to a model may start, under the user's and the provider's rate limits."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Protocol

from kibitz.providers.faults import Fault, Kind
from kibitz.providers.pace import Pace

LONGEST_WAIT = 120
"""If a provider asks us to wait for more seconds than this, the player is paused instead."""


class Gate(Protocol):
    """Limits the rate of calls to one model at one address, and how many are in flight.

    All the players that use the model there share one gate, since the provider limits them
    together.
    """

    def entry(self) -> AbstractAsyncContextManager[object]:
        """Wait until a request may start, and count it as in flight until the block ends."""

    def answered(self) -> None:
        """Reports that a call succeeded, so that more calls may be allowed at once."""

    def turned_away(self, fault: Fault) -> None:
        """Reports that a call failed. Call this before leaving the call's `entry` block."""


class LocalGate:
    def __init__(self, rpm: float | None, max_in_flight: int) -> None:
        self._pace = Pace(rpm)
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

    def turned_away(self, fault: Fault) -> None:
        now = time.monotonic()
        # A time-out can mean that the server has queued more calls than it can serve.
        if fault.kind in (Kind.CROWDED, Kind.TIMEOUT):
            self._room = max(1.0, min(self._room, self._in_flight / 2))
        if (fault.wait or 0) > LONGEST_WAIT:
            return
        if fault.kind is Kind.LIMITED:
            self._pace.refused(now, fault.wait)
        elif fault.kind in (Kind.BUSY, Kind.CROWDED):
            self._pace.hold(now, fault.wait or 0)
