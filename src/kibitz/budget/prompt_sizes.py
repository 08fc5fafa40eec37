"""How much text a seat sends and receives in a match, found by letting bots play as models."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kibitz.core import Chance, Match
from kibitz.core.players import Call, SeatContext, purpose_of
from kibitz.games import find
from kibitz.kit.talk import quoted
from kibitz.players.memory_context import MemoryContext
from kibitz.players.model import model_player
from kibitz.players.settings import PlayerSettings
from kibitz.providers.tokens import likely_tokens
from kibitz.providers.wires.base import Completion, Request

_MATCHES = 3
_TERSE, _WORDY = 10, 250
"""Tokens beside the answer, at each end of the range."""
_NOTES = 200
_SHORTER, _LONGER = 0.8, 1.2
"""Models play shorter and longer matches than these few of the bots', and need retries."""


class Sizes(NamedTuple):
    """Of one seat's average match, in tokens."""

    calls: float = 0
    prompt: float = 0
    repeated: float = 0
    """What repeats the start of an earlier request."""
    output: float = 0
    recalled: float = 0
    """How many earlier replies its prompts hold in all."""
    longest: int = 0
    """The longest prompt, in bytes."""
    steps: float = 0
    """Of the longest match."""


@dataclass
class _FakeClient:
    """Gives the reply that it was handed, and measures the request."""

    settings: PlayerSettings
    padding: int
    reply: str = ""
    totals: Counter[str] = field(default_factory=Counter)

    async def call(
        self,
        request: Request,
        context: SeatContext,
        topic: str,
        judge: Callable[[Completion], Call],
    ) -> Call:
        words = self.padding if purpose_of(topic) == "move" else max(self.padding, _NOTES)
        call = judge(Completion("complete", f"{'Then ' * words}\nAnswer: {self.reply}"))
        sizes = [likely_tokens(message["content"]) for message in request.messages]
        repeated = sum(sizes[:-2]) if len(sizes) > 2 else sizes[0]
        output = likely_tokens(call.text)
        self.totals.update(calls=1, prompt=sum(sizes), repeated=repeated, output=output)
        self.totals["recalled"] += len(sizes) // 2 - 1
        length = sum(len(message["content"]) for message in request.messages)
        self.totals["longest"] = max(self.totals["longest"], length)
        async with context.spending(0, 0) as bill:
            await bill.settle(call)
        return call


async def size_range(game: str, options: Any, player: PlayerSettings) -> tuple[Sizes, Sizes]:
    """Short matches with terse replies, and long ones with wordy replies."""
    terse = {
        bot: await _measure(game, options, _FakeClient(player, _TERSE), bot, _SHORTER)
        for bot in find(game).typical_bots
    }
    ranked = sorted(terse, key=lambda bot: terse[bot].prompt)
    short, long = ranked[0], ranked[-1]
    return terse[short], await _measure(game, options, _FakeClient(player, _WORDY), long, _LONGER)


async def _measure(game: str, options: Any, client: _FakeClient, bot: str, factor: float) -> Sizes:
    model = model_player(client, client.settings)
    for number in range(_MATCHES):
        match = Match(game, f"rehearsal {number}", options)
        contexts = [MemoryContext() for _ in range(match.options.seats)]
        while match.outcome is None:
            for seat, decision in match.pending.items():
                view, chance = match.view(seat), Chance(f"{number}/{match.step}", str(seat))
                action = match.game.bots[bot](view, decision, chance)
                client.reply = action if decision.options else quoted(action)
                if not decision.forced:
                    await model.decide(view, decision, contexts[seat])
                contexts[seat].turn += 1
                match.submit(seat, action)
        client.totals["steps"] = max(client.totals["steps"], match.step)
    each, totals = factor / _MATCHES / match.options.seats, client.totals
    prompt, repeated, output = (totals[name] * each for name in ("prompt", "repeated", "output"))
    return Sizes(
        totals["calls"] * each,
        prompt,
        repeated,
        output,
        totals["recalled"] * each,
        totals["longest"],
        totals["steps"],
    )
