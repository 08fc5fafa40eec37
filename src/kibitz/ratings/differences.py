"""Whether one player's rate differs from the others', where chances come in shared blocks."""

import math
from array import array
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kibitz.ratings.likelihood import Floats

_LEAST_BLOCKS = 3
_MOST_A_HABIT = 2
_PRIOR_HITS, _PRIOR_LIKENESS = 2, 0.1
"""As for a single rate's interval: how alike a block's chances are, until the data can tell."""


class ByBlock:
    """One player's hits and chances in each block, kept compactly."""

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
    """With two players, each against the other is one comparison."""
    return players if players > 2 else players - 1


def outliers(counts: Mapping[str, ByBlock], level: float) -> Iterator[Difference]:
    """The highest or lowest player, if it is clearly apart; then likewise among the rest.

    Setting it aside keeps one odd player from making every other look odd.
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
        # Both ends may be clear. The odd one is the further from the middle player.
        middle = float(np.median(list(rates.values())))
        odd = max(clear, key=lambda each: round(abs(rates[each.player] - middle), 9))
        yield odd
        del tables[odd.player]


def p_value(own: Floats, others: Sequence[Floats]) -> float:
    """The larger of two tests' values, since each fails where the other holds.

    Student's test on the blocks allows for shared deals and for one player's gain being another's
    loss, but trusts a rate of 0% or 100% too far. Fisher's exact test does not, and is given only
    as many chances as the blocks are worth.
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

    # About the common rate: about their own, blocks that went one way would look independent.
    common = hits.sum() / totals.sum()
    independent = float(totals.sum() * common * (1 - common))
    # Player by player too, since two of the others in one block may cancel each other out.
    spreads = (hits - common * chances, rows[:, 1] - common * rows[:, 2])
    seen = max(float(np.sum(spread**2)) for spread in spreads) / independent
    assumed = 1 + (np.sum(chances**2) / totals.sum() - 1) * _PRIOR_LIKENESS
    effect = max(1, (independent * seen + _PRIOR_HITS * assumed) / (independent + _PRIOR_HITS))
    worth = np.rint(np.maximum(totals / effect, present)).astype(int)
    high, low = np.argsort(-rates)
    # Hits are rounded towards each other, so that rounding cannot make a finding.
    most, least = (
        math.floor(rates[high] * worth[high] + 1e-9),
        math.ceil(rates[low] * worth[low] - 1e-9),
    )
    return max(student, _fisher(most, least, worth[high], worth[low]))


def _fisher(hits: int, other_hits: int, chances: int, other_chances: int) -> float:
    """Twice the chance of so many hits or more."""
    from scipy.special import betaln

    def log_ways(n: int, k: Floats) -> Floats:
        return np.asarray(-betaln(k + 1, n - k + 1))

    both = hits + other_hits
    possible = np.arange(max(0, both - other_chances), min(chances, both) + 1, dtype=float)
    logs = log_ways(chances, possible) + log_ways(other_chances, both - possible)
    odds = np.exp(logs - logs.max())
    tail = odds[possible >= hits].sum()
    return min(1.0, 2 * float(tail / odds.sum()))
