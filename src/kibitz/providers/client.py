"""Calls one model: waits its turn, retries what is temporary, and accounts for every request."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import ValidationError
from tenacity import AsyncRetrying, retry_if_exception_type

from kibitz.core.errors import PlayerPaused
from kibitz.core.players import Bill, Call, SeatContext, Usage
from kibitz.providers import prices
from kibitz.providers.advice import advice
from kibitz.providers.caps import OutputCap, Span
from kibitz.providers.faults import EXTRAS, Fault, Kind, classify
from kibitz.providers.gate import Gate
from kibitz.providers.hosts import PROVIDERS, Address
from kibitz.providers.limits import stated_limits
from kibitz.providers.retries import Activity, Retries
from kibitz.providers.settings import ModelSettings
from kibitz.providers.transport import Transport
from kibitz.providers.wires import wire_of
from kibitz.providers.wires.base import Completion, Ending, Json, Request, Terms, Wire

Judge = Callable[[Completion], Call]
_UNPROVEN = 4
"""How many times its worst case a call reserves, until one has shown that the price holds."""
_ENDINGS: dict[Kind, Ending] = {Kind.CUT_OFF: "cut_off", Kind.BLOCKED: "blocked"}
_MOST_CONTEXT = 2**20


@dataclass
class Endpoint:
    """One model at one address, which all of its players share."""

    gate: Gate
    activity: Activity = field(default_factory=Activity)
    context: int = 4_096
    """The window that Ollama is asked for. It only grows, as each change reloads the model."""
    limits: dict[str, str] = field(default_factory=dict)


@dataclass
class _Try:
    request: Request
    context: SeatContext
    draft: Call
    judge: Judge
    without: set[str] = field(default_factory=set)
    """Extras refused for this request alone."""


class _Adjusted(Exception):
    """Something that we chose for the request has changed, and it is to be made afresh."""


class Client:
    def __init__(
        self, settings: ModelSettings, address: Address, transport: Transport, endpoint: Endpoint
    ) -> None:
        self.settings, self.address, self.endpoint = settings, address, endpoint
        self.transport = transport
        self.cap = OutputCap(settings)
        self._without = set() if settings.extra_body.get("stream", True) else {"stream"}
        self._markup: float | None = None
        """How far calls have cost more than their worst case. None until one has been priced."""
        self._unproven = asyncio.Lock()
        """Until then, calls that the budget gives no margin go one at a time."""

    async def call(self, request: Request, context: SeatContext, draft: Call, judge: Judge) -> Call:
        """Send until a reply comes, and store each try. `judge` gives the reply its verdict."""
        settings, asked = self.settings, _Try(request, context, draft, judge)
        retries = Retries(
            self.endpoint.activity, settings.patience_seconds, settings.provider == "openrouter"
        )
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(Fault),
            wait=retries.wait,
            stop=lambda _: not retries.is_worth_another(),
            reraise=True,
        )

        async def attempt() -> Call:
            while True:
                try:
                    return await self._send(asked)
                except _Adjusted:
                    continue
                except Fault as fault:
                    retries.add(fault)
                    raise

        try:
            call: Call = await retrying(attempt)
        except Fault as fault:
            raise PlayerPaused(advice(fault, settings, self.address)) from None
        return call

    async def _send(self, asked: _Try) -> Call:
        gate = self.endpoint.gate
        async with gate.entry(), self._reserved(asked) as (bill, cap):
            terms, start = self._terms(asked, cap), time.monotonic()
            try:
                completion, fault = await self._complete(asked.request, terms), None
            except Fault as error:
                completion, fault = (
                    Completion("complete", "", usage=error.usage, cost=error.cost),
                    error,
                )
                fault.message = self.address.scrubbed(fault.message, shortest=4)[:500]
                gate.turned_away(fault, time.monotonic() - start)
            call, in_doubt = self._record(asked, terms, completion, fault)
            call = replace(call, latency=round(time.monotonic() - start, 3))
            await bill.settle(call, in_doubt=in_doubt)
        if fault and fault.kind not in _ENDINGS:
            raise _Adjusted if self._adjust(asked, terms, fault) else fault
        gate.answered()
        self.endpoint.activity.answered_at = time.monotonic()
        return call

    @asynccontextmanager
    async def _reserved(self, asked: _Try) -> AsyncIterator[tuple[Bill, int]]:
        """Room in the budget, and the output cap that it covers."""
        span, markup = self.cap.span(asked.context.calls, asked.draft.topic), self._markup or 1
        least, wanted = (markup * self._worst(asked.request.most_tokens, cap) for cap in span)
        margin = 1 if self._markup else _UNPROVEN
        async with (
            asked.context.spending(wanted * margin, least) as bill,
            AsyncExitStack() as stack,
        ):
            if bill.dollars < wanted * margin and not self._markup:
                await stack.enter_async_context(self._unproven)
            if (self._markup or 1) > markup:  # While it waited, calls turned out to be dearer.
                bill.cancel()
                raise _Adjusted
            yield bill, _affordable(span, least, wanted, bill.dollars)

    def _worst(self, prompt_tokens: int, cap: int) -> float:
        return prices.worst_case(self.settings, prompt_tokens, cap) or 0.0

    def _terms(self, asked: _Try, cap: int) -> Terms:
        likely = sum(len(message["content"].encode()) for message in asked.request.messages) // 3
        while self.endpoint.context < min(likely, asked.request.most_tokens) + cap:
            self.endpoint.context *= 2
        without = frozenset(self._without | asked.without)
        return Terms(cap, without, self.endpoint.context, self.settings.served_tier)

    def _request(self, request: Request, terms: Terms) -> tuple[Wire, Json]:
        wire = wire_of(self.settings, self.address, terms.without)
        body = {"model": self.settings.model_id, **wire.body(self.settings, request, terms)}
        return wire, body | {"stream": "stream" not in terms.without}

    async def _complete(self, request: Request, terms: Terms) -> Completion:
        (wire, body), endpoint, streaming = self._request(request, terms), self.endpoint, 0

        def accepted(headers: Mapping[str, str]) -> None:
            nonlocal streaming
            streaming = 1
            endpoint.activity.streaming += 1
            endpoint.limits = endpoint.limits or stated_limits(headers)

        try:
            raw = await self.transport.complete(wire, body, self.settings.silence_seconds, accepted)
        finally:
            endpoint.activity.streaming -= streaming
        return self._parsed(wire, raw)

    def _parsed(self, wire: Wire, raw: Any) -> Completion:
        if isinstance(raw, list):
            raise classify(200, raw, {})
        try:
            completion = wire.parse(raw)
        except ValidationError:
            raise Fault(Kind.PASSING, "the reply had an unknown shape", in_doubt=True) from None
        texts, scrubbed = ("text", "reasoning", "model", "host", "tier"), self.address.scrubbed
        clean: dict[str, Any] = {name: scrubbed(getattr(completion, name)) for name in texts}
        return replace(completion, **clean)

    def _record(
        self, asked: _Try, terms: Terms, completion: Completion, fault: Fault | None
    ) -> tuple[Call, bool]:
        """The call as it is to be stored, and whether its cost is in doubt."""
        if fault is None or fault.kind in _ENDINGS:
            ending = _ENDINGS[fault.kind] if fault else completion.ending
            call = asked.judge(replace(completion, ending=ending))
        else:
            verdict = "overflow" if fault.kind is Kind.OVERFLOW else "fault"
            call = Call(topic=asked.draft.topic, verdict=verdict, problem=fault.message)
        usage, cost = completion.usage, completion.cost
        tier = completion.tier or prices.asked_tier(self.settings)
        in_doubt = usage is None and cost is None and (fault is None or fault.in_doubt)
        worst = self._worst(asked.request.most_tokens, terms.cap)
        if cost is None and usage:
            cost = prices.cost_of(self.settings, usage, tier)
        elif cost is None and (fault or (not worst and prices.is_priced(self.settings))):
            cost = 0.0
        if cost and worst:
            # A router may pick a dearer host or tier, and a server may ignore the cap.
            listed = prices.worst_case(self.settings, asked.request.most_tokens, terms.cap, tier)
            ratio = max(cost, listed or 0) / worst
            self._markup = max(self._markup or 1, ratio * 1.25 if cost > worst else ratio)
        if usage and fault is None and completion.ending == "complete":
            self.cap.heard(usage.output)
        served: Json = {"model": completion.model, "host": completion.host or self.address.host}
        usage = usage or Usage()
        return replace(
            call, usage=usage, cost=cost, max_tokens=terms.cap, tier=tier, **served
        ), in_doubt

    def _adjust(self, asked: _Try, terms: Terms, fault: Fault) -> bool:
        """Give up whatever of our own choosing was refused. Returns whether there was anything."""
        if self.settings.provider == "ollama" and fault.kind is Kind.OVERFLOW:
            if "context" in asked.without or terms.context >= _MOST_CONTEXT:
                return False
            asked.without.add("context")  # The prompt had more tokens than is usual for its length.
            self.endpoint.context = max(self.endpoint.context, 2 * terms.context)
            return True
        if self.cap.lowered_by(fault, terms.cap):
            return True
        if fault.kind not in (Kind.REJECTED, Kind.FORBIDDEN):
            return False
        sent = self._request(asked.request, terms)
        for extra, words in EXTRAS.items():
            if extra == "responses" and self.address.url == PROVIDERS["openai"].url:
                continue
            fewer = replace(terms, without={*terms.without, extra})
            named = any(word in fault.message.lower() for word in words)
            if named and self._request(asked.request, fewer) != sent:
                (asked.without if extra == "replay" else self._without).add(extra)
                return True
        return False


def _affordable(span: Span, least: float, wanted: float, granted: float) -> int:
    """The highest cap that the dollars cover, given the worst case of each end of `span`."""
    if granted >= wanted or wanted <= least:
        return span.wanted
    return span.least + int((span.wanted - span.least) * max(0, granted - least) / (wanted - least))
