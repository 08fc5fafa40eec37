"""A player that follows a scripted bot's strategy and uses a model for language.

The model rewords the bot's speeches, and tells the bot whom the other players accuse most.
"""

from dataclasses import dataclass, replace
from typing import Any

from kibitz.core import BadReply, Decision, View, name, seat_of
from kibitz.core.players import Reply, SeatContext
from kibitz.kit.scripts import Script
from kibitz.players import prompts
from kibitz.players.asking import Model
from kibitz.players.attempts import Question

_NOBODY = "nobody"


@dataclass(frozen=True)
class VoicedPlayer:
    model: Model
    script: str

    async def decide(self, view: View[Any], decision: Decision, context: SeatContext) -> Reply:
        """Plays the scripted bot's answer, with the model's help for speeches and votes.

        If the model gives nothing usable, the bot's answer is played unchanged.
        """
        script = view.game.bots[self.script]
        assert isinstance(script, Script)
        own = script(view, decision, context.chance())
        if decision.options is None:

            def reworded(reply: str) -> str:
                if not script.same_point(view, own, speech := decision.read(reply)):
                    raise BadReply("illegal", prompts.LOST_THE_POINT)
                return speech

            asked = replace(decision, prompt=prompts.reword(own))
            return Reply(await self._ask(view, context, asked, read=reworded) or own)
        if decision.kind == "vote":
            options = (*decision.options, name(view.seat), _NOBODY)
            asked = replace(decision, prompt=prompts.READ_THE_CROWD, options=options)
            if crowd := await self._ask(view, context, asked, read=asked.read):
                seat = None if crowd == _NOBODY else seat_of(crowd)
                return Reply(name(script.vote(view, seat, context.chance())))
        return Reply(own)

    async def _ask(
        self, view: View[Any], context: SeatContext, asked: Decision, **how: Any
    ) -> str | None:
        today = max((at + 1 for at, e in enumerate(view.events) if e.closes_round), default=0)
        question = Question(
            topic=f"voice {context.turn}",
            system=prompts.system(view),
            news=prompts.paragraphs(view.game.situation(view), prompts.news(view.events[today:])),
            ask=prompts.question(asked),
            **how,
        )
        return (await self.model.ask(context, question)).action
