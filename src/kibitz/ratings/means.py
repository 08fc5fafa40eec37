"""The mean of amounts that come in clusters, with an interval from their own spread."""

import math
from dataclasses import dataclass

from kibitz.ratings.proportions import ClusterSums, Gap, ShareRow, difference


@dataclass
class Mean(ClusterSums):
    """For amounts that vary far less than hits and misses do, which `Share` cannot profit from."""

    least: float = 0
    most: float = 1
    """The interval stays within these, and is all of that range until there are two clusters."""

    def interval(self) -> tuple[float, float]:
        """Student's 95% interval, on the clusters' departures from the mean."""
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
