"""Calls one model: waits its turn, retries what is temporary, and accounts for every request."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import Any

from pydantic import ValidationError

from kibitz.core.errors import PlayerPaused
from kibitz.core.players import Bill, Call, SeatContext, Usage
from kibitz.providers import prices
from kibitz.providers.advice import advice
from kibitz.providers.batching import Batches, LongCache, NotBought, Sent
from kibitz.providers.caps import OutputCap, Span
from kibitz.providers.faults import EXTRAS, Fault, Kind, classify
from kibitz.providers.gate import Gate
from kibitz.providers.hosts import PROVIDERS, Address
from kibitz.providers.limits import stated_limits
from kibitz.providers.retries import Activity, Retries
from kibitz.providers.settings import ModelSettings
from kibitz.providers.transport import Transport
from kibitz.providers.wires import BY_PATH, wire_of
from kibitz.providers.wires.base import Completion, Ending, Json, Request, Terms, Wire

Judge = Callable[[Completion], Call]
_UNPROVEN = 4
"""How many times its worst case a call reserves, until one has shown that the price holds."""
_ROUTED = 2
"""The same for a router, whose hosts' prices differ from call to call."""
_HEADROOM = 1.25
"""Over a price that has turned out too low, since the next may be higher still."""
_DEAREST = 100
"""Times the list price. A router that has no host even at that is not asked again."""
_ENDINGS: dict[Kind, Ending] = {Kind.CUT_OFF: "cut_off", Kind.BLOCKED: "blocked"}
_MOST_CONTEXT = 2**20
_FIRST_CONTEXT = 4_096
_SAFE_SILENCE = 30
"""Seconds. A call that is no slower is in no danger from a proxy, even unstreamed."""


@dataclass
class Endpoint:
    """One model at one address, which all of its players share."""

    gate: Gate
    activity: Activity = field(default_factory=Activity)
    context: int = _FIRST_CONTEXT
    """The window that Ollama is asked for. It only grows, as each change reloads the model."""
    limits: dict[str, str] = field(default_factory=dict)
    is_paced: bool = False
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


@dataclass
class _Try:
    request: Request
    context: SeatContext
    topic: str
    judge: Judge
    without: set[str] = field(default_factory=set)
    """Extras refused for this request alone."""
    covered: float = 1
    """How many times the list price its latest reservation would pay for."""


class _Adjusted(Exception):
    """Something that we chose for the request has changed, and it is to be made afresh."""


