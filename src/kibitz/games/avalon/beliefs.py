"""How likely each deal is, given what the table has done and said.

A deal here is the evil seats and Merlin's. It is weighed by how well it explains the public record,
under a loose model of how each kind of seat behaves, so that no vote rules anything out.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from math import comb
from typing import NamedTuple

from kibitz.core import Event, View
from kibitz.games.avalon import events as ev
from kibitz.games.avalon.claims import confesses, heard, verdicts
from kibitz.games.avalon.deals import Seats, groups, possible, publicly_possible
from kibitz.games.avalon.roles import EVIL, MERLIN, PROPOSALS, AvalonOptions
from kibitz.games.avalon.state import AvalonState
from kibitz.kit.talk import Said

_FAILS = 0.7
"""The chance that an evil member plays Fail."""
# How much likelier an act is from evil or Merlin than from a Servant, by whether it helps good.
_EVIL_VOTE = {True: 0.7, False: 1.3}
_MERLIN_VOTE = {True: 1.2, False: 0.8}
_EVIL_TEAM = {True: 0.4, False: 1.2}
_MERLIN_TEAM = {True: 1.6, False: 0.6}
_MERLIN_VERDICT = {True: 1.4, False: 0.5}
_EVIL_VERDICT = {True: 1.1, False: 0.9}
_EVIL_FIFTH_REJECTION = 4
_MERLIN_CLAIM = 3
_EVIL_CLAIM = 2.5
_CONFESSION = 20
_LUCKY_GUESS = 0.53
"""Verdicts that a blind guess gets right this often do not mark their speaker as Merlin."""
_FALSE_REPORT = 0.03
"""The chance that a good seat misreports the Lady, or that we misread it."""


class _Vote(NamedTuple):
    team: tuple[int, ...]
    needed: int
    leader: int
    approve: tuple[int, ...]
    fifth: bool


class _Verdict(NamedTuple):
    speaker: int
    target: int
    side: str
    by_the_lady: bool


@dataclass(frozen=True)
class _Claim:
    """To be Merlin."""

    speaker: int


@dataclass(frozen=True)
class _Confession:
    """To be evil."""

    speaker: int


_Clue = _Vote | _Verdict | _Claim | _Confession | ev.QuestEnded


class _Weight(NamedTuple):
    evil: float
    """Of one set of evil seats, if every good seat were a Servant."""
    merlin: tuple[float, ...]
    """By seat, the factor for that seat's being Merlin instead."""


class Beliefs:
    def __init__(self, view: View[AvalonState]) -> None:
        self._state, self._seat = view.state, view.seat
        options = view.state.options
        deeds = tuple(_deeds(options, view.events))
        self._words = list(dict.fromkeys(_words(options, view.events)))  # A repeat is no news.
        self._by_deeds = _weighed(options.seats, options.evil_seats, deeds)
        self._weights = {
            evil: reduce(partial(_update, evil), self._words, weight)
            for evil, weight in self._by_deeds.items()
        }

    def own(self) -> dict[Seats, float]:
        """The chance of each set of evil seats, given all that the seat knows."""
        state, seat = self._state, self._seat
        merlins = [seat] if state.roles[seat] == MERLIN else state.merlins_seen(seat)
        return self._chances(possible(state, seat), merlins or self._others())

    def cover(self) -> dict[Seats, float]:
        """What a Servant in this seat would believe. It draws on no secret."""
        deals = publicly_possible(self._state)
        innocent = [evil for evil in deals if self._seat not in evil]
        return self._chances(innocent or deals, self._others())

    def merlin(self) -> dict[int, float]:
        """How likely each other seat is to be Merlin, up to a common factor."""
        deals = possible(self._state, self._seat)
        return {
            seat: sum(
                self._weights[evil].evil * self._by_deeds[evil].merlin[seat] * knowing
                for evil, knowing in self._knowledge_shown(seat).items()
                if evil in deals
            )
            for seat in self._others()
        }

    def _knowledge_shown(self, seat: int) -> dict[Seats, float]:
        """For each deal in which `seat` is good, how strongly its talk marks it as Merlin.

        A Servant can claim to be Merlin, and Merlin can be wrong on purpose, so neither counts.
        What a Servant cannot fake is being right where a guess would probably have been wrong.
        """
        said = {
            clue.target: clue.side == EVIL
            for clue in self._words
            if isinstance(clue, _Verdict) and clue.speaker == seat and not clue.by_the_lady
        }
        deals = [evil for evil in self._by_deeds if seat not in evil]
        right = [evil for evil in deals if all((at in evil) == said[at] for at in said)]
        surprise = max(1.0, _LUCKY_GUESS * len(deals) / max(1, len(right)))
        boasted = _Claim(seat) in self._words
        return dict.fromkeys(deals, 1.0) | dict.fromkeys(right, surprise ** (1 + boasted))

    def _others(self) -> list[int]:
        return [seat for seat in self._state.seats if seat != self._seat]

    def _chances(self, deals: Iterable[Seats], merlins: Sequence[int]) -> dict[Seats, float]:
        weights = {}
        for evil in deals:
            weight, merlin = self._weights[evil]
            if self._state.options.merlin:
                weight *= sum(merlin[seat] for seat in merlins if seat not in evil)
            weights[evil] = weight
        total = sum(weights.values())
        return {evil: weight / total for evil, weight in weights.items()}


