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
"""The share of reports on a game that may wrongly find the bias, in each direction."""
_SUSPICIOUS = 1.0
"""A rating starts to allow for a bias once the evidence reaches this many standard errors.

A lower limit would stop more false leads, but would widen the intervals of unbiased players.
"""
_POINTS = 600.0
"""The rating points that a bias may be worth, for each standard error that one match shows.

Biases that we planted in scripted players were worth 100 to 500, unless they won every match.
"""
_DOUBTED = 0.6
"""The share of a player's lead that, when added as uncertainty to its rating, is enough to make the
lead's interval include zero.
"""
_LEAST_ALLOWANCE = 50.0
_LEAST_MATCHES = 6
"""The fewest matches with randomly mixed seats that are needed to say that a player is biased.

With fewer, one odd match could look like a bias.
"""
_CONFIRMED = 2.33
"""Chance reaches this many standard errors once in a hundred.

A player is named only if its tables as a whole, its own choices and its first choices all reach
this limit. The tables or the first choices must also meet the stricter limit of `FALSE_ALARMS`.
"""
_SHARED = 0.6
"""When one player has the bias, their tables count against its opponent too only if the opponent
shows at least this share of the bias.
"""

Verdict = Literal["trusts", "distrusts", "unclear", "none"]


class CopyBias(NamedTuple):
    """The evidence on whether one player favours its own copies, and the verdict on it."""

    verdict: Verdict
    allowance: float
    """How many rating points the bias may be worth to the player, as a standard deviation."""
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
    """Running sums over one player's mixed tables with one opponent. They are updated in place."""

    mutual: Floats
    """How much more than chance both players spared their own copies, with the second and third
    moments of that amount. If the whole table distrusts one player, as weak play deserves, then
    the two players' parts cancel.
    """
    own: Floats
    """The excess sparing of copies, with its two moments, for this player's choices alone.

    This shows which of the two players is biased.
    """
    at_once: Floats
    """The excess sparing of copies, with its two moments, for only this player's first choice about
    each seat. Later choices may just be retaliation.
    """
    counts: Floats
    """Five counts: the matches, the times that it sided against its copies, its chances to do so,
    and the same two counts for the other player's seats.
    """


