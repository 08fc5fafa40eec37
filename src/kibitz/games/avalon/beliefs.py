"""Estimates who is evil and who is Merlin, from what the players have done and said.

A "deal" here is one possible choice of the evil seats and of Merlin's seat. Each deal is weighted
by how well it explains the public events. The model of how each role behaves is loose, so no vote
can rule a deal out.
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
"""The assumed chance that an evil player on a quest plays Fail."""
# Each table below gives the chance that an evil player or Merlin makes some vote, proposal or
# statement, divided by the chance that a Servant makes it. The key is True if the act helps the
# good side.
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
"""Correct statements about who is evil suggest that the speaker is Merlin.

They are not taken that way if a blind guess would have been right with at least this probability.
"""
_FALSE_REPORT = 0.03
"""The chance that a good player misreports what the Lady of the Lake showed, or is misread."""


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
    """A player's claim to be Merlin."""

    speaker: int


@dataclass(frozen=True)
class _Confession:
    """A player's admission to being evil."""

    speaker: int


_Clue = _Vote | _Verdict | _Claim | _Confession | ev.QuestEnded


class _Weight(NamedTuple):
    """How well one possible set of evil seats explains the evidence."""

    evil: float
    """The weight of this set of evil seats, assuming that every good player is a plain Servant."""
    merlin: tuple[float, ...]
    """For each seat, the factor by which the weight changes if that seat is Merlin instead."""


class Beliefs:
    def __init__(self, view: View[AvalonState]) -> None:
        self._state, self._seat = view.state, view.seat
        options = view.state.options
        deeds = tuple(_deeds(options, view.events))
        # Repeated statements are dropped, because saying something twice adds no evidence.
        self._words = list(dict.fromkeys(_words(options, view.events)))
        self._by_deeds = _weighed(options.seats, options.evil_seats, deeds)
        self._weights = {
            evil: reduce(partial(_update, evil), self._words, weight)
            for evil, weight in self._by_deeds.items()
        }

    def own(self) -> dict[Seats, float]:
        """Returns the chance of each possible set of evil seats, given all that this seat knows."""
        state, seat = self._state, self._seat
        merlins = [seat] if state.roles[seat] == MERLIN else state.merlins_seen(seat)
        return self._chances(possible(state, seat), merlins or self._others())

    def cover(self) -> dict[Seats, float]:
        """Returns the chance of each set of evil seats, as a Servant in this seat would estimate
        it.

        It uses none of the seat's secrets, so acting on it cannot reveal the seat's role.
        """
        deals = publicly_possible(self._state)
        innocent = [evil for evil in deals if self._seat not in evil]
        return self._chances(innocent or deals, self._others())

    def merlin(self) -> dict[int, float]:
        """Returns each other seat's relative chance of being Merlin, not scaled to sum to 1."""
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
        """Measures how strongly the talk of `seat` suggests that it is Merlin.

        The result has one factor for each possible set of evil seats that excludes `seat`. A claim
        to be Merlin does not count by itself, since a Servant can make it. Nor does a wrong
        statement, since Merlin can be wrong on purpose. What counts is being right about players'
        sides where a guess would probably have been wrong.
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
                    # In a game without Merlin, a statement about a player's side counts only if the
                    # speaker examined that player with the Lady of the Lake. Otherwise a good
                    # player is only guessing, and an evil player may say anything.
                    may_know = options.merlin or by_the_lady
                    if may_know and target != speaker and target < options.seats:
                        yield _Verdict(speaker, target, side, by_the_lady)
                if heard(words).role == MERLIN:
                    yield _Claim(speaker)
                if confesses(words):
                    yield _Confession(speaker)


# The result is cached because all the bots evaluate the same list of votes and quests, and that
# list grows by one item at a time.
@lru_cache(maxsize=256)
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