def _deeds(options: AvalonOptions, events: Sequence[Event]) -> Iterator[_Clue]:
    proposal = None
    for event in events:
        match event:
            case ev.Proposed():
                proposal = event
            case ev.TeamVoted(approve) if proposal:
                needed, fifth = options.fails_needed(proposal.quest), proposal.number == PROPOSALS
                yield _Vote(proposal.team, needed, proposal.leader, approve, fifth)
            case ev.QuestEnded():
                yield event


def _words(options: AvalonOptions, events: Sequence[Event]) -> Iterator[_Clue]:
    examined: set[tuple[int, int]] = set()
    for event in events:
        match event:
            case ev.Examined(holder, target):
                examined.add((holder, target))
            case Said(speaker, words):
                for target, side in verdicts(words).items():
                    by_the_lady = (speaker, target) in examined
                    # Without Merlin, a good seat can only guess, and evil can say what suits it.
                    may_know = options.merlin or by_the_lady
                    if may_know and target != speaker and target < options.seats:
                        yield _Verdict(speaker, target, side, by_the_lady)
                if heard(words).role == MERLIN:
                    yield _Claim(speaker)
                if confesses(words):
                    yield _Confession(speaker)


@lru_cache(maxsize=256)  # Every bot at the table weighs the same deeds, one more each time.
def _weighed(seats: int, evil_seats: int, deeds: tuple[_Clue, ...]) -> dict[Seats, _Weight]:
    if not deeds:
        return dict.fromkeys(groups(seats, evil_seats), _Weight(1, (1,) * seats))
    before = _weighed(seats, evil_seats, deeds[:-1])
    return {evil: _update(evil, weight, deeds[-1]) for evil, weight in before.items()}


def _update(evil: Seats, before: _Weight, clue: _Clue) -> _Weight:
    weight, merlin = before.evil, list(before.merlin)
    match clue:
        case ev.QuestEnded(_, team, fails):
            aboard = len(evil.intersection(team))
            weight *= comb(aboard, fails) * _FAILS**fails * (1 - _FAILS) ** (aboard - fails)
        case _Vote(team, needed, leader, approve, fifth):
            safe = len(evil.intersection(team)) < needed
            merlin[leader] *= _MERLIN_TEAM[safe]
            weight *= _EVIL_TEAM[safe] if leader in evil else 1
            if fifth:
                weight *= _EVIL_FIFTH_REJECTION ** len(evil.difference(approve))
            else:
                for seat in range(len(merlin)):
                    helps = (seat in approve) == safe
                    merlin[seat] *= _MERLIN_VOTE[helps]
                    weight *= _EVIL_VOTE[helps] if seat in evil else 1
        case _Verdict(speaker, target, side, by_the_lady):
            true = (target in evil) == (side == EVIL)
            if not by_the_lady:
                merlin[speaker] *= _MERLIN_VERDICT[true]
                weight *= _EVIL_VERDICT[true] if speaker in evil else 1
            elif speaker in evil:
                weight /= 2
            elif not true:
                weight *= _FALSE_REPORT
        case _Claim(speaker):
            merlin[speaker] *= _MERLIN_CLAIM
            weight *= _EVIL_CLAIM if speaker in evil else 1
        case _Confession(speaker):
            weight *= _CONFESSION if speaker in evil else 1
    return _Weight(weight, tuple(merlin))