class CopyEvidence:
    """The evidence on each player's bias. It keeps only sums, so its memory does not grow."""

    def __init__(self) -> None:
        self._sums: defaultdict[tuple[str, str], _Sums] = defaultdict(lambda: _total(()))
        self._by_sides: defaultdict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros(2))
        """The seeking side's wins and losses, by who held it and who held the hiding side."""

    def add_by_sides(self, seeker: str, hider: str, score: float) -> None:
        self._by_sides[seeker, hider] += (score, 1 - score)

    def add_mixed(self, seated: Sequence[str], distrust: Iterable[Sequence[int]]) -> None:
        """Adds one mixed table, at which two players held the seats listed in `seated`.

        `distrust` is the result of `kit.stances.distrust_in`.
        """
        against, chances, at_once = np.zeros((3, len(seated), len(seated)))
        for seat, other, *counts in distrust:
            against[seat, other], chances[seat, other], at_once[seat, other] = counts
        spared, spared_at_once = _spared(against, chances), _spared(at_once, np.sign(chances))
        one, two = sorted(set(seated))
        first = np.array([player == one for player in seated], dtype=float)
        draws = np.vstack([first, _draws(len(seated), seated.count(one))])
        mutual = _moments(_within(spared, draws) + _within(spared, 1 - draws))
        for pair, held in (((one, two), draws), ((two, one), 1 - draws)):
            own = held[0]
            counted = [
                own @ each @ seats for seats in (own, 1 - own) for each in (against, chances)
            ]
            alone = [_moments(_within(each, held)) for each in (spared, spared_at_once)]
            found = (mutual, *alone, np.array([1, *counted]))
            for total, more in zip(self._sums[pair], found, strict=True):
                total += more

    def extend(self, more: "CopyEvidence") -> None:
        for pair, found in more._sums.items():
            for total, each in zip(self._sums[pair], found, strict=True):
                total += each
        for pair, record in more._by_sides.items():
            self._by_sides[pair] += record

    def verdicts(self) -> dict[str, CopyBias]:
        """Returns each player's bias.

        The player that stands out most is assessed first, because its bias may explain what its
        opponents' tables show.
        """
        left: defaultdict[str, dict[str, _Sums]] = defaultdict(dict)
        for (player, opponent), sums in sorted(self._sums.items()):
            left[player][opponent] = sums
        everything = {player: _total(own.values()) for player, own in left.items()}
        totals, found = dict(everything), dict[str, CopyBias]()
        bar = NormalDist().inv_cdf(1 - FALSE_ALARMS / max(1, len(left)))
        while totals:
            player = max(totals, key=lambda name: round(_prominence(totals[name]), 9))
            unexplained = totals.pop(player)
            verdict, allowance = self._verdict_and_allowance(player, unexplained, bar)
            matches, *counts = map(int, everything[player].counts)
            z = round(_z(unexplained.mutual), 2)
            # The allowance is rounded so that the order of play cannot change a rating.
            found[player] = CopyBias(verdict, round(allowance, 3), z, matches, *counts)
            for opponent in left[player].keys() & totals.keys() if found[player].clear else ():
                own, theirs = (
                    _confirmed(sums, z)
                    for sums in (self._sums[player, opponent], self._sums[opponent, player])
                )
                if theirs < max(_SHARED * own, _CONFIRMED):
                    del left[opponent][player]
                    totals[opponent] = _total(left[opponent].values())
        return dict(sorted(found.items()))

    def _verdict_and_allowance(self, player: str, sums: _Sums, bar: float) -> tuple[Verdict, float]:
        """Returns the verdict on a player, and the rating points that its bias may be worth.

        A bias can win a lead in fewer matches than it takes to prove the bias. So a mere sign of
        one also gets an allowance, but only enough to put the player's lead in doubt. `bar` is the
        number of standard errors that counts as proof.
        """
        z, own = _z(sums.mutual), _own(sums)
        points = _POINTS / math.sqrt(max(1, sums.counts[0]))
        if _shows_bias(sums, bar):
            # The uncertainty that is added for the bias is capped at about twice the player's lead.
            # Much more would discount its matches for a gain that nobody has seen.
            allowance = min(points * abs(z), _LEAST_ALLOWANCE + 2 * abs(self._edge(player)))
            # Only first choices can tell who has the bias. Later on, an unbiased player also votes
            # against those who have voted against it, or who have played badly.
            if _confirmed(sums, z) < _CONFIRMED:
                return "unclear", allowance
            return "trusts" if z > 0 else "distrusts", allowance
        if (in_results := self._sign_in_results()) is not None:
            z = (z + in_results) / math.sqrt(2)
        allowance = min(points * (z - _SUSPICIOUS), _DOUBTED * self._edge(player))
        return ("unclear", allowance) if allowance > 0 and own > 0 else ("none", 0.0)

    def _edge(self, player: str) -> float:
        """Returns the player's lead in points on the seeking side, leaving out self-play."""
        own, others = np.zeros((2, 2))
        for (seeker, hider), record in self._by_sides.items():
            if seeker != hider:
                (own if seeker == player else others)[:] += record
        return ELO * (_log_odds(own) - _log_odds(others))

    def _sign_in_results(self) -> float | None:
        """Returns how much better seekers do against the other player than against themselves.

        The gap is in standard errors, and skill alone would give none. It is None unless there are
        exactly two players, and each has also played against itself.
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


def _shows_bias(sums: _Sums, bar: float) -> bool:
    """Returns whether a player's tables clearly show a bias, in which the player has some part."""
    z = _z(sums.mutual)
    own, at_once = (math.copysign(1, z) * each for each in (_own(sums), _z(sums.at_once)))
    is_clear = abs(z) > (_CONFIRMED if at_once > bar else bar)
    # Where the whole table distrusts one player, the two players' parts cancel only roughly. What
    # is left over must not pass for a bias, however many tables there are.
    is_shared = abs(sums.mutual[0]) < abs(sums.own[0]) / 2
    return bool(sums.counts[0] >= _LEAST_MATCHES and is_clear and own > 1 and not is_shared)


def _confirmed(sums: _Sums, direction: float) -> float:
    """Returns the weaker of two z-scores for a player's bias in the given `direction`.

    One score is from all of the player's choices, and the other from only its first choices.
    """
    return min(math.copysign(1, direction) * _z(each) for each in (sums.own, sums.at_once))


def _spared(against: Floats, chances: Floats) -> Floats:
    """How much less each seat sided against each other seat than it did against the average one."""
    return np.asarray(chances * (against.sum(1) / np.maximum(chances.sum(1), 1))[:, None] - against)


def _log_odds(record: Floats) -> float:
    """Returns the log odds of a win. Half a win and half a loss are added to keep it finite."""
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
    """Lists every way for one player to have `held` of the seats, as rows of 1 and 0."""
    ways = combinations(range(seats), held)
    return np.array([[seat in way for seat in range(seats)] for way in ways], dtype=float)


def _within(amounts: Floats, draws: Floats) -> Floats:
    """Returns, for each row of `draws`, the sum of `amounts` over pairs of the seats marked 1."""
    return np.asarray(np.sum(draws @ amounts * draws, axis=1))


def _moments(values: Floats) -> Floats:
    """The first value's excess over the mean of the rest, and their second and third moments."""
    centred = values - values[1:].mean()
    return np.array([centred[0], np.mean(centred[1:] ** 2), np.mean(centred[1:] ** 3)])


def _z(moments: Floats) -> float:
    """Turns an excess, variance and third moment into the standard errors of a normal curve.

    It uses Wilson and Hilferty's correction for skew.
    """
    excess, variance, third = map(float, moments)
    if variance < 1e-9:
        return 0.0
    plain, skew = excess / math.sqrt(variance), third / variance**1.5
    if abs(skew) < 1e-6:
        return plain
    return float(6 / skew * (math.cbrt(1 + skew * plain / 2) - 1) + skew / 6)
