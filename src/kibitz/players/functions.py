"""Lets a Python function play in place of a model.

The function takes chat messages and returns a raw reply.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from inspect import isawaitable
from typing import Any

from kibitz.core import listing
from kibitz.core.errors import PlayerPaused
from kibitz.core.players import Call, Message, SeatContext, Usage
from kibitz.players.reported_cost import with_cost
from kibitz.providers.prices import cost_of
from kibitz.providers.settings import ModelSettings
from kibitz.providers.tokens import likely_tokens
from kibitz.providers.wires.base import Completion, Request

Returned = str | Mapping[str, Any]
"""What a player's function returns: the reply as a string, or a mapping that has the reply under
`text` and may add token counts or a cost.
"""
Function = Callable[[list[Message]], Returned | Awaitable[Returned]]
_KEYS = ("text", "input_tokens", "output_tokens", "cost_usd")


@dataclass(frozen=True)
class FunctionClient:
    """Calls a user's Python function as if it were a model.

    All the non-async functions of a run share one thread, since a model that is loaded in memory is
    seldom thread-safe.
    """

    settings: ModelSettings
    function: Function
    thread: ThreadPoolExecutor

    async def call(
        self,
        request: Request,
        context: SeatContext,
        topic: str,
        read: Callable[[Completion], Call],
    ) -> Call:
        prompt = sum(likely_tokens(message["content"]) for message in request.messages)
        likely = cost_of(self.settings, Usage(prompt, output=self.settings.max_tokens or 0)) or 0
        async with context.spending(likely, likely) as bill:
            start, loop = time.monotonic(), asyncio.get_running_loop()
            try:
                given = await loop.run_in_executor(self.thread, self.function, [*request.messages])
                given = await given if isawaitable(given) else given
            except Exception as error:
                raise PlayerPaused(f"Its function raised {error!r}.") from error
            said = given if isinstance(given, Mapping) else {"text": given}
            text = _text_of(said)
            call = read(Completion("complete", text))
            try:
                call = with_cost(
                    call, self.settings, said, Usage(prompt, output=likely_tokens(text))
                )
            except ValueError as error:
                raise PlayerPaused(f"Its function returned a bad value: {error}.") from None
            call = replace(call, latency=round(time.monotonic() - start, 3))
            await bill.store(call)
        return call


def _text_of(said: Mapping[str, Any]) -> str:
    if not isinstance(text := said.get("text"), str):
        raise PlayerPaused(f"Its function has to return text, not {type(text).__name__}.")
    if odd := [key for key in said if key not in _KEYS]:
        raise PlayerPaused(
            f"Its function returned the unknown key {odd[0]!r}. "
            f"The allowed keys are {listing(_KEYS)}."
        )
    return text.encode(errors="replace").decode()
