"""A person in a seat. A terminal or a page shows them the question and brings back the answer."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from kibitz.core import Decision, View
from kibitz.core.players import Reply, SeatContext

DUSK = "dusk"


@dataclass(frozen=True)
class Waiting:
    view: View[Any]
    decision: Decision
    turn: int
    _answer: "asyncio.Future[str]"
    since: float = field(default_factory=monotonic)

    def answer(self, action: str) -> None:
        self.decision.check(action)
        if not self._answer.done():
            self._answer.set_result(action.encode(errors="replace").decode())


class HumanPlayer:
    def __init__(self, changed: Callable[[], None], night_seconds: float = 0) -> None:
        """`night_seconds` is the time for a night choice, where other people share the table."""
        self.waiting: Waiting | None = None
        self._night_seconds = night_seconds
        self._changed = changed
        self.has_company = False
        """Whether other people share the table. The runner says, once it has seated them."""

    def allowance(self, speech: bool) -> float:
        return self._night_seconds * (2 if speech else 1) if self.has_company else 0

    async def decide(self, view: View[Any], decision: Decision, context: SeatContext) -> Reply:
        return Reply(await self._ask(view, decision, context.turn), repeatable=False)

    async def ready(self, view: View[Any], context: SeatContext) -> None:
        prompt = "Night falls. It begins when every person at the table is ready."
        decision = Decision(view.seat, DUSK, prompt, ("Close my eyes",))
        await self._ask(view, decision, -1 - context.turn)  # No real question has this number.

    async def _ask(self, view: View[Any], decision: Decision, turn: int) -> str:
        answer: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.waiting = Waiting(view, decision, turn, answer)
        self._changed()
        try:
            return await answer
        finally:
            self.waiting = None
            self._changed()
