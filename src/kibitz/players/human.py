"""A person in a seat. A terminal or a page shows them the question and brings back the answer."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kibitz.core import Decision, IllegalAction, View
from kibitz.core.players import Past, Reply
from kibitz.core.reading import MAX_SPEECH


@dataclass(frozen=True)
class Waiting:
    view: View[Any]
    decision: Decision
    turn: int
    _answer: "asyncio.Future[str]"

    def answer(self, action: str) -> None:
        options = self.decision.options
        if options is None and len(action) > MAX_SPEECH:
            raise IllegalAction(f"A speech may have up to {MAX_SPEECH} characters.")
        if options is not None and action not in options:
            raise IllegalAction("That is not one of the options.")
        if not self._answer.done():
            self._answer.set_result(action.encode(errors="replace").decode())


class HumanPlayer:
    def __init__(self, changed: Callable[[], None]) -> None:
        self.waiting: Waiting | None = None
        self._changed = changed

    async def decide(self, view: View[Any], decision: Decision, past: Past) -> Reply:
        answer: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.waiting = Waiting(view, decision, past.turn, answer)
        self._changed()
        try:
            return Reply(await answer, repeatable=False)
        finally:
            self.waiting = None
            self._changed()
