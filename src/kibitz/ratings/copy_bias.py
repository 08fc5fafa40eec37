"""Whether a player trusts its own copies more than other players, as mixed tables show.

When one player holds every seat of a side, "writes like me" means "is on my side". A player that
goes by style then wins matches that it has not earned. At a mixed table the seats are drawn by
lot, so style says nothing about sides, and every other draw shows what chance alone would give.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from kibitz.ratings.likelihood import ELO, Floats

FALSE_ALARMS = 0.005
"""The share of a game's reports that may find each habit in players who do not have it."""
_SUSPICIOUS = 1.0
"""The standard errors from which a rating allows for a habit. A lower bar would stop more false
leads, and would cost players without the habit more certainty."""
_POINTS = 600.0
"""The rating points that a habit may be worth, for each standard error that one match shows.
Planted habits were worth from 100 to 500, apart from those that won every match."""
_DOUBTED = 0.6
"""An allowance of this share of a player's edge leaves the edge within its interval."""
_LEAST_ALLOWANCE = 50.0
_LEAST_MATCHES = 6
"""With fewer mixed tables, one odd match could pass for a habit."""
_SHARED, _SHARED_Z = 0.6, 2.0
"""Where one player has a habit, its opponent is blamed too only if it shows this share of it,
and by so many standard errors."""

Verdict = Literal["trusts", "distrusts", "unclear", "none"]


class Trust(NamedTuple):
    """What one player's mixed tables show."""

    verdict: Verdict
    allowance: float
    """How many rating points the habit may be worth to it, as a standard deviation."""
    z: float
    matches: int
    against_copies: int
    chances_with_copies: int
    against_others: int
    chances_with_others: int

    @property
    def clear(self) -> bool:
        return self.verdict in ("trusts", "distrusts")


class _Sums(NamedTuple):
    """Over the mixed tables of one player with one other. The arrays are added to in place."""

    mutual: Floats
    """How much more than chance the two spared their own copies, with its second and third
    moments. Distrust that a whole table shares is left out, since weak play earns that."""
    own: Floats
    """The same for this player's choices alone, which tells who has the habit."""
    at_once: Floats
    """The same for its first choices. Later ones may only answer the other player's."""
    counts: Floats
    """Matches; then the times against, and chances, for its copies and for the other player."""


