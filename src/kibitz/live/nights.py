"""Paces the night phases of games such as Werewolf, so that people cannot tell from the timing who
was awake.

A night is a series of wakings, one for each role that acts. Every waking makes the same number of
calls to each model or agent at the table. To reach that number, sleeping seats make dummy calls,
called decoys, whose replies are thrown away.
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
"""Each role's turn at night lasts a random time, up to this multiple of a person's time limit.

A long turn is then no proof that a person was awake and answered late.
"""
_chance = SystemRandom()


class NightClock:
    """Makes each waking (one role's turn at night) last a time that does not show who woke."""

    def __init__(self, company: Company) -> None:
        self._company = company
        self._least = 0.0
        """The minimum seconds for each role's turn this night, which is how long the slowest call
        took at the end of the day. Dummy calls by sleeping seats would not hide a real call without
        this minimum, since a model may answer a dummy question faster.
        """
        self._late = 0.0
        """The seconds by which slow people have delayed this night.

        Later roles' turns are shortened to make up for the delay.
        """
        self._begin_waking()

    def _begin_waking(self) -> None:
        self._began, self._covered, self._people_took = monotonic(), False, 0.0

    def answered(self, decision: Decision, seconds: float) -> None:
        """Notes how long a seat took to answer, if a person sits in that seat."""
        if decision.seat in self._company.people:
            self._people_took = max(self._people_took, seconds)

    async def decoys(self, match: Match) -> list[Awaitable[None]]:
        """Returns the dummy calls that sleeping seats make, to hide which seats are really awake.

        They run alongside the pending decisions, and are made only once in each role's turn.
        """
        company = self._company
        if not match.is_night or self._covered or not company.callers:
            return []
        self._covered, lull = True, _end_of_waking(match)
        if lull is None:
            return []
        # Search for a dummy question even if no seat needs one, since skipping the search would
        # show in the timing.
        decoy = await asyncio.to_thread(decoy_for, match, speech=lull.speech)
        if decoy is None:
            return []
        seats = list(self._sleepers(match, lull))
        for seat in seats:
            company.contexts[seat].step = match.step
        return [put(decoy, company.players[seat], company.contexts[seat]) for seat in seats]

    async def catch_up(self, match: Match) -> None:
        """After a restart at night, waits again through the roles' turns that are already over.

        Going straight on would show how far the night had got, which is a secret.
        """
        for lull in match.passed:
            await (self._dusk(lull, match) if lull.dusk else self._fill(lull, self._usual_call()))
        # The current role's replies may already be stored, and would then arrive at once. Lengthen
        # its turn by the time that a call usually takes.
        self._began += self._usual_call()

    async def wait(self, lull: Lull, match: Match) -> None:
        """Waits through one pause in the night: either its start, or the end of a role's turn."""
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
        """Sleeps until the current role's turn at night has lasted a randomly chosen time, which is
        at least `least` seconds.
        """
        allowed = self._allowance(lull.speech) * _chance.uniform(1, _STRETCH)
        if is_last:  # The night's last turn gets extra time, as no later one can absorb a delay.
            allowed += self._allowance(speech=False)
        on_time, length = (max(self._least, least, allowed - late) for late in (0, self._late))
        await asyncio.sleep(max(0, self._began + length - monotonic()))
        self._late = max(0, self._late + max(length, self._people_took) - on_time)
        self._begin_waking()

    async def _get_ready(self, match: Match, seat: int) -> None:
        """As night begins, has a person confirm that they are ready, or has a model write its
        summary of the match so far.

        If a seat did this only when its role woke, the extra time would reveal its role.
        """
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
        """Picks one earlier call of each model at random, and returns how many seconds the slowest
        of those calls took.
        """
        company, slowest = self._company, 0.0
        for group in company.alike(company.callers):
            took = [call.latency for seat in group for call in company.replies(seat)]
            slowest = max(slowest, _chance.choice(took or [0]))
        return slowest

    def _sleepers(self, match: Match, lull: Lull) -> Iterator[int]:
        """Picks the sleeping seats that will make dummy calls during this role's turn at night.

        Enough are picked to bring each model's real and dummy calls up to `lull.most`, so that the
        number of calls does not show who is awake.
        """
        awake = {seat for seat, decision in match.pending.items() if not decision.forced}
        for group in self._company.alike(match.passed[0].dusk):
            asleep = [seat for seat in group if seat not in awake]
            _chance.shuffle(asleep)
            yield from asleep[: max(0, lull.most - len(awake.intersection(group)))]


def slowest_of_the_day(company: Company, match: Match, seats: Iterable[int]) -> float:
    """Takes each seat's last call for a move before this night, and returns how many seconds the
    slowest of those calls took.

    After a restart, some calls from this night may already be stored. They are not counted.
    """
    dusk = max((at + 1 for at, told in enumerate(match.log) if told.audience is None), default=0)
    took = [0.0]
    for seat in seats:
        heard = sum(told.reaches(seat) for told in match.log[:dusk])
        moves = [c for c in company.replies(seat) if c.purpose == "move" and c.heard < heard]
        took += [call.latency for call in moves[-1:]]
    return max(took)


def _end_of_waking(match: Match) -> Lull | None:
    """Returns the pause (`Lull`) that will end the current role's turn at night.

    The pause says what kind of turn it was. The rules give it only when the turn ends, so a copy of
    the match is played that far.
    """
    ahead = match if match.lull else copy(match)
    while ahead.is_night and ahead.pending:
        seat, decision = next(iter(ahead.pending.items()))
        ahead.submit(seat, decision.options[0] if decision.options else "")
    return ahead.lull
