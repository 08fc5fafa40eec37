"""Decides whether and when to retry a failed call, and what to pause when retrying has failed."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    wait_exponential_jitter,
    wait_none,
)

from kibitz.core.errors import PlayerPaused, QuestionStuck
from kibitz.providers.faults import NO_ROOM, TEMPORARY, Fault, Kind
from kibitz.providers.gate import LONGEST_WAIT

T = TypeVar("T")
BACKOFF = wait_exponential_jitter(multiplier=0.5, max=20, jitter=0.25)
MIN_TRIES = 3
MAX_TRIES = 30
_PAID_TRIES = 5
"""A call is given up after this many possibly billed failures while other calls are succeeding."""


@dataclass
class Activity:
    """Tracks whether one model at one address is answering any calls."""

    answered_at: float | None = None
    streaming: int = 0
    failing: int = 0
    """How many calls are being tried again just now."""

    def silent_for(self, since: float) -> float:
        """Returns the seconds since the model last answered or since the time `since`, whichever is
        later.

        Returns 0 while a reply is streaming in.
        """
        return 0 if self.streaming else time.monotonic() - max(since, self.answered_at or 0)


@dataclass
class Retries:
    """Keeps the failures of one call, and decides whether and when to try the call again."""

    activity: Activity
    patience: float
    routed: bool
    """Whether a router picks the host. If so, a rejected request may succeed at another host."""
    faults: list[Fault] = field(default_factory=list)
    failed_before: bool = False
    """Whether this same question had already failed repeatedly before the run was resumed."""
    _began: float = 0
    _failed_at: float = 0
    _failures_amid_answers: int = 0
    _had_company: bool = False
    """Whether other calls were also failing when this call last failed."""

    async def of(self, attempt: Callable[[], Awaitable[T]], *, at_once: bool = False) -> T:
        """Calls `attempt` until it succeeds, or raises its last `Fault` when we give up.

        With `at_once`, there is no wait between the tries.
        """

        async def counted() -> T:
            try:
                return await attempt()
            except Fault as fault:
                self.add(fault)
                raise

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(Fault),
            wait=wait_none() if at_once else self.wait,
            stop=lambda _: not self.is_worth_another(),
            reraise=True,
        )
        try:
            answer: T = await retrying(counted)
        finally:
            self.activity.failing -= bool(self.faults)
        return answer

    def add(self, fault: Fault) -> None:
        now = time.monotonic()
        self.activity.failing += not self.faults
        if fault.in_doubt and self.faults and (self.activity.answered_at or 0) > self._failed_at:
            self._failures_amid_answers += 1
        self._began, self._failed_at = self._began or now, now
        self._had_company = self.activity.failing > 1
        self.faults.append(fault)

    def is_worth_another(self) -> bool:
        """Returns whether to try the call again.

        We give up if the error is permanent, if the model has stopped answering, or if this one
        call keeps failing.
        """
        last = self.faults[-1]
        kinds = [fault.kind for fault in self.faults]
        if last.kind not in TEMPORARY:
            by_router = last.upstream or (self.routed and last.kind is Kind.REJECTED)
            return by_router and kinds.count(last.kind) == 1
        # Rate-limit and overload errors do not count as tries, since the call is only waiting.
        if (last.wait or 0) > LONGEST_WAIT or sum(k not in NO_ROOM for k in kinds) >= MAX_TRIES:
            return False
        if self._failures_amid_answers >= _PAID_TRIES:
            return False
        if len(kinds) < MIN_TRIES:
            return True
        never_reached = self.activity.answered_at is None and set(kinds) == {Kind.UNREACHABLE}
        if never_reached or kinds.count(Kind.TIMEOUT) >= MIN_TRIES:
            return False
        return self.activity.silent_for(self._began) <= self.patience

    def pause_for(self, advice: str) -> PlayerPaused:
        """Returns the exception to raise once we have given up on the call.

        If the cause may lie in this one request, `QuestionStuck` stops only its match. Otherwise
        `PlayerPaused` stops all of the player's matches.
        """
        last, kinds = self.faults[-1], [fault.kind for fault in self.faults]
        if last.kind in (Kind.REJECTED, Kind.OVERFLOW):
            return QuestionStuck(advice, is_billed=False)
        # In an outage many calls fail together, and none is answered meanwhile.
        served_others = (self.activity.answered_at or 0) > self._began
        is_alone = not self._had_company and (served_others or self.failed_before)
        if last.in_doubt and (is_alone or self._failures_amid_answers >= MIN_TRIES):
            return QuestionStuck(advice)
        if sum(k not in NO_ROOM for k in kinds) >= MAX_TRIES or last.kind is Kind.TIMEOUT:
            return QuestionStuck(advice, is_billed=False)
        return PlayerPaused(advice)

    def wait(self, state: RetryCallState) -> float:
        """Returns the seconds to wait before the next try.

        This is at least what the provider asked for, and it grows while the model is answering no
        calls.
        """
        last, backoff = self.faults[-1], min(BACKOFF(state), self.patience / 4)
        paced = last.kind is Kind.LIMITED or last.wait is not None
        if paced and self.activity.silent_for(self._began) < backoff:
            return last.wait or 0
        return max(last.wait or 0, backoff)
