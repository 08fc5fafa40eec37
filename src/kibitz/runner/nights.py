"""Paces the nights of a table with people, who could tell from the clock who was awake."""

import asyncio
from collections.abc import Iterable, Sequence
from random import SystemRandom
from time import monotonic

from kibitz.core import Decision, Match
from kibitz.core.table import Lull
from kibitz.players.bots import BotPlayer, EnginePlayer
from kibitz.players.human import HumanPlayer
from kibitz.runner.seat_context import StoredContext

_STRETCH = 1.5
"""A waking lasts up to this many times a person's allowance, so that a late answer is no proof."""
_UNHEARD_MODEL_SECONDS = (2, 10)
_chance = SystemRandom()


class NightClock:
    def __init__(self, contexts: Sequence[StoredContext]) -> None:
        players = [context.host.players[context.player] for context in contexts]
        self._contexts = contexts
        self.people = {at: each for at, each in enumerate(players) if isinstance(each, HumanPlayer)}
        for person in self.people.values():
            person.has_company = len(self.people) > 1
        self._models = {
            at
            for at, each in enumerate(players)
            if not isinstance(each, BotPlayer | EnginePlayer | HumanPlayer)
        }
        earlier = [
            call.latency for context in contexts for call in context.calls if call.verdict == "ok"
        ]
        self._took = {False: earlier, True: list(earlier)}
        """The seconds that models have taken here, over choices and over speeches."""
        self._guessed: list[float] = []
        """The lengths of wakings that came before any model had been heard."""
        self._began, self._model_woke = monotonic(), False

    def answered(self, decisions: Iterable[Decision], seconds: float) -> None:
        asked = [each for each in decisions if not each.forced]
        by_models = [each for each in asked if each.seat in self._models]
        self._model_woke |= bool(by_models)
        if by_models and not any(each.seat in self.people for each in asked):
            self._took[by_models[0].options is None].append(seconds)

    async def catch_up(self, match: Match) -> None:
        """A night that was broken off takes all its time again, as how far it got is a secret."""
        for lull in match.passed:
            await self.wait(lull, match)

    async def wait(self, lull: Lull, match: Match) -> None:
        if not lull.dusk:
            length = self._length(lull.speech)
            await asyncio.sleep(max(0, self._began + length - monotonic()) + self._owed())
        else:  # In company, somebody who is away would otherwise hold up only their own waking.
            playing = [
                s for s, person in self.people.items() if s in lull.dusk and person.has_company
            ]
            await asyncio.gather(
                *(
                    self.people[seat].ready(match.view(seat), self._contexts[seat])
                    for seat in playing
                )
            )
        self._began, self._model_woke = monotonic(), False

    def _length(self, speech: bool) -> float:
        allowed = max(person.allowance(speech) for person in self.people.values())
        seconds = allowed * _chance.uniform(1, _STRETCH)
        if self._model_woke or not self._models:
            return seconds
        if took := self._took[speech] or self._took[not speech]:
            return max(seconds, _chance.choice(took))
        guess = _chance.uniform(*_UNHEARD_MODEL_SECONDS)
        self._guessed.append(max(seconds, guess, monotonic() - self._began))
        return self._guessed[-1]

    def _owed(self) -> float:
        """What the guesses turn out to have lacked, once, so that dawn comes no sooner for them."""
        took = self._took[False] + self._took[True]
        if not (took and self._guessed):
            return 0
        guessed, self._guessed = self._guessed, []
        return max(0, sum(_chance.choice(took) - each for each in guessed))
