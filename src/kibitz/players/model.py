"""Lets a language model take a seat in a run."""

from dataclasses import dataclass
from typing import Any

from kibitz.core import Decision, View
from kibitz.core.players import Reply, SeatContext
from kibitz.players import prompts
from kibitz.players.asking import Caller, Model
from kibitz.players.conversation import Conversation
from kibitz.players.settings import PlayerSettings

_ASIDE_ATTEMPTS = 2


@dataclass(frozen=True)
class ModelPlayer:
    model: Model
    memory: str | None = None
    defence: bool = False
    instructions: str = ""

    async def decide(self, view: View[Any], decision: Decision, context: SeatContext) -> Reply:
        conversation = self._conversation(context)
        first = conversation.decide(view, decision, f"move {context.turn}")
        return await self.model.answer(conversation, first, context)

    async def answer(
        self, topic: str, view: View[Any], decision: Decision, context: SeatContext
    ) -> Reply:
        """Answers a side question that is not a move.

        Neither the question nor its reply appears in any later prompt.
        """
        conversation = self._conversation(context)
        first = conversation.decide(view, decision, topic, _ASIDE_ATTEMPTS)
        return await self.model.answer(conversation, first, context)

    async def prepare(self, view: View[Any], context: SeatContext) -> None:
        """Has the model write, ahead of time, any notes and summaries that its next decision will
        need.
        """
        conversation = self._conversation(context)
        await self.model.answer(conversation, conversation.prepare(view), context)

    def _conversation(self, context: SeatContext) -> Conversation:
        settings, told = self.model.client.settings, (self.instructions, context.brief)
        instructions = prompts.paragraphs(*told)
        return Conversation(settings, context.calls, self.memory, self.defence, instructions)


def model_player(client: Caller, settings: PlayerSettings) -> ModelPlayer:
    return ModelPlayer(Model(client), settings.memory, settings.defence, settings.instructions)
