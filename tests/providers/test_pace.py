"""The pace of calls after refusals, against limiters on a simulated clock."""

import heapq
import math
import random
from collections import deque

import pytest

from kibitz.providers.pace import Pace


def bucket(rate, size):
    tokens, at = size, 0

    def wait(now):
        nonlocal tokens, at
        tokens, at = min(size, tokens + (now - at) * rate), now
        if tokens < 1:
            return (1 - tokens) / rate
        tokens -= 1
        return 0

    return wait


def sliding(rate, seconds):
    served = deque()

    def wait(now):
        while served and served[0] <= now - seconds:
            served.popleft()
        if len(served) >= rate * seconds:
            return served[0] + seconds - now
        served.append(now)
        return 0

    return wait


def fixed(rate, seconds):
    window, count = 0, 0

    def wait(now):
        nonlocal window, count
        window, count = now // seconds, count * (now // seconds == window) + 1
        return (window + 1) * seconds - now if count > rate * seconds else 0

    return wait


def simulate(limiter, tell, calls, callers=32, latency=0.05, trip=0.02):
    """The seconds that `calls` take, and the share of requests that were refused."""
    pace, now, waiting, flying, served, refused = Pace(), 0.0, callers, [], 0, 0
    while served < calls:
        due = now + pace.delay(now) if waiting else math.inf
        if flying and flying[0][0] <= due:
            now, _, wait = heapq.heappop(flying)
            waiting, served, refused = waiting + 1, served + (not wait), refused + bool(wait)
            if wait:
                pace.refused(now, tell(wait))
        else:
            now, waiting = due, waiting - 1
            pace.sent(now)
            wait = limiter(now)
            heapq.heappush(flying, (now + (trip if wait else latency), now, wait))
    return now, refused / (served + refused)


TELLING = {"exact": float, "whole seconds": math.ceil, "nothing": lambda _: None}
LIMITS = {
    "50 a minute, refilled": (bucket, 50 / 60, 50),
    "500 a minute, refilled": (bucket, 500 / 60, 500),
    "1 a second, no burst": (bucket, 1, 2),
    "20 a second, small burst": (bucket, 20, 5),
    "40 a second, refilled": (bucket, 40, 40),
    "10 in any minute": (sliding, 1 / 6, 60),
    "300 in any minute": (sliding, 5, 60),
    "30 in any second": (sliding, 30, 1),
    "15 each minute": (fixed, 0.25, 60),
    "20 each second": (fixed, 20, 1),
    "60 each five seconds": (fixed, 12, 5),
}


@pytest.mark.parametrize("telling", TELLING)
@pytest.mark.parametrize("limit", LIMITS)
def test_a_steady_limit_is_nearly_filled_and_seldom_hit(limit, telling):
    kind, rate, size = LIMITS[limit]
    seconds, refused = simulate(kind(rate, size), TELLING[telling], 2000, latency=5)
    assert 2000 / seconds > 0.8 * min(rate, 32 / 5) and refused < 0.25


@pytest.mark.parametrize("telling", TELLING)
@pytest.mark.parametrize("limit", LIMITS)
def test_instant_replies_get_half_of_the_limit_and_most_are_accepted(limit, telling):
    kind, rate, size = LIMITS[limit]
    seconds, refused = simulate(kind(rate, size), TELLING[telling], 2000)
    assert 2000 / seconds > 0.5 * rate and refused < 0.5


def test_one_refusal_is_soon_forgotten():
    script = iter([0] * 3 + [1])
    free, _ = simulate(lambda _: 0, float, 5000, latency=1)
    assert simulate(lambda _: next(script, 0), float, 5000, latency=1)[0] < 1.05 * free


def test_refusals_that_come_at_any_rate_do_not_stop_play():
    chance = random.Random(0)
    free, _ = simulate(lambda _: 0, float, 2000, latency=10)
    assert simulate(lambda _: chance.random() < 0.1, float, 2000, latency=10)[0] < 3 * free
