"""Paces the nights of a table with people, who could tell from the clock who was awake.

Every waking makes the same calls to each model or agent at the table. Those that the rules did not
ask for are decoys.
"""

import asyncio
from collections.abc import Awaitable, Iterable, Iterator
from copy import copy
from random import SystemRandom
from time import monotonic

from kibitz.core import Decision, Match
from kibitz.core.table import Lull
from kibitz.live.company import Company
from kibitz.live.decoys import decoy_for, put
from kibitz.runner.match_loop import gather_all

_STRETCH = 1.5
"""A waking lasts up to this many times a person's allowance, so that a late answer is no proof."""
_chance = SystemRandom()


class NightClock:
    def __init__(self, company: Company) -> None:
        self._company = company
        self._least = 0.0
        """Seconds for each of this night's wakings. Talk among bots is soon weighed, so a decoy
        could be quicker than a real choice; a waking therefore lasts as long as the day's calls.
        """
        self._late = 0.0
        """How far people have put this night behind. Its later wakings make that up."""
        self._begin_waking()

    def _begin_waking(self) -> None:
        self._began, self._covered, self._people_took = monotonic(), False, 0.0

    def answered(self, decision: Decision, seconds: float) -> None:
        if decision.seat in self._company.people:
            self._people_took = max(self._people_took, seconds)

    async def decoys(self, match: Match) -> list[Awaitable[None]]:
        """The calls to make beside those that are pending, once in each waking."""
        company = self._company
        if not match.is_night or self._covered or not company.callers:
            return []
        self._covered, lull = True, _end_of_waking(match)
        if lull is None:
            return []
        # Found even if nobody needs it, since that takes time too.
        decoy = await asyncio.to_thread(decoy_for, match, speech=lull.speech)
        if decoy is None:
            return []
        seats = list(self._sleepers(match, lull))
        for seat in seats:
            company.contexts[seat].step = match.step
        return [put(decoy, company.players[seat], company.contexts[seat]) for seat in seats]

    async def catch_up(self, match: Match) -> None:
        """A night that was broken off takes all its time again, as how far it got is a secret."""
        for lull in match.passed:
            await (self._dusk(lull, match) if lull.dusk else self._fill(lull, self._usual_call()))
        self._began += self._usual_call()  # The waking in hand may have all its replies stored.

    async def wait(self, lull: Lull, match: Match) -> None:
        if lull.dusk:
            await self._dusk(lull, match)
            return
        await gather_all(await self.decoys(match))
        after = copy(match)
        after.go_on()
        await self._fill(lull, is_last=bool(after.outcome) or not after.is_night)

    async def _dusk(self, lull: Lull, match: Match) -> None:
        self._least, self._late = slowest_of_the_day(self._company, match, lull.dusk), 0
        await gather_all(self._get_ready(match, seat) for seat in lull.dusk)
        self._begin_waking()

    async def _fill(self, lull: Lull, least: float = 0, *, is_last: bool = False) -> None:
        allowed = self._allowance(lull.speech) * _chance.uniform(1, _STRETCH)
        if is_last:  # No later waking could make up for it.
            allowed += self._allowance(speech=False)
        planned, length = (max(self._least, least, allowed - late) for late in (0, self._late))
        await asyncio.sleep(max(0, self._began + length - monotonic()))
        self._late = max(0, self._late + max(length, self._people_took) - planned)
        self._begin_waking()

    async def _get_ready(self, match: Match, seat: int) -> None:
        """Left until a seat woke, this would lengthen only the wakings that are its own."""
        company, context = self._company, self._company.contexts[seat]
        if (person := company.people.get(seat)) and person.has_company:
            await person.ready(match.view(seat), context)
        elif model := company.models.get(seat):
            context.step = match.step
            await context.host.questions.put(
                context.job, context.player, model.prepare(match.view(seat), context)
            )

    def _allowance(self, speech: bool) -> float:
        return max(person.allowance(speech) for person in self._company.people.values())

    def _usual_call(self) -> float:
        """The slowest of one earlier call to each model, drawn at random."""
        company, slowest = self._company, 0.0
        for group in company.alike(company.callers):
            took = [call.latency for seat in group for call in company.replies(seat)]
            slowest = max(slowest, _chance.choice(took or [0]))
        return slowest

    def _sleepers(self, match: Match, lull: Lull) -> Iterator[int]:
        awake = {seat for seat, decision in match.pending.items() if not decision.forced}
        for group in self._company.alike(match.passed[0].dusk):
            asleep = [seat for seat in group if seat not in awake]
            _chance.shuffle(asleep)
            yield from asleep[: max(0, lull.most - len(awake.intersection(group)))]


def slowest_of_the_day(company: Company, match: Match, seats: Iterable[int]) -> float:
    """Of each seat's last move before this night, which may be resuming with calls of its own."""
    dusk = max((at + 1 for at, told in enumerate(match.log) if told.audience is None), default=0)
    took = [0.0]
    for seat in seats:
        heard = sum(told.reaches(seat) for told in match.log[:dusk])
        moves = [c for c in company.replies(seat) if c.purpose == "move" and c.heard < heard]
        took += [call.latency for call in moves[-1:]]
    return max(took)


def _end_of_waking(match: Match) -> Lull | None:
    """The rules describe a waking only as it ends, so a copy of the match is played that far."""
    ahead = match if match.lull else copy(match)
    while ahead.is_night and ahead.pending:
        seat, decision = next(iter(ahead.pending.items()))
        ahead.submit(seat, decision.options[0] if decision.options else "")
    return ahead.lull
