"""Defines the function that a rating fit maximises, and finds its peak and intervals."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kibitz.core import BadInput
from kibitz.ratings.likelihood import Design, Floats

_MOST_STEPS = 200


class NotFitted(BadInput):
    """Raised when a numerical search does not converge, so its last guess is never reported."""

    def __init__(self, sought: str) -> None:
        super().__init__(
            f"The ratings cannot be computed: the search for {sought} did not converge. If the "
            "matches state `pins` or `luck`, check those for absurd values. No match is lost."
        )


class Peak(NamedTuple):
    theta: Floats
    height: float
    precision: Floats
    covariance: Floats


@dataclass(frozen=True)
class Objective:
    """The log-likelihood plus a Gaussian prior. It is strictly concave, so it has one peak."""

    design: Design
    counts: Floats
    """How many times each of the design's results counts."""
    prior: Floats
    """The prior's precision matrix."""
    luck: Floats
    """The part of the likelihood's gradient that luck explains, which is taken out."""

    def height(self, theta: Floats) -> float:
        fit = self.design.value(theta, self.counts) if len(self.design.wins) else 0.0
        return fit - float(theta @ (self.prior @ theta / 2 + self.luck))

    def peak(self, start: Floats) -> Peak:
        theta, precision = start, self.prior
        if len(self.design.wins) and len(start):
            theta = self._climb(start)
            precision = self._precision(theta)
        covariance = np.asarray(np.linalg.inv(precision), float)
        return Peak(theta, self.height(theta), precision, covariance)

    def interval(
        self, contrast: Floats, peak: Peak, estimate: float, limit: float
    ) -> tuple[float, float]:
        """Returns the interval for `contrast @ theta` that reaches `limit` standard errors.

        `estimate` is the value that will be reported. It may come from a fit that weighed the
        matches differently, and so may not lie at `peak`. The limit is then widened by the
        estimate's distance from the peak, so that the estimate is always inside its interval.
        """
        middle, across = float(contrast @ peak.theta), peak.covariance @ contrast
        if (variance := float(contrast @ across)) < 1e-12:
            return middle, middle
        # A smaller difference than this would not noticeably move either end.
        if abs(estimate - middle) > 0.05 * math.sqrt(variance):
            start = peak.theta + across * (estimate - middle) / variance
            limit = math.hypot(limit, self._fall(start, contrast, peak)[1])
        return -self.end(-contrast, peak, limit), self.end(contrast, peak, limit)

    def end(self, contrast: Floats, peak: Peak, limit: float) -> float:
        """Returns the upper end of the interval for `contrast @ theta`.

        That is its largest value over all `theta` whose fit is within `limit` standard errors of
        the best fit, `peak`.
        """
        theta, across = peak.theta, peak.covariance @ contrast
        middle, variance = float(contrast @ theta), float(contrast @ across)
        if variance < 1e-12:
            return middle
        # The loss of fit, in standard errors, is nearly linear in the distance from the peak, so
        # the secant method is quick. That method can fail when a player has won every match, so we
        # also keep one distance that is known to be too short and one that is too long, and bisect
        # between them.
        short, long = 0.0, math.inf
        at, fall, distance = 0.0, 0.0, limit * math.sqrt(variance)
        for _ in range(_MOST_STEPS):
            theta, reached = self._fall(theta + across * (distance - at) / variance, contrast, peak)
            short, long = (distance, long) if reached < limit else (short, distance)
            slope = (reached - fall) / (distance - at)
            at, fall = distance, reached
            distance = at + (limit - fall) / slope if slope > 0 else math.inf
            bracketed = short <= distance <= min(long, 4 * at)
            if abs(limit - fall) < 0.01:
                return middle + (distance if bracketed else at)
            if not bracketed:
                distance = min((short + long) / 2, 4 * at)
            if distance == at:
                break
        raise NotFitted("the end of an interval")

    def _fall(self, start: Floats, contrast: Floats, peak: Peak) -> tuple[Floats, float]:
        """Finds the best fit in which `contrast @ theta` stays as it is at `start`.

        Returns that point, and how many standard errors it lies below the peak.
        """
        theta = self._climb(start, contrast, peak.covariance)
        return theta, math.sqrt(2 * max(peak.height - self.height(theta), 0.0))

    def _climb(
        self, theta: Floats, held: Floats | None = None, near: Floats | None = None
    ) -> Floats:
        """Climbs from `theta` by Newton's method, keeping `held @ theta` fixed if `held` is given.

        `near` is the covariance at a nearby point. To save time, it is used in place of the
        covariance at `theta` for as long as Newton's steps keep shrinking fast.
        """
        allowed = 0.1
        for _ in range(_MOST_STEPS):
            gradient = self.design.gradient(theta, self.counts) - self.prior @ theta - self.luck
            pulls = np.transpose([gradient] if held is None else [gradient, held])
            moves = np.linalg.solve(self._precision(theta), pulls) if near is None else near @ pulls
            step, across = moves[:, 0], moves[:, -1]
            if held is not None:
                step -= across * (held @ step) / (held @ across)
            if not math.isfinite(gain := float(step @ gradient)):
                break
            if near is not None and gain > allowed:
                near = None
                continue
            if gain > 0.1:  # Far from the peak, a whole step can overshoot.
                here = self.height(theta)
                while self.height(theta + step) < here:
                    step /= 2
            theta, allowed = theta + step, gain / 10
            if gain < (1e-10 if held is None else 1e-3):
                return theta
        raise NotFitted("the best fit")

    def _precision(self, theta: Floats) -> Floats:
        return self.design.information(theta, self.counts) + self.prior
