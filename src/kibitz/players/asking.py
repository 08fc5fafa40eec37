"""Sends a conversation's requests to a model, and gives up on a question that keeps failing."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Protocol

from kibitz.core.errors import QuestionStuck
from kibitz.core.players import Call, Reply, SeatContext
from kibitz.players.attempts import Attempt, Question
from kibitz.players.conversation import Conversation
from kibitz.players.trials import Trials
from kibitz.providers.advice import MORE_CONTEXT, about_blocks
from kibitz.providers.settings import ModelSettings
from kibitz.providers.wires.base import Completion, Request

SCORE_ANYWAY = (
    "To count that against it, with random moves or forfeits, add --score-unusable "
    "(score_unusable = true in a file)."
)


class Caller(Protocol):
    """Sends a request and stores the resulting call.

    A provider's client is a `Caller`, and so is the wrapper around a user's Python function.
    """

    @property
    def settings(self) -> ModelSettings: ...

    async def call(
        self,
        request: Request,
        context: SeatContext,
        topic: str,
        read: Callable[[Completion], Call],
    ) -> Call: ...


@dataclass(frozen=True)
class Model:
    """Asks one player's model questions, and asks again when a reply cannot be used."""

    client: Caller
    trials: Trials = field(default_factory=Trials)

    async def ask(self, context: SeatContext, question: Question) -> Reply:
        conversation = Conversation(self.client.settings, context.calls)
        return await self.answer(conversation, conversation.ask(question), context)

    async def answer(
        self, conversation: Conversation, step: Attempt | Reply, context: SeatContext
    ) -> Reply:
        """Sends the request `step`, and any retries or follow-up requests, until the question has
        an answer.

        The calls are stored through `context`. A reply that is empty, cut off or blocked is usually
        blamed on the set-up, and then uses up none of the player's attempts. If such replies keep
        coming, this raises `QuestionStuck`.
        """
        first, forgiven = len(context.calls), conversation.forgiven

        def is_spoiled(step: Attempt) -> bool:
            return bool(step.tries) and step.tries[max(step.tries)].verdict in forgiven

        while isinstance(step, Attempt):
            async with self.trials.turn() if is_spoiled(step) else nullcontext():
                on_trial = is_spoiled(step)
                step = await self._send(step, context)
                while isinstance(step, Attempt) and is_spoiled(step):
                    new = (call for at, call in step.tries.items() if at >= first)
                    spoiled = [call for call in new if call.verdict in forgiven]
                    self._stop_if_stuck(step, spoiled)
                    if not on_trial:
                        break
                    step = await self._send(step, context)
        return step

    async def _send(self, attempt: Attempt, context: SeatContext) -> Attempt | Reply:
        topic, model = attempt.question.topic, self.client.settings.model
        call = await self.client.call(attempt.request(), context, topic, attempt.read)
        if call.verdict == "overflow":
            raise QuestionStuck(f"{model}: {call.problem}. {MORE_CONTEXT}", is_billed=False)
        self.trials.has_answered |= call.verdict == "ok"
        return attempt.next()

    def _stop_if_stuck(self, attempt: Attempt, spoiled: Sequence[Call]) -> None:
        """Raises `QuestionStuck` if asking again would probably only waste money.

        That is so once the number of `spoiled` replies (empty, cut off or blocked) reaches the
        player's limit of attempts. If Kibitz chooses the output cap, this method gives up sooner,
        after two paid replies that were cut off. That earlier limit does not apply while the cap is
        still growing and the model has never finished a reply.
        """
        settings, tries = self.client.settings, attempt.tries.values()
        caps = [call.max_tokens for call in tries if call.verdict == "cut_off" and call.cost]
        # If an earlier process stored replies to this question, the user has resumed the run to try
        # again. The model is then treated as having finished a reply before, so that only one more
        # cut-off reply is paid for.
        has_answered = self.trials.has_answered or len(tries) > len(spoiled) + 1
        is_looping = len(caps) > 1 and (has_answered or caps[-1] <= caps[-2])
        if len(spoiled) >= attempt.question.attempts or (is_looping and not settings.max_tokens):
            raise QuestionStuck(_advice(settings, spoiled))


def _advice(settings: ModelSettings, spoiled_calls: Sequence[Call]) -> str:
    """Returns advice for the user about replies that keep being blocked, cut off or empty."""
    model, cap = settings.model, max(call.max_tokens for call in spoiled_calls)
    verdicts = {call.verdict for call in spoiled_calls}
    if "blocked" in verdicts:
        why = about_blocks(spoiled_calls)
        return f"The provider's filter keeps blocking {model}. {why}{SCORE_ANYWAY}"
    if "cut_off" in verdicts and settings.max_tokens:
        return (
            f"Replies from {model} keep being cut off at {cap} tokens. Raise the cap, for example "
            f"with --max-tokens {cap * 2}, or leave it to Kibitz with --unset max_tokens."
        )
    if "cut_off" in verdicts:
        return (
            f"Replies from {model} keep being cut off, even at {cap} tokens. It may be repeating "
            "itself, or have too little context: see its replies with `kibitz show`."
        )
    return f"Replies from {model} keep coming back empty. Check the server and its chat template."
