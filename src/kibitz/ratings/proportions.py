"""Computes rates, such as bluffs (hits) out of the chances to bluff, with 95% intervals.

The intervals allow for chances that come in related groups (clusters), such as the moves of one
match.
"""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

Z = 1.959964
"""A 95% interval reaches this many standard errors to each side of its estimate."""
PRIOR_HITS, PRIOR_LIKENESS = 2, 0.1
"""`PRIOR_LIKENESS` is the correlation that we assume between the outcomes in one cluster, such as
one match. The assumption has the weight of `PRIOR_HITS` hits, so more data soon outweigh it.
"""


class ShareRow(TypedDict):
    hits: float
    chances: float
    low: float
    high: float


class Gap(TypedDict):
    by: float
    low: float
    high: float


class Lead(Gap):
    over: str
    separated: bool


def lead(over: str, gap: Gap) -> Lead:
    return {"over": over, **gap, "separated": gap["low"] > 0}


@dataclass(kw_only=True)
class ClusterSums:
    """Adds up hits (successes) and chances (attempts) that come in clusters, such as matches.

    Only sums are kept, so memory does not grow.
    """

    hits: float = 0
    chances: float = 0
    clusters: int = 0
    _hits_squared: float = 0
    _products: float = 0
    _chances_squared: float = 0

    def add(self, hits: float, chances: float) -> None:
        """Add one whole cluster, such as a match or a block."""
        self.hits += hits
        self.chances += chances
        self.clusters += 1
        self._hits_squared += hits * hits
        self._products += hits * chances
        self._chances_squared += chances * chances

    @property
    def rate(self) -> float:
        return self.hits / self.chances

    @property
    def _spread(self) -> float:
        """The sum over clusters of (hits - expected hits) squared, expecting the overall rate."""
        rate = self.rate
        return self._hits_squared - 2 * rate * self._products + rate**2 * self._chances_squared


@dataclass
class Share(ClusterSums):
    likeness: float = PRIOR_LIKENESS
    """The assumed correlation between chances in one cluster. The data outweigh it as they grow."""
    undecided: int = 0
    """Chances in unfinished matches, which the interval allows to go either way."""

    @classmethod
    def of_trials(cls, trials: Sequence[tuple[Hashable, bool]], undecided: int) -> "Share":
        """Makes a share from pairs of a cluster's key and whether one attempt in it succeeded.

        Attempts in one cluster are assumed to be strongly correlated (0.5). `undecided` counts the
        attempts whose matches have not finished.
        """
        share, hits = cls(0.5, undecided=undecided), Counter(key for key, hit in trials if hit)
        for cluster, chances in Counter(key for key, _ in trials).items():
            share.add(hits[cluster], chances)
        return share

    def interval(self) -> tuple[float, float]:
        if not self.undecided:
            return self._wilson()
        worst, best = replace(self), replace(self)
        for _ in range(self.undecided):
            worst.add(0, 1)
            best.add(1, 1)
        low, high = self._wilson()
        return min(low, worst._wilson()[0]), max(high, best._wilson()[1])

    def _wilson(self) -> tuple[float, float]:
        """Returns Wilson's 95% interval for the rate.

        Chances in one cluster are related, so their number is first reduced to the equivalent
        number of independent chances.
        """
        from scipy.special import stdtrit

        z, rate, clusters = Z, self.rate, self.clusters
        size = self._chances_squared / self.chances
        # Start from the lowest equivalent number of independent chances, which applies when each
        # cluster is all hits or all misses.
        worth = self.chances / size
        if clusters > 1:
            spread = self._spread * clusters / (clusters - 1)
            seen = spread / (self.chances * rate * (1 - rate) or 1)
            evidence = max(0, min(self.hits, self.chances - self.hits) - PRIOR_HITS)
            assumed = 1 + (size - 1) * self.likeness
            effect = (evidence * seen + PRIOR_HITS * assumed) / (evidence + PRIOR_HITS)
            doubt = (z / float(stdtrit(clusters - 1, 0.975))) ** 2
            worth = max(worth, self.chances / max(1, effect) * doubt)
        centre = (rate + z * z / (2 * worth)) / (1 + z * z / worth)
        half = (
            z * math.sqrt(rate * (1 - rate) / worth + (z / (2 * worth)) ** 2) / (1 + z * z / worth)
        )
        return max(0.0, centre - half), min(1.0, centre + half)

    def row(self) -> ShareRow:
        low, high = (round(end, 4) for end in self.interval())
        return {"hits": round(self.hits, 4), "chances": self.chances, "low": low, "high": high}

    def less(self, other: "Share") -> Gap:
        return difference(self.rate, self.interval(), other.rate, other.interval())


def difference(
    first: float,
    around_first: tuple[float, float],
    second: float,
    around_second: tuple[float, float],
) -> Gap:
    """Returns the first estimate minus the second, with Newcombe's interval."""
    (low, high), (under, over), by = around_first, around_second, first - second
    below = math.hypot(first - low, over - second)
    above = math.hypot(high - first, second - under)
    return {"by": round(by, 4), "low": round(by - below, 4), "high": round(by + above, 4)}
