"""Learns the rate that a provider allows from its refusals. The caller supplies the time."""

import math
from dataclasses import dataclass

_MEMORY_SECONDS = 120
_UNLIMITED = 2_000
"""Requests a second at which pacing is given up."""
_CLEAN_RUN = 20
_MOST_CUTS = 8
_LONGEST_GUESS = 10
"""Seconds to wait, where the provider does not say."""


@dataclass
class _Round:
    """From the end of one wait, through the next refusals, to the end of the wait for those."""

    began: float
    accepted: int = 0
    refusals: int = 0
    refused_at: float | None = None
    """The rate in force at its first refusal. Infinite if there was none."""


class Pace:
    """Each round of refusals cuts the rate to what got through. Then it creeps up again."""

    def __init__(self, most: float | None = None) -> None:
        """`most` is the user's own limit, in requests a second. It allows no burst."""
        self._most = most or math.inf
        self._rate = self._stated = math.inf
        """Requests a second: as last cut, and as the provider's headers imply."""
        self._round: _Round | None = None
        self._last: _Round | None = None
        self._next = self._held_until = -math.inf
        self._wait = 0.0
        self._best = 0.0
        """The most that has got through under pacing."""
        self._cuts = 0
        """Since the last long round."""

    def delay(self, now: float) -> float:
        return max(0.0, self._next - now, self._held_until - now)

    def hold(self, now: float, seconds: float) -> None:
        self._held_until = max(self._held_until, now + seconds)

    def sent(self, now: float) -> None:
        if self._round and self._round.refused_at:
            self._cut(now, self._round)
            self._round = None
        if not self._round or (self._last is None and now - self._round.began > _MEMORY_SECONDS):
            self._round = _Round(now)
        self._round.accepted += 1
        rate = self._current(now, self._round)
        # A timer that fires late must not lower the rate.
        self._next = max(max(self._next, now - 1 / rate) + 1 / rate, now + 1 / self._most)
        if _UNLIMITED < rate < math.inf:
            self._forget()

    def refused(self, now: float, sent_at: float, wait: float | None, stated: float | None) -> None:
        """`wait` and `stated`, in requests a second, are what the provider said, if it did."""
        if self._round and sent_at >= self._round.began:  # Or its round is over.
            self._round.accepted -= 1
            self._round.refusals += 1
            self._round.refused_at = self._round.refused_at or self._current(now, self._round)
            if wait is None:  # Longer, for as long as nothing gets through.
                shut = self._round.began - self._last.began if self._last else 0
                guess = shut / 4 if self._round.accepted < 1 else 0
                wait = min(max(guess, 2 / self._rate, 0.25), _LONGEST_GUESS)
            if self._last is None:  # The rest of a burst has to be heard before it is counted.
                wait = max(wait, min(3 * (now - sent_at), 2))
            self._wait, self._stated = wait, stated or math.inf
        self.hold(now, wait or 0)

    def _cut(self, now: float, ended: _Round) -> None:
        last = self._last
        if last and ended.accepted < 1:  # It only shows that the last wait was too short.
            ended = last
        else:
            self._cuts = 0 if ended.accepted >= _CLEAN_RUN else self._cuts + 1
            if last and last.refused_at != math.inf and last.accepted >= _CLEAN_RUN:
                self._best = max(self._best, last.accepted / (ended.began - last.began))
        before = ended.refused_at or math.inf
        measured = max(ended.accepted, 1) / max(now - ended.began, 1e-3)
        if math.isinf(before):
            self._rate = min(max(measured, 1 / 6), self._stated)
        else:
            # Time spent waiting lowers the measure, so a lone refusal makes only a small cut.
            least = before * (0.8 if self._cuts < 2 else 0.5) / ended.refusals
            self._rate = min(max(measured, least), before * 0.9, self._stated)
        self._last, self._next = ended, now
        if self._cuts >= _MOST_CUTS or self._rate < self._best / 2:
            self._forget()  # Refusals that no cut stops are not about our rate.

    def _forget(self) -> None:
        self._rate, self._last, self._best, self._cuts = math.inf, None, 0, 0

    def _current(self, now: float, present: _Round) -> float:
        if self._last is None:
            return math.inf
        accepted = max(0, present.accepted)
        if self._last.refused_at == self._stated == math.inf:  # One round may have been a blip.
            return float(self._rate * 2 ** (accepted / 8))
        # Slowly enough that few requests are refused, and little time goes on waiting.
        progress = min(accepted / _CLEAN_RUN, (now - present.began) / (6 * self._wait + 1e-9))
        return self._rate * (1 + 0.08 * progress + 0.004 * progress**3)
