"""Lets bots play a few matches as if they were models, to count the calls and prompt tokens."""

import json
import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from statistics import fmean, geometric_mean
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

_MOST_MATCHES, _ENOUGH_CALLS = 8, 300
"""Each bot plays until it reaches either number, so that a long game is rehearsed only once."""
_NOTES = "Then " * 200
_USUAL_SPREAD = 0.2
_LEAST_DOUBT = 0.12
"""Even in a game where all the bots need the same number of calls, a model may need another."""
_MOST_DOUBT = 0.65
"""A game limits the length of its matches, so a wider range would only hold impossible ones."""


class Rehearsal(NamedTuple):
    """An average match. Its calls and tokens are those of one seat."""

    calls: float
    prompt: float
    """The tokens of all the seat's prompts, if its replies hold nothing but the answer."""
    repeated: float
    """The part of `prompt` that repeats the start of an earlier request, and can be cached."""
    recalled: float
    """How many of the seat's earlier replies its prompts hold in all."""
    longest: int = 0
    """The longest prompt, in bytes."""
    steps: float = 1
    calls_in_a_row: float = 1
    """How many of the whole table's calls have to wait for one another."""
    spread: float = 0
    """How much one match's length differs from another's, as the deviation of its logarithm."""
    doubt: float = 0
    """How far a model's average match may be from this one, on the same scale."""


def rehearse(game: str, options: Mapping[str, Any], player: PlayerSettings) -> Rehearsal:
    return _rehearse(game, json.dumps(options), player.memory, player.defence)


@lru_cache(maxsize=64)
def _rehearse(game: str, options: str, memory: str | None, defence: bool) -> Rehearsal:
    player = PlayerSettings.of("", {"model": "function/bot", "memory": memory, "defence": defence})
    by_bot = [_matches(game, json.loads(options), player, bot) for bot in find(game).typical_bots]

    def typical(name: str) -> float:
        return geometric_mean(max(fmean(m[name] for m in own), 1e-9) for own in by_bot)

    lengths = [[max(match["calls"], 1e-9) for match in own] for own in by_bot]
    means = [math.log(fmean(own)) for own in lengths]
    return Rehearsal(
        calls=typical("calls"),
        prompt=typical("prompt"),
        repeated=typical("repeated"),
        recalled=typical("recalled"),
        longest=round(max(match["longest"] for own in by_bot for match in own)),
        steps=typical("steps"),
        calls_in_a_row=typical("calls_in_a_row"),
        spread=max(map(_spread, lengths)),
        # The bots with the shortest and longest matches stand at the ends of a 90% range.
        doubt=min(math.hypot((max(means) - min(means)) / 3.3, _LEAST_DOUBT), _MOST_DOUBT),
    )


def _spread(lengths: Sequence[float]) -> float:
    """Of a log-normal as variable as `lengths`. Two imagined matches steady it if they are few."""
    squares = sum((each / fmean(lengths) - 1) ** 2 for each in lengths) + 2 * _USUAL_SPREAD**2
    return math.sqrt(math.log1p(squares / (len(lengths) + 1)))


@dataclass
class _MeasuringClient:
    """Gives the reply that it was handed, and counts the tokens of the request."""

    settings: PlayerSettings
    reply: str = ""
    totals: Counter[str] = field(default_factory=Counter)

    async def call(
        self,
        request: Request,
        context: SeatContext,
        topic: str,
        judge: Callable[[Completion], Call],
    ) -> Call:
        text = f"Answer: {self.reply}" if purpose_of(topic) == "move" else _NOTES
        call = judge(Completion("complete", text))
        sizes = [likely_tokens(message["content"]) for message in request.messages]
        repeated = sum(sizes[:-2]) if len(sizes) > 2 else sizes[0]
        recalled = len(sizes) // 2 - 1
        self.totals.update(calls=1, prompt=sum(sizes), repeated=repeated, recalled=recalled)
        length = sum(len(message["content"]) for message in request.messages)
        self.totals["longest"] = max(self.totals["longest"], length)
        async with context.spending(0, 0) as bill:
            await bill.settle(call)
        return call


def _matches(game: str, options: Any, player: PlayerSettings, bot: str) -> list[dict[str, float]]:
    found, calls = list[dict[str, float]](), 0
    while len(found) < _MOST_MATCHES and calls < _ENOUGH_CALLS:
        match, client = (
            Match(find(game), f"rehearsal {len(found)}", options),
            _MeasuringClient(player),
        )
        model, totals = model_player(client, player), client.totals
        contexts, in_a_row = [MemoryContext() for _ in range(match.options.seats)], 0
        while match.outcome is None:
            most = 0
            for seat, decision in match.pending.items():
                view, before = match.view(seat), totals["calls"]
                chance = Chance(f"{len(found)}/{match.step}", str(seat))
                action = match.game.bots[bot](view, decision, chance)
                client.reply = action if decision.options else quoted(action)
                if not decision.forced:
                    with suppress(StopIteration):
                        model.decide(view, decision, contexts[seat]).send(None)
                most = max(most, totals["calls"] - before)
                contexts[seat].turn += 1
                match.submit(seat, action)
            in_a_row += most
        calls += totals["calls"]
        seats = match.options.seats
        each = {name: totals[name] / seats for name in ("calls", "prompt", "repeated", "recalled")}
        whole = {"longest": totals["longest"], "steps": match.step, "calls_in_a_row": in_a_row}
        found.append(each | whole)
    return found
