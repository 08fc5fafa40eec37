"""Decoys: real night questions from other deals, whose replies are thrown away.

A made-up question would not do, since a model may think much longer over a real choice.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from kibitz.budget.ledger import Hold
from kibitz.core import Chance, Decision, Match, View
from kibitz.core.chance import fresh_seed
from kibitz.core.players import DECOY, Call, Player
from kibitz.players.model import ModelPlayer
from kibitz.runner.seat_context import StoredContext

_DEALS = 30


class Decoy(NamedTuple):
    view: View[Any]
    decision: Decision


def decoy_for(match: Match, *, speech: bool) -> Decoy | None:
    """What the same waking of the same night asks in a match among bots, or the nearest to it."""
    night = match.nights
    for any_waking in [False] * _DEALS + [True] * _DEALS:
        other = Match(match.game, fresh_seed(), match.options.model_dump(), paced=True)
        for decision in _night_questions(other):
            in_place = any_waking or len(other.passed) == len(match.passed)
            if other.nights >= night and in_place and (decision.options is None) == speech:
                return Decoy(other.view(decision.seat), decision)
        night = max(1, min(night, other.nights) - any_waking)
    return None


def _night_questions(match: Match) -> Iterator[Decision]:
    bot, chance = match.game.bots["baseline"], Chance(fresh_seed(), DECOY)
    while not match.outcome:
        if match.lull:
            match.go_on()
            continue
        pending = match.pending.values()
        if match.is_night:
            yield from (decision for decision in pending if not decision.forced)
        for decision in pending:
            match.submit(decision.seat, bot(match.view(decision.seat), decision, chance))


async def put(decoy: Decoy, player: Player, seat: StoredContext) -> None:
    """The player has nothing of its own seat's past, and its seat keeps only the bill."""
    if isinstance(player, ModelPlayer):  # Notes and digests would each take a further call.
        has_notes = (player.memory or decoy.view.game.memory) == "summary"
        player = replace(player, memory="recent" if has_notes else player.memory, defence=False)
    context = _Apart(seat.host, seat.job, seat.game, seat.player, seat.seat, fresh_seed(), own=seat)
    await seat.host.questions.put(seat.job, seat.player, player.decide(*decoy, context))


@dataclass(kw_only=True)
class _Apart(StoredContext):
    """A seat in another deal, whose calls are stored as decoys of its `own`."""

    own: StoredContext
    places: list[int] = field(default_factory=list)
    """Where each of its calls is among those of `own`."""

    async def store(self, call: Call, hold: Hold | None = None, *, in_doubt: float = 0) -> None:
        self.calls.append(call)
        self.places.append(len(self.own.calls))
        follows = None if call.follows is None else self.places[call.follows]
        stored = replace(call, topic=f"{DECOY} {self.places[0]}", heard=0, follows=follows)
        await self.own.store(stored, hold, in_doubt=in_doubt)
