"""A Python function in a model's place: chat messages in, a raw reply out."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from inspect import isawaitable

from kibitz.core.errors import PlayerPaused
from kibitz.core.players import Call, Message, SeatContext
from kibitz.providers.settings import ModelSettings
from kibitz.providers.wires.base import Completion, Request

Function = Callable[[list[Message]], str | Awaitable[str]]


def copied(request: Request) -> list[Message]:
    """Users' code may change the list or its messages, which later requests are built from."""
    return [message.copy() for message in request.messages]


@dataclass(frozen=True)
class FunctionClient:
    """A run's plain functions share one thread, since a policy in memory is seldom thread-safe."""

    settings: ModelSettings
    function: Function
    thread: ThreadPoolExecutor

    async def call(
        self,
        request: Request,
        context: SeatContext,
        topic: str,
        judge: Callable[[Completion], Call],
    ) -> Call:
        async with context.spending(0, 0) as bill:
            start, loop = time.monotonic(), asyncio.get_running_loop()
            try:
                text = await loop.run_in_executor(self.thread, self.function, copied(request))
                text = await text if isawaitable(text) else text
            except Exception as error:
                raise PlayerPaused(f"Its function raised {error!r}.") from error
            if not isinstance(text, str):
                raise PlayerPaused(f"Its function has to return text, not {type(text).__name__}.")
            call = judge(Completion("complete", text.encode(errors="replace").decode()))
            call = replace(call, latency=round(time.monotonic() - start, 3))
            await bill.settle(call)
        return call
