"""Tests whether a player trusts its copies (the other seats that it fills) more than others.

When one player holds every seat of a side, "writes like me" means "is on my side". A player that
goes by style then wins matches that it has not earned. The test uses mixed tables, which are
matches whose seats are shared at random between two players, so that style says nothing about
sides. It compares the actual seating with all the seatings that could have been drawn.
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
"""At most this share of a game's reports may wrongly say that a player trusts its own copies. The
same share may wrongly say that a player distrusts them.
"""
_SUSPICIOUS = 1.0
"""A rating starts to allow for a bias once the evidence reaches this many standard errors.

A lower limit would stop more false leads, but would widen the intervals of unbiased players.
"""
_POINTS = 600.0
"""Converts the strength of a bias to rating points. A bias that shows as one standard error in a
single match may be worth this many points.

Biases that we planted in scripted players were worth 100 to 500, unless they won every match.
"""
_DOUBTED = 0.6
"""Adding this fraction of a player's lead to its rating's standard deviation is enough to make the
lead's interval include zero.
"""
_LEAST_ALLOWANCE = 50.0
_LEAST_MATCHES = 6
"""The fewest matches with randomly mixed seats that are needed to say that a player is biased.

With fewer, one odd match could look like a bias.
"""
_CONFIRMED = 2.33
"""A z-score exceeds this limit by chance once in a hundred times.

A player is called biased only if three z-scores reach the limit: for both players' choices
together, for its own choices, and for only its first choice about each seat. The first or the third
must also meet the stricter limit that `FALSE_ALARMS` sets.
"""
_SHARED = 0.6
"""Once a player is found to be biased, its matches with an opponent remain evidence against that
opponent only if the opponent's z-score is at least this fraction of the biased player's.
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
    """Holds running sums over one player's mixed tables with one opponent, updated in place.

    A mixed table is a match whose seats are shared at random between the two players. A player's
    copies are its other seats, and to spare a seat is to not side against it, as in a vote.
    """

    mutual: Floats
    """How much more often than chance the two players spared their own copies, with the variance
    and third moment of that excess. If every seat distrusts one player because it plays badly, the
    two players' contributions cancel out.
    """
    own: Floats
    """The same three figures as in `mutual`, from this player's choices alone.

    This shows which of the two players is biased.
    """
    at_once: Floats
    """The same three figures as in `mutual`, from only this player's first choice about each seat.
    Later choices may just be retaliation.
    """
    counts: Floats
    """Five counts: the matches; the times that the player sided against its copies; its chances to
    do so; the times that it sided against the opponent's seats; and its chances to do that.
    """


class CopyEvidence:
    """Gathers evidence on whether each player favours its copies (the other seats that it fills).

    Only sums are kept, so memory does not grow with the number of matches.
    """

    def __init__(self) -> None:
        self._sums: defaultdict[tuple[str, str], _Sums] = defaultdict(lambda: _total(()))
        self._by_sides: defaultdict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros(2))
        """The wins and losses of the seeking side (such as the village), keyed by the player on
        that side and the player on the hiding side (such as the wolves).
        """

    def add_by_sides(self, seeker: str, hider: str, score: float) -> None:
        self._by_sides[seeker, hider] += (score, 1 - score)

    def add_mixed(self, seated: Sequence[str], distrust: Iterable[Sequence[int]]) -> None:
        """Adds one match whose seats were shared at random between two players.

        `seated` names the player in each seat. `distrust` says how often each seat sided against
        each other seat, in the rows that `kit.stances.distrust_in` returns.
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
        """Returns, for each player, the verdict on whether it favours the other seats that it
        fills.

        The player with the strongest evidence is assessed first, because its bias may explain what
        looks like a bias in its opponents.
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

        A bias towards its own copies can give a player a lead before there are enough matches to
        prove the bias. So weak evidence also gets some points, but only enough to put the player's
        lead in doubt. `bar` is the number of standard errors that counts as proof.
        """
        z, own = _z(sums.mutual), _own(sums)
        points = _POINTS / math.sqrt(max(1, sums.counts[0]))
        if _shows_bias(sums, bar):
            # The uncertainty that is added for the bias is capped at about twice the player's lead.
            # A higher cap would discount the player's matches for a gain that its results do not
            # show.
            allowance = min(points * abs(z), _LEAST_ALLOWANCE + 2 * abs(self._edge(player)))
            # Only a player's first choice about each seat can tell who has the bias. Later on, an
            # unbiased player also votes against seats that voted against it or played badly.
            if _confirmed(sums, z) < _CONFIRMED:
                return "unclear", allowance
            return "trusts" if z > 0 else "distrusts", allowance
        if (in_results := self._sign_in_results()) is not None:
            z = (z + in_results) / math.sqrt(2)
        allowance = min(points * (z - _SUSPICIOUS), _DOUBTED * self._edge(player))
        return ("unclear", allowance) if allowance > 0 and own > 0 else ("none", 0.0)

    def _edge(self, player: str) -> float:
        """Returns how many rating points better than the others this player does on the seeking
        side.

        The seeking side is the one that must find the hidden seats. Matches in which one player
        held both sides are left out.
        """
        own, others = np.zeros((2, 2))
        for (seeker, hider), record in self._by_sides.items():
            if seeker != hider:
                (own if seeker == player else others)[:] += record
        return ELO * (_log_odds(own) - _log_odds(others))

    def _sign_in_results(self) -> float | None:
        """Returns how much better the seeking side (such as the village) does when the two sides
        are held by different players than when one player holds both.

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
    """Returns whether a player's matches clearly show a bias for or against its own copies.

    The player's own choices must contribute to the bias, and not only its opponents' choices.
    """
    z = _z(sums.mutual)
    own, at_once = (math.copysign(1, z) * each for each in (_own(sums), _z(sums.at_once)))
    is_clear = abs(z) > (_CONFIRMED if at_once > bar else bar)
    # If every seat distrusts one of the two players, that player seems to distrust its copies and
    # the other seems to trust its copies. The two effects cancel only roughly, and what is left
    # over must not count as a bias, however many matches there are.
    is_shared = abs(sums.mutual[0]) < abs(sums.own[0]) / 2
    return bool(sums.counts[0] >= _LEAST_MATCHES and is_clear and own > 1 and not is_shared)


def _confirmed(sums: _Sums, direction: float) -> float:
    """Returns the weaker of two z-scores for a player's bias in the given `direction`.

    One score is from all of the player's choices, and the other from only its first choice about
    each seat.
    """
    return min(math.copysign(1, direction) * _z(each) for each in (sums.own, sums.at_once))


def _spared(against: Floats, chances: Floats) -> Floats:
    """Returns a matrix of how much each seat spared each other seat.

    Entry [a, b] is how many fewer times seat a sided against seat b than a's average rate against
    all seats would predict.
    """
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
    """Returns how far the first value is above the mean of the other values, followed by the
    variance and the third central moment of those other values.
    """
    centred = values - values[1:].mean()
    return np.array([centred[0], np.mean(centred[1:] ** 2), np.mean(centred[1:] ** 3)])


def _z(moments: Floats) -> float:
    """Turns an excess over the mean, a variance and a third moment into a z-score.

    It uses Wilson and Hilferty's correction for skew.
    """
    excess, variance, third = map(float, moments)
    if variance < 1e-9:
        return 0.0
    plain, skew = excess / math.sqrt(variance), third / variance**1.5
    if abs(skew) < 1e-6:
        return plain
    return float(6 / skew * (math.cbrt(1 + skew * plain / 2) - 1) + skew / 6)
