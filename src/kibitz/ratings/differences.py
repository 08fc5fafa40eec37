"""Tests whether one player's rate of a habit differs from the other players'.

The tests allow for matches that share a deal, and so are not independent.
"""

import math
from array import array
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kibitz.ratings.likelihood import Floats
from kibitz.ratings.proportions import PRIOR_HITS, PRIOR_LIKENESS

_LEAST_BLOCKS = 3
_MOST_A_HABIT = 2


class ByBlock:
    """Stores, for each block of matches on one deal, how often one player showed a habit (its hits)
    and how often it could have (its chances).
    """

    def __init__(self) -> None:
        self._numbers = array("I")

    def add(self, block: int, hits: int, chances: int) -> None:
        self._numbers.extend((block, hits, chances))

    def table(self) -> Floats:
        return np.array(self._numbers, dtype=float).reshape(-1, 3)


class Difference(NamedTuple):
    player: str
    others: list[str]
    p: float
    """The chance of so large a difference between equal players."""


def comparisons(players: int) -> int:
    """Returns how many tests compare each player with the rest. Two players need only one."""
    return players if players > 2 else players - 1


def outliers(counts: Mapping[str, ByBlock], level: float) -> Iterator[Difference]:
    """Yields the player with the highest or lowest rate, if it clearly differs from the rest.

    That player is then left out and the rest are tested again, so that one odd player cannot make
    every other look odd. `level` is the p-value below which a difference is clear.
    """
    tables = {player: own.table() for player, own in counts.items()}
    for _ in range(_MOST_A_HABIT):
        if len(tables) < 2:
            return
        rates = {player: own[:, 1].sum() / own[:, 2].sum() for player, own in tables.items()}
        tested = [player for player, own in tables.items() if len(own) >= _LEAST_BLOCKS]
        order = sorted(tested, key=lambda player: (-rates[player], player))
        found = []
        for player in dict.fromkeys(order[:1] + order[-1:]):
            others = [other for other in tables if other != player]
            p = p_value(tables[player], [tables[other] for other in others])
            found.append(Difference(player, others, p))
        clear = [each for each in found if each.p < level]
        if not clear:
            return
        # The highest and the lowest player may both differ clearly. Report the one that is further
        # from the median rate.
        middle = float(np.median(list(rates.values())))
        odd = max(clear, key=lambda each: round(abs(rates[each.player] - middle), 9))
        yield odd
        del tables[odd.player]


def p_value(own: Floats, others: Sequence[Floats]) -> float:
    """Returns the p-value for a difference between one player's rate and the others'.

    Each row of the arrays holds the number of a block (a set of matches on one deal), and the hits
    and chances in that block. The result is the larger p-value of two tests, since each covers the
    other's weakness. Student's test on the blocks allows for shared deals, and for one player's
    gain being another's loss, but it is overconfident at a rate of 0% or 100%. Fisher's exact test
    handles those rates, but assumes independent chances, so we scale the counts down to the
    equivalent number of independent chances.
    """
    from scipy.special import stdtr

    rows = np.concatenate([own, *others])
    _, blocks = np.unique(rows[:, 0], return_inverse=True)
    mine = np.arange(len(rows)) < len(own)
    hits, chances = (
        np.array([np.bincount(blocks, rows[:, column] * side) for side in (mine, ~mine)])
        for column in (1, 2)
    )
    totals, present = chances.sum(axis=1), (chances > 0).sum(axis=1)
    rates = hits.sum(axis=1) / totals
    if present.min() < _LEAST_BLOCKS or rates[0] == rates[1]:
        return 1.0
    residuals = (hits - rates[:, None] * chances) * np.sqrt(present / (present - 1))[:, None]
    error = math.sqrt(np.sum((residuals[0] / totals[0] - residuals[1] / totals[1]) ** 2))
    t = abs(rates[0] - rates[1]) / max(error, 1e-12)
    student = 2 * float(stdtr(present.min() - 1, -t))

    # The spread is measured around the rate of all players together. If each player's own rate were
    # used, a player whose blocks were all hits would show no spread, and its chances would wrongly
    # look independent.
    common = hits.sum() / totals.sum()
    independent = float(totals.sum() * common * (1 - common))
    # The spread is also measured for each player separately, since two of the other players in one
    # block may cancel each other out. The larger spread is used.
    spreads = (hits - common * chances, rows[:, 1] - common * rows[:, 2])
    seen = max(float(np.sum(spread**2)) for spread in spreads) / independent
    assumed = 1 + (np.sum(chances**2) / totals.sum() - 1) * PRIOR_LIKENESS
    effect = max(1, (independent * seen + PRIOR_HITS * assumed) / (independent + PRIOR_HITS))
    worth = np.rint(np.maximum(totals / effect, present)).astype(int)
    high, low = np.argsort(-rates)
    # The two counts of hits are rounded towards each other, so that rounding cannot make a
    # difference look clear.
    most, least = (
        math.floor(rates[high] * worth[high] + 1e-9),
        math.ceil(rates[low] * worth[low] - 1e-9),
    )
    return max(student, _fisher(most, least, worth[high], worth[low]))


def _fisher(hits: int, other_hits: int, chances: int, other_chances: int) -> float:
    """Returns Fisher's two-sided p-value, as twice the chance of at least `hits` hits."""
    from scipy.special import betaln

    def log_ways(n: int, k: Floats) -> Floats:
        return np.asarray(-betaln(k + 1, n - k + 1))

    both = hits + other_hits
    possible = np.arange(max(0, both - other_chances), min(chances, both) + 1, dtype=float)
    logs = log_ways(chances, possible) + log_ways(other_chances, both - possible)
    odds = np.exp(logs - logs.max())
    tail = odds[possible >= hits].sum()
    return min(1.0, 2 * float(tail / odds.sum()))