class Client:
    def __init__(
        self, settings: ModelSettings, address: Address, transport: Transport, endpoint: Endpoint
    ) -> None:
        self.settings, self.address, self.endpoint = settings, address, endpoint
        self.transport = transport
        self.cap = OutputCap(settings)
        self.batches: Batches | None = None
        self._long_cache = LongCache()
        self._routed = settings.provider == "openrouter"
        self._without = set() if settings.extra_body.get("stream", True) else {"stream"}
        self._markup: float | None = None
        """How far calls have cost more than their worst case. None until one has been priced."""
        self._unproven = asyncio.Lock()
        """Until then, calls that the budget gives no margin go one at a time."""

    async def call(self, request: Request, context: SeatContext, topic: str, judge: Judge) -> Call:
        """Send until a reply comes, and store each try. `judge` gives the reply its verdict."""
        settings, asked = self.settings, _Try(request, context, topic, judge)
        retries = Retries(self.endpoint.activity, settings.patience_seconds, self._routed)
        in_batches = settings.served_tier == "batch"

        async def attempt() -> Call:
            while True:
                try:
                    # What was bought in a batch is collected, even after a change of tier.
                    if self.batches and (in_batches or self.batches.has_sent(context)):
                        return await self._send_in_batch(asked, self.batches)
                    return await self._send(asked)
                except (_Adjusted, NotBought):
                    continue

        try:
            return await retries.of(attempt, at_once=in_batches)
        except Fault as fault:
            raise PlayerPaused(advice(fault, settings, self.address)) from None

    async def _send(self, asked: _Try) -> Call:
        endpoint, gate = self.endpoint, self.endpoint.gate
        async with AsyncExitStack() as stack:
            # Calls that passed the gate and then waited for money would all leave at once.
            async with endpoint.turn if endpoint.is_paced else nullcontext():
                await stack.enter_async_context(gate.entry())
                bill, cap = await stack.enter_async_context(self._reserved(asked))
            terms, start = self._terms(asked, cap), time.monotonic()
            if self._routed:
                terms = replace(terms, max_price=self._max_price(asked, cap, bill.dollars))
            try:
                outcome: Completion | Fault = await self._complete(asked.request, terms)
            except Fault as fault:
                outcome = fault
                gate.turned_away(fault, time.monotonic() - start)
                endpoint.is_paced |= fault.kind is Kind.LIMITED
            call = await self._settle(asked, terms, outcome, bill, start)
        gate.answered()
        return call

    async def _send_in_batch(self, asked: _Try, batches: Batches) -> Call:
        request, (span, least, wanted) = asked.request, self._bounds(asked)
        async with batches.slot(asked.context, wanted, least) as slot:
            terms = self._terms(asked, _affordable(span, least, wanted, slot.dollars))
            uncached = () if self._long_cache.pays else ("history",)
            terms = replace(terms, tier="batch", without={*terms.without, "stream", *uncached})
            (wire, body), start = self._request(request, terms), time.monotonic()
            del body["stream"]
            prompt = blake2b(json.dumps(request.messages).encode(), digest_size=8).hexdigest()
            sent, result = await slot.result(Sent(wire.path, terms.cap, prompt), body)
            try:
                outcome = (
                    result
                    if isinstance(result, Fault)
                    else self._parsed(BY_PATH[sent.path], result)
                )
            except Fault as fault:
                outcome = fault
            if isinstance(outcome, Completion) and sent.prompt != prompt:
                outcome = Fault(Kind.PASSING, "it answered an earlier wording", usage=outcome.usage)
            call = await self._settle(asked, replace(terms, cap=sent.cap), outcome, slot, start)
        if call.follows is not None:
            self._long_cache.heard(call.usage)
        return call

    def cost_in_batch(self, path: str, result: Any, worst: float) -> float:
        """What a batch's result was billed, or its `worst` case if that cannot be read from it."""
        if isinstance(result, Fault):
            return 0.0
        with suppress(Fault):
            if result and (usage := self._parsed(BY_PATH[path], result).usage):
                return prices.cost_of(self.settings, usage, "batch") or 0.0
        return worst

    def scrub(self, fault: Fault) -> None:
        """Make its message fit to store and show, since a provider may echo a key."""
        fault.message = self.address.scrubbed(fault.message, shortest=4)[:500]

    async def _settle(
        self, asked: _Try, terms: Terms, outcome: Completion | Fault, bill: Bill, start: float
    ) -> Call:
        """Store what came of a try. Raises unless that was a reply."""
        completion, fault = outcome, None
        if isinstance(completion, Fault):
            fault = completion
            self.scrub(fault)
            completion = Completion("complete", "", usage=fault.usage, cost=fault.cost)
        call, in_doubt = self._record(asked, terms, completion, fault)
        call = replace(call, latency=round(time.monotonic() - start, 3))
        if in_doubt and not (fault or self._markup) and call.latency < _SAFE_SILENCE:
            self._without.add("stream")  # Some servers count tokens only in a plain reply.
        await bill.settle(call, in_doubt=in_doubt)
        if fault and fault.kind not in _ENDINGS:
            raise _Adjusted if self._adjust(asked, terms, fault) else fault
        self.endpoint.activity.answered_at = time.monotonic()
        return call

    def _bounds(self, asked: _Try) -> tuple[Span, float, float]:
        """The output caps that would do, and the call's worst case under each."""
        span, markup = self.cap.span(asked.context.calls, asked.topic), self._markup or 1
        least, wanted = (markup * self._worst(asked.request.most_tokens, cap) for cap in span)
        return span, least, wanted

    @asynccontextmanager
    async def _reserved(self, asked: _Try) -> AsyncIterator[tuple[Bill, int]]:
        """Room in the budget, and the output cap that it covers."""
        markup, proven_margin = self._markup or 1, _ROUTED if self._routed else 1
        margin = proven_margin if self._markup else _UNPROVEN
        span, least, wanted = self._bounds(asked)
        async with asked.context.spending(wanted * margin, least) as bill:
            alone = bill.dollars < wanted * margin and not self._markup
            dearer = (self._markup or 1) > markup  # As other calls turned out while it waited.
            if not (dearer or (alone and self._unproven.locked())):
                async with self._unproven if alone else nullcontext():
                    yield bill, _affordable(span, least, wanted, bill.dollars)
                return
            bill.cancel()
        async with self._unproven:
            raise _Adjusted

    def _worst(self, prompt_tokens: int, cap: int) -> float:
        return prices.worst_case(self.settings, prompt_tokens, cap) or 0.0

    def _max_price(self, asked: _Try, cap: int, dollars: float) -> dict[str, float] | None:
        """The highest price at which the call's worst case fits in what is reserved for it."""
        tokens, routing = asked.request.most_tokens, self.settings.extra_body.get("provider")
        prompt, worst = self._worst(tokens, 0), self._worst(tokens, cap)
        if not (tokens and worst) or (isinstance(routing, dict) and "max_price" in routing):
            return None
        asked.covered = min(dollars / worst, _UNPROVEN * (self._markup or 1))
        listed = {"prompt": prompt / tokens, "completion": (worst - prompt) / cap}
        return {part: round(1e6 * each * asked.covered, 6) for part, each in listed.items()}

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
        return completion._replace(**clean)

    def _record(
        self, asked: _Try, terms: Terms, completion: Completion, fault: Fault | None
    ) -> tuple[Call, float]:
        """The call as it is to be stored, and the dollars that are in doubt."""
        if fault is None or fault.kind in _ENDINGS:
            ending = _ENDINGS[fault.kind] if fault else completion.ending
            call = asked.judge(completion._replace(ending=ending))
        else:
            verdict = "overflow" if fault.kind is Kind.OVERFLOW else "fault"
            call = Call(topic=asked.topic, verdict=verdict, problem=fault.message)
        usage, cost = completion.usage, completion.cost
        # A reply from a batch may name the tier that it would otherwise have had.
        served_tier = "batch" if terms.tier == "batch" else completion.tier
        tier = served_tier or prices.asked_tier(self.settings)
        if tier == "flex" and not served_tier and fault is None:
            tier = "standard"  # A server that does not know the tier may have ignored it.
        # Only Ollama leaves a cached prompt out of its count. Elsewhere 0 means not counted.
        counted = usage if usage and (usage.prompt or self.settings.provider == "ollama") else None
        in_doubt = counted is None and cost is None and (fault is None or fault.in_doubt)
        worst = self._worst(asked.request.most_tokens, terms.cap)
        if cost is None and counted:
            cost = prices.cost_of(self.settings, counted, tier)
        elif cost is None and (fault or (not worst and prices.is_priced(self.settings))):
            cost = 0.0
        if cost and worst:
            # A router may pick a dearer host or tier, and a server may ignore the cap.
            listed = prices.worst_case(self.settings, asked.request.most_tokens, terms.cap, tier)
            ratio = max(cost, listed or 0) / worst
            self._markup = max(self._markup or 1, ratio * _HEADROOM if cost > worst else ratio)
        if usage and fault is None and completion.ending == "complete":
            self.cap.heard(usage.output)
        served: Json = {"model": completion.model, "host": completion.host or self.address.host}
        usage = usage or Usage()
        call = replace(call, usage=usage, cost=cost, max_tokens=terms.cap, tier=tier, **served)
        return call, worst * (self._markup or 1) if in_doubt else 0

    def _adjust(self, asked: _Try, terms: Terms, fault: Fault) -> bool:
        """Give up whatever of our own choosing was refused. Returns whether there was anything."""
        if self.settings.provider == "ollama" and fault.kind is Kind.OVERFLOW:
            if "context" in asked.without or terms.context >= _MOST_CONTEXT:
                return False
            asked.without.add("context")  # The prompt had more tokens than is usual for its length.
            self.endpoint.context = max(self.endpoint.context, 2 * terms.context)
            return True
        if terms.max_price and "max price" in fault.message.lower():  # No host is that cheap.
            self._markup = max(self._markup or 1, asked.covered * _HEADROOM)
            return asked.covered < _DEAREST
        if self.cap.lowered_by(fault, terms.cap):
            if fault.kind is Kind.TOO_LARGE:  # Ollama has no memory for so large a window.
                self.endpoint.context = _FIRST_CONTEXT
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
