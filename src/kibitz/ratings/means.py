"""The mean of amounts that come in clusters, with an interval from their own spread."""

import math
from dataclasses import dataclass

from kibitz.ratings.proportions import Gap, ShareRow, difference


@dataclass
class Mean:
    """For amounts that vary far less than hits and misses do, which `Share` cannot profit from."""

    least: float = 0
    most: float = 1
    """The interval stays within these, and is all of that range until there are two clusters."""
    total: float = 0
    count: int = 0
    clusters: int = 0
    _totals_squared: float = 0
    _products: float = 0
    _counts_squared: float = 0

    def add(self, total: float, count: int) -> None:
        """Add one whole cluster, such as a match."""
        self.total += total
        self.count += count
        self.clusters += 1
        self._totals_squared += total * total
        self._products += total * count
        self._counts_squared += count * count

    @property
    def mean(self) -> float:
        return self.total / self.count

    def interval(self) -> tuple[float, float]:
        """Student's 95% interval, on the clusters' departures from the mean."""
        from scipy.special import stdtrit

        mean, clusters = self.mean, self.clusters
        half = math.inf
        if clusters > 1:
            spread = self._totals_squared - 2 * mean * self._products
            spread = max(0, spread + mean**2 * self._counts_squared) * clusters / (clusters - 1)
            half = float(stdtrit(clusters - 1, 0.975)) * math.sqrt(spread) / self.count
        return min(mean, max(self.least, mean - half)), max(mean, min(self.most, mean + half))

    def row(self) -> ShareRow:
        low, high = self.interval()
        low, high = math.floor(low * 1e4) / 1e4, math.ceil(high * 1e4) / 1e4
        return {"hits": round(self.total, 4), "chances": self.count, "low": low, "high": high}

    def less(self, other: "Mean") -> Gap:
        return difference(self.mean, self.interval(), other.mean, other.interval())
