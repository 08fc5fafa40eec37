"""How long to wait between the tries of one call, and when failures are an outage."""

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
"""A call that may be billed each time gets this many more tries while others are answered."""


@dataclass
class Activity:
    """Whether one model at one address is answering any of its calls."""

    answered_at: float | None = None
    streaming: int = 0
    failing: int = 0
    """How many calls are being tried again just now."""

    def silent_for(self, since: float) -> float:
        return 0 if self.streaming else time.monotonic() - max(since, self.answered_at or 0)


@dataclass
class Retries:
    """The failures of one call."""

    activity: Activity
    patience: float
    routed: bool
    """Whether a router picks the host, so that even a rejection may not happen twice."""
    faults: list[Fault] = field(default_factory=list)
    failed_before: bool = False
    """Whether an earlier process gave up on this same question."""
    _began: float = 0
    _failed_at: float = 0
    _failures_amid_answers: int = 0
    _had_company: bool = False
    """Whether other calls were failing too, at this call's latest failure."""

    async def of(self, attempt: Callable[[], Awaitable[T]], *, at_once: bool = False) -> T:
        """Try until it succeeds. Raises the last `Fault` once that is not worth another try."""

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
        """We give up when the model has stopped answering, or when this call keeps failing."""
        last = self.faults[-1]
        kinds = [fault.kind for fault in self.faults]
        if last.kind not in TEMPORARY:
            by_router = last.upstream or (self.routed and last.kind is Kind.REJECTED)
            return by_router and kinds.count(last.kind) == 1
        # Refusals for lack of room do not count as tries, since the call is only waiting its turn.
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
        """After the last try: a fault that may lie in this one request stops only its match."""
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
        """Wait as long as the provider asks, and back off further if it is answering no calls."""
        last, backoff = self.faults[-1], min(BACKOFF(state), self.patience / 4)
        paced = last.kind is Kind.LIMITED or last.wait is not None
        if paced and self.activity.silent_for(self._began) < backoff:
            return last.wait or 0
        return max(last.wait or 0, backoff)
