"""Spaces out the calls to one model. The caller passes in the current time.

After a rate-limit error (HTTP 429), calls wait for as long as the provider asks. They then go on a
little faster than the rate that the provider accepted over the last minute, and speed up by 2% with
each call.
"""

from collections import deque

_MINUTE = 60
"""Providers state their limits by the minute."""
_FIRST_SHARE = 0.9
"""After a rate-limit error, the gap between calls is this fraction of the recent average gap.

The fraction is below 1 because the forced wait made that average longer.
"""
_SHRINK = 0.98
_LONGEST_GAP = 6
_SHORTEST_WAIT = 0.25


class Pace:
    def __init__(self, rpm: float | None = None) -> None:
        """`rpm` is the user's limit in requests a minute. Calls are spaced evenly to keep to it."""
        self._least_gap = _MINUTE / rpm if rpm else 0
        self._gap = self._next = self._held_until = 0.0
        self._accepted: deque[float] = deque()

    def delay(self, now: float) -> float:
        return max(0.0, self._next - now, self._held_until - now)

    def hold(self, now: float, seconds: float) -> None:
        self._held_until = max(self._held_until, now + seconds)

    def sent(self, now: float) -> None:
        self._accepted.append(now)
        while self._accepted[0] < now - _MINUTE:
            self._accepted.popleft()
        self._gap *= _SHRINK
        self._next = now + max(self._gap, self._least_gap)

    def refused(self, now: float, wait: float | None) -> None:
        """Slows down after a rate-limit error.

        `wait` is the seconds that the provider asked for.
        """
        self.hold(now, max(2 * self._gap, _SHORTEST_WAIT) if wait is None else wait)
        if self._accepted:
            self._accepted.pop()
        seconds = min(self._held_until - (self._accepted[0] if self._accepted else now), _MINUTE)
        self._gap = min(_FIRST_SHARE * seconds / max(len(self._accepted), 1), _LONGEST_GAP)