class TrustEvidence:
    """Keeps only running sums, so memory does not grow with the run."""

    def __init__(self) -> None:
        self._sums: defaultdict[tuple[str, str], _Sums] = defaultdict(
            lambda: _Sums(np.zeros(3), np.zeros(3), np.zeros(3), np.zeros(5))
        )
        self._by_sides: defaultdict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros(2))
        """The seeking side's wins and losses, by who held it and who held the hiding side."""

    def add_by_sides(self, seeker: str, hider: str, score: float) -> None:
        self._by_sides[seeker, hider] += (score, 1 - score)

    def add_mixed(self, seated: Sequence[str], distrust: Iterable[Sequence[int]]) -> None:
        """`seated` has two players. `distrust` is as `kit.stances.distrust_in` gives it."""
        against, chances, at_once = np.zeros((3, len(seated), len(seated)))
        for seat, other, *counts in distrust:
            against[seat, other], chances[seat, other], at_once[seat, other] = counts
        # First take out how distrustful each seat is, and then how distrusted.
        spared, spared_at_once = _spared(against, chances), _spared(at_once, np.sign(chances))
        unusual = spared - chances * spared.sum(0) / np.maximum(chances.sum(0), 1)
        one, two = sorted(set(seated))
        first = np.array([player == one for player in seated], dtype=float)
        draws = np.vstack([first, _draws(len(seated), seated.count(one))])
        mutual = _moments(_within(unusual, draws) + _within(unusual, 1 - draws))
        for pair, held in (((one, two), draws), ((two, one), 1 - draws)):
            own = held[0]
            tallies = [
                own @ each @ seats for seats in (own, 1 - own) for each in (against, chances)
            ]
            alone = [_moments(_within(each, held)) for each in (spared, spared_at_once)]
            found = (mutual, *alone, np.array([1, *tallies]))
            for total, more in zip(self._sums[pair], found, strict=True):
                total += more

    def extend(self, more: "TrustEvidence") -> None:
        for pair, found in more._sums.items():
            for total, each in zip(self._sums[pair], found, strict=True):
                total += each
        for pair, record in more._by_sides.items():
            self._by_sides[pair] += record

    def verdicts(self) -> dict[str, Trust]:
        """The player that stands out most is judged first, as it may explain others' tables."""
        left: defaultdict[str, dict[str, _Sums]] = defaultdict(dict)
        for (player, opponent), sums in sorted(self._sums.items()):
            left[player][opponent] = sums
        everything = {player: _total(own.values()) for player, own in left.items()}
        totals, found = dict(everything), dict[str, Trust]()
        bar = NormalDist().inv_cdf(1 - FALSE_ALARMS / max(1, len(left)))
        while totals:
            player = max(totals, key=lambda name: round(_prominence(totals[name]), 9))
            unexplained = totals.pop(player)
            verdict, allowance = self._judge(player, unexplained, bar)
            matches, *counts = map(int, everything[player].counts)
            z = round(_z(unexplained.mutual), 2)
            # Rounded, so that the order of play changes no rating.
            found[player] = Trust(verdict, round(allowance, 3), z, matches, *counts)
            for opponent in left[player].keys() & totals.keys() if found[player].clear else ():
                own, theirs = (
                    min(math.copysign(1, z) * _z(each) for each in (sums.own, sums.at_once))
                    for sums in (self._sums[player, opponent], self._sums[opponent, player])
                )
                if theirs < max(_SHARED * own, _SHARED_Z):
                    del left[opponent][player]
                    totals[opponent] = _total(left[opponent].values())
        return dict(sorted(found.items()))

    def _judge(self, player: str, sums: _Sums, bar: float) -> tuple[Verdict, float]:
        """The verdict and the allowance.

        A habit can win a lead in fewer matches than it takes to prove the habit. So a mere sign of
        it also gets an allowance, but only as much as would put the player's edge in doubt.
        """
        z, own = _z(sums.mutual), _own(sums)
        points = _POINTS / math.sqrt(max(1, sums.counts[0]))
        if sums.counts[0] >= _LEAST_MATCHES and abs(z) > bar and own * math.copysign(1, z) > 1:
            # Far more than its edge would discard matches for a gain that nobody has seen.
            most = _LEAST_ALLOWANCE + 2 * abs(self._edge(player))
            return "trusts" if z > 0 else "distrusts", min(points * abs(z), most)
        if (in_results := self._sign_in_results()) is not None:
            z = (z + in_results) / math.sqrt(2)
        allowance = min(points * (z - _SUSPICIOUS), _DOUBTED * self._edge(player))
        return ("unclear", allowance) if allowance > 0 and own > 0 else ("none", 0.0)

    def _edge(self, player: str) -> float:
        """By how many points it does better than the others when it seeks another player."""
        own, others = np.zeros((2, 2))
        for (seeker, hider), record in self._by_sides.items():
            if seeker != hider:
                (own if seeker == player else others)[:] += record
        return ELO * (_log_odds(own) - _log_odds(others))

    def _sign_in_results(self) -> float | None:
        """In standard errors, how much better seekers do against the other player than themselves.

        Skill alone gives no such gap. It is None unless there are two players, who play themselves.
        """
        if len({player for pair in self._by_sides for player in pair}) != 2:
            return None
        if len(self._by_sides) < 4:
            return None
        gap = variance = 0.0
        for (seeker, hider), record in sorted(self._by_sides.items()):
            gap += _log_odds(record) * (-1 if seeker == hider else 1)
            variance += float(np.sum(1 / (record + 0.5)))
        return gap / math.sqrt(variance)


def _spared(against: Floats, chances: Floats) -> Floats:
    """How much less each seat sided against each other seat than it did against the average one."""
    return np.asarray(chances * (against.sum(1) / np.maximum(chances.sum(1), 1))[:, None] - against)


def _log_odds(record: Floats) -> float:
    """Half a win and half a loss are added, so that a sweep stays finite."""
    return math.log((record[0] + 0.5) / (record[1] + 0.5))


def _own(sums: _Sums) -> float:
    return (_z(sums.own) + _z(sums.at_once)) / 2


def _prominence(sums: _Sums) -> float:
    return abs(_z(sums.mutual) + _own(sums))


def _total(each: Iterable[_Sums]) -> _Sums:
    totals = [np.zeros(3), np.zeros(3), np.zeros(3), np.zeros(5)]
    for sums in each:
        totals = [total + more for total, more in zip(totals, sums, strict=True)]
    return _Sums(*totals)


@cache
def _draws(seats: int, held: int) -> Floats:
    """Every way for one player to hold so many seats, as rows of 1 and 0."""
    ways = combinations(range(seats), held)
    return np.array([[seat in way for seat in range(seats)] for way in ways], dtype=float)


def _within(amounts: Floats, draws: Floats) -> Floats:
    """For each draw, the sum of `amounts` between the seats that it holds."""
    return np.asarray(np.sum(draws @ amounts * draws, axis=1))


def _moments(values: Floats) -> Floats:
    """The first value's excess over the mean of the rest, and their second and third moments."""
    centred = values - values[1:].mean()
    return np.array([centred[0], np.mean(centred[1:] ** 2), np.mean(centred[1:] ** 3)])


def _z(moments: Floats) -> float:
    """In standard errors of a normal curve, with Wilson and Hilferty's correction for skew."""
    excess, variance, third = map(float, moments)
    if variance < 1e-9:
        return 0.0
    plain, skew = excess / math.sqrt(variance), third / variance**1.5
    if abs(skew) < 1e-6:
        return plain
    return float(6 / skew * (math.cbrt(1 + skew * plain / 2) - 1) + skew / 6)
