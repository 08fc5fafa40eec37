"""When a call may start: after the provider's shared pause, and within the model's limits."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiolimiter import AsyncLimiter


class Pause:
    """Shared by every model at one address."""

    def __init__(self) -> None:
        self._until = 0.0

    def hold(self, seconds: float) -> None:
        self._until = max(self._until, time.monotonic() + seconds)

    @property
    def left(self) -> float:
        return max(0.0, self._until - time.monotonic())


class Gate:
    """Shared by the players of one model at one address, as providers' limits are."""

    def __init__(self, pause: Pause, rpm: float | None, max_in_flight: int) -> None:
        self._pause = pause
        self.answered_at: float | None = None
        # A bucket of one: a bucket of `rpm` would let the first minute run at twice the rate.
        self._limiter = AsyncLimiter(1, 60 / rpm) if rpm else None
        self._most = max_in_flight
        self._room = float(max_in_flight)
        self._in_flight = 0
        self._queue = asyncio.Lock()
        self._landed = asyncio.Event()

    @asynccontextmanager
    async def entry(self) -> AsyncIterator[None]:
        async with self._queue:
            while True:
                while self._in_flight >= int(self._room):
                    self._landed.clear()
                    await self._landed.wait()
                if self._limiter is not None:
                    await self._limiter.acquire()
                if not self._pause.left:
                    break
                await asyncio.sleep(self._pause.left)
            self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1
            self._landed.set()

    def hold(self, seconds: float) -> None:
        self._pause.hold(seconds)

    def answered(self) -> None:
        self.answered_at = time.monotonic()
        self._room = min(self._most, self._room + 1 / self._room)

    def crowded(self) -> None:
        """Called inside `entry` by a call that was turned away for being one too many."""
        self._room = max(1.0, min(self._room, self._in_flight / 2))
