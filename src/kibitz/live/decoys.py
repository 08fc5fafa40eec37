"""Makes decoys: dummy calls by sleeping seats at night, so that timing does not show who is awake.

A decoy asks a real night question from another deal, and its reply is thrown away. A made-up
question would not do, since a model may think much longer over a real choice.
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
"""How many deals to search for a dummy question from the same point of the night.

If none is found, the same number of further deals are searched for any night question.
"""


class Decoy(NamedTuple):
    view: View[Any]
    decision: Decision


def decoy_for(match: Match, *, speech: bool) -> Decoy | None:
    """Finds a night question like the one that `match` is at, by having bots play other deals.

    A night is a series of wakings, one for each role that acts. This looks for the same waking of
    the same night, and failing that takes any waking of the nearest night. `speech` says whether to
    find a speech or a choice.
    """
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
    """Has bots play `match` to its end, and yields each real choice that is asked at night."""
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
    """Asks `player` a dummy night question, whose only purpose is to take time.

    The player is given no memory of the real match. The call is stored under the real `seat`.
    """
    # Turn off the `defence` setting and summaries, since each would make an extra call.
    if isinstance(player, ModelPlayer):
        has_notes = (player.memory or decoy.view.game.memory) == "summary"
        player = replace(player, memory="recent" if has_notes else player.memory, defence=False)
    context = _Apart(seat.host, seat.job, seat.game, seat.player, seat.seat, fresh_seed(), own=seat)
    await seat.host.questions.put(seat.job, seat.player, player.decide(*decoy, context))


@dataclass(kw_only=True)
class _Apart(StoredContext):
    """The context for asking a dummy night question, which comes from another deal.

    It starts with no conversation. Its calls are stored under the real seat, `own`, marked as dummy
    calls.
    """

    own: StoredContext
    places: list[int] = field(default_factory=list)
    """For each call of this context, its index in `own.calls`."""

    async def store(self, call: Call, hold: Hold | None = None, *, in_doubt: float = 0) -> None:
        self.calls.append(call)
        self.places.append(len(self.own.calls))
        follows = None if call.follows is None else self.places[call.follows]
        stored = replace(call, topic=f"{DECOY} {self.places[0]}", heard=0, follows=follows)
        await self.own.store(stored, hold, in_doubt=in_doubt)
