"""Retries a model's failed questions one at a time.

If the model is set up wrongly, only one match then pays for retries that will fail.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Trials:
    """Makes one model's retries run one at a time.

    If the model is set up wrongly, only one match then pays for retries that will fail.
    """

    def __init__(self) -> None:
        self.has_answered = False
        """Whether the model has given a usable reply in this process."""
        self._lock = asyncio.Lock()
        self._successes = 0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Makes the retries of failed questions run one at a time, until one of them succeeds.

        All the retries that were waiting at that moment then run together.
        """
        before = self._successes
        async with self._lock:
            if self._successes == before:
                yield
                self._successes += 1
                return
        yield
