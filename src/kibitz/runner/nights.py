"""Paces the nights of a table with people, who could tell from the clock who was awake.

Every waking makes the same calls to each model at the table. Those that the rules did not ask for
are decoys, and their replies are thrown away. A remote agent can be sent no decoy: it would
remember a false question, and could answer a marked one at once. So its deadline is waited out.
"""

import asyncio
from collections.abc import Awaitable, Iterator
from copy import copy
from random import SystemRandom
from time import monotonic
from typing import Protocol, runtime_checkable

from kibitz.core import Decision, Match
from kibitz.core.players import REPLIES
from kibitz.core.table import Lull
from kibitz.kit.ballots import naming
from kibitz.players.voiced import VoicedPlayer
from kibitz.runner.company import Company, all_landed

DECOY = "decoy"
_STRETCH = 1.5
"""A waking lasts up to this many times a person's allowance, so that a late answer is no proof."""
_UNHEARD_SECONDS = (2, 10)
_TO_STORE = 1.0
"""Seconds after a deadline, in which the last answer is written to disk."""
_CHOOSE = (
    "While the others wait, weigh what you know of each player. Choose the one who matters most "
    "to your chances. Nobody is told, and it changes nothing in the game."
)
_SPEAK = (
    "While the others wait, weigh what you know of each player, and say what your plan is. "
    "Nobody hears it, and it changes nothing in the game."
)
_chance = SystemRandom()


@runtime_checkable
class _HasDeadline(Protocol):
    @property
    def deadline(self) -> float: ...


class NightClock:
    def __init__(self, company: Company) -> None:
        self._company = company
        players = company.players.items()
        self._deadlines = {at: p.deadline for at, p in players if isinstance(p, _HasDeadline)}
        self._voiced = {at for at, player in players if isinstance(player, VoicedPlayer)}
        known = {*company.people, *company.models, *company.bots, *self._deadlines}
        self._others = company.players.keys() - known
        """Those with neither a decoy nor a deadline, whose time can only be imitated."""
        self._took: dict[bool, list[float]] = {False: [], True: []}
        """The seconds that those have taken here, over choices and over speeches."""
        self._began, self._covered, self._other_woke = monotonic(), False, False

    def answered(self, decision: Decision, seconds: float) -> None:
        """`seconds` are the seat's own, whoever else shared the step."""
        if decision.seat in self._others and not decision.forced:
            self._other_woke = True
            self._took[decision.options is None].append(seconds)

    def decoys(self, match: Match) -> list[Awaitable[object]]:
        """The calls to make beside those that are pending, once in each waking."""
        if not match.is_night or self._covered or not self._company.models:
            return []
        self._covered, lull = True, _end_of_waking(match)
        if lull is None:
            return []
        return [self._decoy(match, seat, lull) for seat in self._sleepers(match, lull)]

    async def catch_up(self, match: Match) -> None:
        """A night that was broken off takes all its time again, as how far it got is a secret."""
        for lull in match.passed:
            await self._wait(lull, match, self._usual_call())
        self._began += self._usual_call()  # The waking in hand may have all its replies stored.

    async def wait(self, lull: Lull, match: Match) -> None:
        if not lull.dusk:
            await all_landed(self.decoys(match))
        await self._wait(lull, match, 0)

    async def _wait(self, lull: Lull, match: Match, least: float) -> None:
        if lull.dusk:
            await all_landed(self._get_ready(match, seat) for seat in lull.dusk)
        else:
            length = max(least, self._length(lull.speech), self._longest_deadline(match))
            await asyncio.sleep(max(0, self._began + length - monotonic()))
        self._began, self._covered, self._other_woke = monotonic(), False, False

    async def _get_ready(self, match: Match, seat: int) -> None:
        """Left until a seat woke, this would lengthen only the wakings that are its own."""
        company, context = self._company, self._company.contexts[seat]
        if (person := company.people.get(seat)) and person.has_company:
            await person.ready(match.view(seat), context)
        elif model := company.models.get(seat):
            context.step = match.step
            writing = model.update_notes(match.view(seat), context)
            await context.host.questions.put(context.player, writing)

    def _length(self, speech: bool) -> float:
        allowed = max(person.allowance(speech) for person in self._company.people.values())
        seconds = allowed * _chance.uniform(1, _STRETCH)
        # At night a voiced bot needs its model only for a speech.
        if self._other_woke or not (self._others if speech else self._others - self._voiced):
            return seconds
        took = self._took[speech] or self._took[not speech]
        return max(seconds, _chance.choice(took) if took else _chance.uniform(*_UNHEARD_SECONDS))

    def _longest_deadline(self, match: Match) -> float:
        agents = self._deadlines.keys() & match.passed[0].dusk if match.passed else self._deadlines
        return max((self._deadlines[seat] + _TO_STORE for seat in agents), default=0)

    def _usual_call(self) -> float:
        """The slowest of one earlier call to each model, drawn at random."""
        company, slowest = self._company, 0.0
        for group in company.alike(company.models):
            calls = [call for seat in group for call in company.contexts[seat].calls]
            took = [c.latency for c in calls if c.verdict in REPLIES and c.purpose != "check"]
            slowest = max(slowest, _chance.choice(took or [0]))
        return slowest

    def _sleepers(self, match: Match, lull: Lull) -> Iterator[int]:
        awake = {seat for seat, decision in match.pending.items() if not decision.forced}
        for group in self._company.alike(match.passed[0].dusk):
            asleep = [seat for seat in group if seat not in awake]
            _chance.shuffle(asleep)
            yield from asleep[: max(0, lull.most - len(awake.intersection(group)))]

    async def _decoy(self, match: Match, seat: int, lull: Lull) -> None:
        others = [other for other in range(match.options.seats) if other != seat]
        situation = match.game.situation(match.view(seat))
        decision = naming(seat, DECOY, f"{situation}\n{_CHOOSE}", others)
        if lull.speech:
            decision = Decision(seat, DECOY, f"{situation}\n{_SPEAK}", None)
        context = self._company.contexts[seat]
        asked = self._company.aside(f"{DECOY} {len(context.calls)}", match, decision)
        await context.host.questions.put(context.player, asked)


def _end_of_waking(match: Match) -> Lull | None:
    """The rules describe a waking only as it ends, so a copy of the match is played that far."""
    ahead = match if match.lull else copy(match)
    while ahead.is_night and ahead.pending:
        seat, decision = next(iter(ahead.pending.items()))
        ahead.submit(seat, decision.options[0] if decision.options else "")
    return ahead.lull
