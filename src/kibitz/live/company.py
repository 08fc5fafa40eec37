"""Sorts the seats of a match with people in it by their kind of player: person, model or bot."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf

from kibitz.core import Decision, Match
from kibitz.core.players import REPLIES, Call, Reply
from kibitz.players.attempts import Question
from kibitz.players.bots import BotPlayer, EnginePlayer
from kibitz.players.human import HumanPlayer
from kibitz.players.model import ModelPlayer
from kibitz.runner.match_loop import gather_all
from kibitz.runner.seat_context import StoredContext

_CHECK = Question(
    topic="check 0",
    system="You are about to play a tabletop game.",
    news="",
    ask='Reply with the one word "ready".',
)


class Company:
    """The seats of one table, sorted by the kind of player in them."""

    def __init__(self, contexts: Sequence[StoredContext]) -> None:
        players = dict(enumerate(context.host.players[context.player] for context in contexts))
        self.contexts, self.players = contexts, players
        self.people = {at: each for at, each in players.items() if isinstance(each, HumanPlayer)}
        self.models = {at: each for at, each in players.items() if isinstance(each, ModelPlayer)}
        self.bots = {
            at for at, each in players.items() if isinstance(each, BotPlayer | EnginePlayer)
        }
        self.callers = players.keys() - self.people.keys() - self.bots
        """The seats whose answers take a while, because they come from a model or a server."""
        for person in self.people.values():
            person.has_company = len(self.people) > 1

    def alike(self, seats: Iterable[int]) -> list[list[int]]:
        """Groups the non-human, non-bot seats among `seats` by the model or agent that plays them.

        The seats of one group take about equally long to answer.
        """
        groups: dict[str, list[int]] = {}
        for seat in filter(self.callers.__contains__, seats):
            kind = self.contexts[seat].player
            if player := self.models.get(seat):
                kind = player.model.client.settings.model_dump_json(exclude={"instructions"})
            groups.setdefault(kind, []).append(seat)
        return list(groups.values())

    def replies(self, seat: int) -> list[Call]:
        """Returns a seat's stored replies, from which we tell how long the seat takes to answer.

        The reply to `check_models` is left out, since the server may have had to load the model
        first.
        """
        calls = self.contexts[seat].calls
        return [call for call in calls if call.verdict in REPLIES and call.topic != _CHECK.topic]

    async def aside(
        self, topic: str, match: Match, decision: Decision, ceiling: float = inf
    ) -> Reply:
        """Asks a model a question that the rules did not ask, such as a reply in the chat.

        `ceiling` is the most dollars to reserve for the call.
        """
        seat = decision.seat
        self.contexts[seat].step = match.step
        # The copy has the same list of calls, so the seat's history gains this one.
        context = replace(self.contexts[seat], ceiling=ceiling)
        return await self.models[seat].answer(topic, match.view(seat), decision, context)

    async def check_models(self) -> None:
        """Makes one small call to each model before play, to find a broken one early.

        A failure during a night could not be shown, as it would reveal that the model was awake.
        """
        await gather_all(self._check(seat) for seat, *_ in self.alike(self.models))

    async def _check(self, seat: int) -> None:
        context = self.contexts[seat]
        await context.host.questions.put(
            context.job, context.player, self.models[seat].model.ask(context, _CHECK)
        )
