"""Computes means with 95% intervals, allowing for correlation among the values of one group.

A group might be the moves of one match.
"""

import math
from dataclasses import dataclass

from kibitz.ratings.proportions import ClusterSums, Gap, ShareRow, difference


@dataclass
class Mean(ClusterSums):
    """A mean whose interval is based on how much the data vary between clusters, such as matches.

    `Share` assumes that every amount is 0 or 1, so its interval is too wide for amounts that vary
    far less.
    """

    least: float = 0
    most: float = 1
    """The interval never goes outside these limits. With only one cluster, it spans them."""

    def interval(self) -> tuple[float, float]:
        """Returns Student's 95% interval, from how far the clusters lie from the mean."""
        from scipy.special import stdtrit

        mean, clusters = self.rate, self.clusters
        half = math.inf
        if clusters > 1:
            spread = max(0, self._spread) * clusters / (clusters - 1)
            half = float(stdtrit(clusters - 1, 0.975)) * math.sqrt(spread) / self.chances
        return min(mean, max(self.least, mean - half)), max(mean, min(self.most, mean + half))

    def row(self) -> ShareRow:
        low, high = self.interval()
        low, high = math.floor(low * 1e4) / 1e4, math.ceil(high * 1e4) / 1e4
        return {"hits": round(self.hits, 4), "chances": self.chances, "low": low, "high": high}

    def less(self, other: "Mean") -> Gap:
        return difference(self.rate, self.interval(), other.rate, other.interval())
