"""One seat of an environment, asked by the code that asks a model in a run."""

from collections.abc import Callable, Coroutine, Generator
from dataclasses import dataclass, field, replace
from typing import Any

from kibitz.core import Decision, Match
from kibitz.core.players import Call, Reply, SeatContext
from kibitz.players.memory_context import MemoryContext
from kibitz.players.model import model_player
from kibitz.players.settings import PlayerSettings
from kibitz.providers.wires.base import Completion, Request

SAID_NOTHING = "refusal"
"""The verdict that uses up an attempt and leaves the reply out of the conversation."""


@dataclass(slots=True)
class Asked:
    """Suspends a player until the reply to its request is given."""

    request: Request
    topic: str

    def __await__(self) -> Generator["Asked", Completion, Completion]:
        return (yield self)


@dataclass(frozen=True)
class _Suspending:
    settings: PlayerSettings

    async def call(
        self,
        request: Request,
        context: SeatContext,
        topic: str,
        judge: Callable[[Completion], Call],
    ) -> Call:
        assert isinstance(context, MemoryContext)
        call = judge(await Asked(request, topic))
        # A run blames the set-up for an empty or cut-off reply, and pauses. Here it is the
        # policy's own doing, so it uses up an attempt.
        if call.verdict == "empty":
            call = replace(call, verdict=SAID_NOTHING)
        elif call.verdict == "cut_off":
            # A run sends the same request again, with whatever reason the last one gave.
            reasons = (each.problem for each in reversed(context.calls) if each.topic == topic)
            call = replace(call, verdict=SAID_NOTHING, problem=next(reasons, ""))
        context.calls.append(call)
        return call


@dataclass
class PromptedSeat:
    """All its state is in its calls, so a copy starts its question again and arrives here too."""

    settings: PlayerSettings
    context: MemoryContext
    _deciding: Coroutine[Any, Any, Reply] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        self._player = model_player(_Suspending(self.settings), self.settings)

    def __reduce__(self) -> tuple[Any, ...]:
        return PromptedSeat, (self.settings, self.context)

    def ask(self, match: Match, decision: Decision) -> Asked | Reply:
        self._deciding = self._player.decide(match.view(decision.seat), decision, self.context)
        return self._resume(None)

    def reply(self, match: Match, decision: Decision, completion: Completion) -> Asked | Reply:
        """The next request for this decision, or how the decision ended."""
        if self._deciding is None:
            self.ask(match, decision)
        return self._resume(completion)

    def mark_as_heard(self, match: Match) -> None:
        """After a move made without a reply, so that later prompts can drop the events so far."""
        context = self.context
        heard = len(match.view(context.seat).events)
        context.calls.append(Call(topic=f"move {context.turn}", heard=heard, verdict="ok"))

    def _resume(self, completion: Completion | None) -> Asked | Reply:
        assert self._deciding
        try:
            asked: Asked = self._deciding.send(completion)
        except StopIteration as end:
            reply: Reply = end.value
            return reply
        return asked
