"""Lets one spoiled call be tried again before the many others that were spoiled like it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from kibitz.core.errors import PlayerPaused


class Trials:
    def __init__(self) -> None:
        self._running: asyncio.Event | None = None
        self._pause: PlayerPaused | None = None

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """The first to come goes alone. Those who waited then go together, or share its pause."""
        if self._running:
            await self._running.wait()
            if self._pause:
                raise PlayerPaused(*self._pause.args)
            yield
            return
        self._running, self._pause = (running := asyncio.Event()), None
        try:
            yield
        except PlayerPaused as pause:
            self._pause = pause
            raise
        finally:
            self._running = None
            running.set()
