"""Calls one model: keeps to its rate limits, retries temporary errors, and records each cost."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import Any

from pydantic import ValidationError

from kibitz.core.players import Bill, Call, SeatContext, Usage, Verdict
from kibitz.providers import prices
from kibitz.providers.advice import advice
from kibitz.providers.batching import Batches, LongCache, NotBought, Sent
from kibitz.providers.caps import MOST, OutputCap, Span
from kibitz.providers.faults import EXTRAS, Fault, Kind, classify
from kibitz.providers.gate import Gate
from kibitz.providers.hosts import Address
from kibitz.providers.limits import stated_limits
from kibitz.providers.margin import Margin
from kibitz.providers.retries import MIN_TRIES, Activity, Retries
from kibitz.providers.settings import ModelSettings
from kibitz.providers.transport import Transport
from kibitz.providers.wires import BY_PATH, wire_of
from kibitz.providers.wires.base import Completion, Ending, Json, Request, Terms, Wire, restarting

Reader = Callable[[Completion], Call]
_DEAREST = 100
"""The highest multiple of the list price that we offer a router, such as OpenRouter.

If it has no host at that price, the player is paused.
"""
_ENDINGS: dict[Kind, Ending] = {Kind.CUT_OFF: "cut_off", Kind.BLOCKED: "blocked"}
_MOST_CONTEXT = 2**20
_FIRST_CONTEXT = 4_096
_SAFE_SILENCE = 30
"""A call that takes fewer seconds than this needs no streaming to keep proxies from dropping it."""


@dataclass
class Endpoint:
    """The state shared by all the players that use the same model at the same address."""

    gate: Gate
    activity: Activity = field(default_factory=Activity)
    context: int = _FIRST_CONTEXT
    """The context window, in tokens, to ask Ollama for.

    It is not shrunk to fit short prompts, because each change makes Ollama reload the model.
    """
    limits: dict[str, str] = field(default_factory=dict)
    is_paced: bool = False
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


@dataclass
class _Try:
    """One request to a model, with what we have learnt from the attempts to send it so far."""

    request: Request
    context: SeatContext
    topic: str
    read: Reader
    without: set[str] = field(default_factory=set)
    """The names of the optional request fields that are left out of this request only."""
    cap_limit: int = MOST
    """The highest output cap for this request. It is lowered when a server refuses a cap."""
    covered: float = 1
    """The highest price, as a multiple of the list price, that the money reserved for the latest
    attempt can pay.
    """


class _Adjusted(Exception):
    """Raised when Kibitz has changed something in a request, such as its output cap, so that the
    request is sent again.
    """


class Client:
    def __init__(
        self, settings: ModelSettings, address: Address, transport: Transport, endpoint: Endpoint
    ) -> None:
        self.settings, self.address, self.endpoint = settings, address, endpoint
        self.transport = transport
        self.cap = OutputCap(settings)
        self.batches: Batches | None = None
        self._long_cache = LongCache()
        self._routed = settings.quirks.routes
        self._without = set() if settings.extra_body.get("stream", True) else {"stream"}
        self._margin = Margin(routed=self._routed)

    async def call(self, request: Request, context: SeatContext, topic: str, read: Reader) -> Call:
        """Sends a request until a reply comes, stores every attempt, and returns the last one.

        `read` turns the reply into a `Call` that says whether the reply was usable. If retrying
        does not help, this raises `PlayerPaused` with advice for the user.
        """
        settings, asked = self.settings, _Try(request, context, topic, read)
        retries = Retries(self.endpoint.activity, settings.patience_seconds, self._routed)
        faults = sum((call.topic, call.verdict) == (topic, "fault") for call in context.calls)
        retries.failed_before = faults >= MIN_TRIES
        in_batches = settings.served_tier == "batch"

        async def attempt() -> Call:
            while True:
                try:
                    # A call that is already in a batch will be billed, so its result is collected
                    # even if the user has since switched batches off.
                    if self.batches and (in_batches or self.batches.has_sent(context)):
                        return await self._send_in_batch(asked, self.batches)
                    return await self._send(asked)
                except (_Adjusted, NotBought):
                    continue

        try:
            return await retries.of(attempt, at_once=in_batches)
        except Fault as fault:
            raise retries.pause_for(advice(fault, settings, self.address)) from None

    async def _send(self, asked: _Try) -> Call:
        endpoint, gate = self.endpoint, self.endpoint.gate
        async with AsyncExitStack() as stack:
            # Under a rate limit, calls queue here one at a time. Otherwise many could pass the rate
            # limiter, wait for the budget, and then all be sent at the same moment.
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
                gate.turned_away(fault)
                endpoint.is_paced |= fault.kind is Kind.LIMITED
            call = await self._store(asked, terms, outcome, bill, start)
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
            call = await self._store(asked, replace(terms, cap=sent.cap), outcome, slot, start)
        if call.follows is not None:
            self._long_cache.note_follow_up(
                call.usage, self.settings.quirks.batch_cache_write or 1.25
            )
        return call

    def cost_in_batch(self, path: str, result: Any, worst: float) -> float:
        """Returns the dollars billed for one result of a batch, or `worst` if the result does not
        show its cost.
        """
        if isinstance(result, Fault):
            return 0.0
        with suppress(Fault):
            if result and (reply := self._parsed(BY_PATH[path], result)).usage:
                return self._cost(reply, "batch") or 0.0
        return worst

    def scrub(self, fault: Fault) -> None:
        """Removes any API key that the provider echoed from a fault's message, and shortens it."""
        fault.message = self.address.scrubbed(fault.message, shortest=4)[:500]

    async def _store(
        self, asked: _Try, terms: Terms, outcome: Completion | Fault, bill: Bill, start: float
    ) -> Call:
        """Stores the outcome of one attempt at a request, and raises an exception unless the
        attempt got a reply.
        """
        completion, fault = outcome, None
        if isinstance(completion, Fault):
            fault = completion
            self.scrub(fault)
            completion = Completion("complete", "", usage=fault.usage, cost=fault.cost)
        call, in_doubt = self._record(asked, terms, completion, fault)
        call = replace(call, latency=round(time.monotonic() - start, 3))
        if in_doubt and not (fault or self._margin.is_tested) and call.latency < _SAFE_SILENCE:
            # The reply came without a token count. Some servers give one only when the reply is not
            # streamed, so stop streaming.
            self._without.add("stream")
        await bill.store(call, in_doubt=in_doubt)
        if fault and fault.kind not in _ENDINGS:
            raise _Adjusted if self._adjust(asked, terms, fault) else fault
        self.endpoint.activity.answered_at = time.monotonic()
        return call

    def _bounds(self, asked: _Try) -> tuple[Span, float, float]:
        """Returns the lowest and the preferred output cap for the call, and the dollars to reserve
        for each of the two caps.
        """
        prompt = _likely_tokens(asked.request)
        span = self.cap.span(asked.context.calls, asked.topic, prompt, asked.cap_limit)
        least, wanted = (self._worst(asked.request.most_tokens, cap) for cap in span)
        return span, least * self._margin.needed, wanted * self._margin.needed

    @asynccontextmanager
    async def _reserved(self, asked: _Try) -> AsyncIterator[tuple[Bill, int]]:
        """Reserves money for a call, and yields the reservation and the output cap it covers.

        Raises `_Adjusted` if the call has to start again with a new reservation.
        """
        margin, (span, least, wanted) = self._margin, self._bounds(asked)
        needed, with_spare = margin.needed, wanted * margin.spare
        async with asked.context.spending(with_spare, least) as bill:
            alone = bill.dollars < with_spare and not margin.is_tested
            # While this call waited for money, another call may have shown that prices are higher
            # than we thought. The reservation is then too small, and has to be made again.
            if margin.needed == needed and not (alone and margin.untested_call.locked()):
                async with margin.untested_call if alone else nullcontext():
                    yield bill, _affordable(span, least, wanted, bill.dollars)
                return
            bill.cancel()
        async with margin.untested_call:
            raise _Adjusted

    def _worst(self, prompt_tokens: int, cap: int) -> float:
        return prices.worst_case(self.settings, prompt_tokens, cap) or 0.0

    def _max_price(self, asked: _Try, cap: int, dollars: float) -> dict[str, float] | None:
        """Returns the highest token prices that a router may charge within the reserved `dollars`.

        The prices are in dollars per million tokens. Returns None if the model is free or has no
        known price, or if the user has set `max_price`.
        """
        tokens, routing = asked.request.most_tokens, self.settings.extra_body.get("provider")
        prompt, worst = self._worst(tokens, 0), self._worst(tokens, cap)
        if not (tokens and worst) or (isinstance(routing, dict) and "max_price" in routing):
            return None
        asked.covered = min(dollars / worst, self._margin.needed * self._margin.spare)
        listed = {"prompt": prompt / tokens, "completion": (worst - prompt) / cap}
        return {part: round(1e6 * each * asked.covered, 6) for part, each in listed.items()}

    def _terms(self, asked: _Try, cap: int) -> Terms:
        needed = _likely_tokens(asked.request) + cap
        while self.endpoint.context < needed:
            self.endpoint.context *= 2
        without = frozenset(self._without | asked.without)
        return Terms(cap, without, self.endpoint.context, self.settings.served_tier)

    def _request(self, request: Request, terms: Terms) -> tuple[Wire, Json]:
        wire = wire_of(self.settings, self.address, terms.without)
        body = {"model": self.settings.sent_model_id, **wire.body(self.settings, request, terms)}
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
        """Returns the `Call` to store and, if the call's cost is unknown, the dollars that it may
        have cost.

        The second value is 0 when the cost is known, or when the call cannot have been billed.
        """
        if "replay" in asked.without:
            completion = completion._replace(reusable=restarting(completion.reusable))
        if fault is None or fault.kind in _ENDINGS:
            ending = _ENDINGS[fault.kind] if fault else completion.ending
            call = asked.read(completion._replace(ending=ending))
        else:
            verdict: Verdict = "overflow" if fault.kind is Kind.OVERFLOW else "fault"
            call = Call(topic=asked.topic, verdict=verdict, problem=fault.message)
        usage, tier = completion.usage, self._tier(terms, completion, fault)
        cost = self._cost(completion, tier)
        worst = self._worst(asked.request.most_tokens, terms.cap)
        in_doubt = cost is None and (fault is None or fault.in_doubt)
        is_free = not worst and prices.is_priced(self.settings)
        if cost is None and (is_free or (fault and not (usage and usage.prompt))):
            cost = 0.0
        if cost and worst:
            # If need be, reserve more money for later calls. Later calls may be billed at this same
            # tier, and may use their whole output cap.
            listed = prices.worst_case(self.settings, asked.request.most_tokens, terms.cap, tier)
            self._margin.cover(max(cost, listed or 0) / worst)
        if usage and fault is None and completion.ending == "complete":
            self.cap.note_reply(usage.output)
        served: Json = {"model": completion.model, "host": completion.host or self.address.host}
        usage = usage or Usage()
        call = replace(call, usage=usage, cost=cost, max_tokens=terms.cap, tier=tier, **served)
        return call, worst * self._margin.needed if in_doubt else 0

    def _tier(self, terms: Terms, completion: Completion, fault: Fault | None) -> str:
        """Returns the service tier at which a call is billed, such as "standard" or "flex"."""
        asked = prices.asked_tier(self.settings)
        # A batched call is billed as a batch, even if its reply names another tier.
        if terms.tier == "batch":
            return "batch"
        if (completion.speed or self.settings.extra_body.get("speed")) == "fast":
            return "fast"
        if not completion.tier and fault is None and (asked == "flex" or completion.speed):
            # The reply does not confirm the tier that we asked for, so assume the standard price.
            return "standard"
        return completion.tier or asked

    def _cost(self, completion: Completion, tier: str) -> float | None:
        """Returns the dollars that a call cost, or None if its tokens or prices are unknown."""
        quirks, usage = self.settings.quirks, completion.usage
        if completion.cost is not None:
            return completion.cost
        if completion.waivable and quirks.waives_refusals and self.address.own:
            return 0.0
        if usage is None or (quirks.counts_cached_prompt and not usage.prompt):
            return None  # A prompt of no tokens means that the server did not count.
        return prices.cost_of(self.settings, usage, tier, self.address.region or completion.region)

    def _adjust(self, asked: _Try, terms: Terms, fault: Fault) -> bool:
        """Changes the request to avoid the server's refusal, and returns whether to send it again.

        Only what Kibitz chose is changed: the context window, price limit, output cap or an
        optional field.
        """
        quirks = self.settings.quirks
        if quirks.sets_context and fault.kind is Kind.OVERFLOW:
            if "context" in asked.without or terms.context >= _MOST_CONTEXT:
                return False
            # The prompt had more tokens than we guessed. Double the context window, but only once
            # for each request.
            asked.without.add("context")
            self.endpoint.context = max(self.endpoint.context, 2 * terms.context)
            return True
        # The router has no host within our price limit, so raise the limit.
        if terms.max_price and "max price" in fault.message.lower():
            self._margin.cover(asked.covered * 1.01)
            return asked.covered < _DEAREST
        if lower := self.cap.after_refusal(fault, terms.cap):
            asked.cap_limit = lower
            # Ollama does not have enough memory for a context window of this size.
            if fault.kind is Kind.TOO_LARGE:
                self.endpoint.context = _FIRST_CONTEXT
            return True
        if fault.kind not in (Kind.REJECTED, Kind.FORBIDDEN):
            return False
        sent = self._request(asked.request, terms)
        for extra, words in EXTRAS.items():
            if extra == "responses" and self.address.url == quirks.url:
                # The provider's own address has the Responses API, so a 404 from there means that
                # the model's name is wrong.
                continue
            fewer = replace(terms, without={*terms.without, extra})
            named = any(word in fault.message.lower() for word in words)
            if named and self._request(asked.request, fewer) != sent:
                (asked.without if extra == "replay" else self._without).add(extra)
                return True
        return False


def _likely_tokens(request: Request) -> int:
    """Estimates the prompt's tokens on the high side, at one token for every three bytes."""
    likely = sum(len(message["content"].encode()) for message in request.messages) // 3
    return min(likely, request.most_tokens)


def _affordable(span: Span, least: float, wanted: float, granted: float) -> int:
    """Returns the highest output cap within `span` that `granted` dollars can pay for.

    `least` and `wanted` are the dollars needed for the lowest and the highest cap of `span`.
    """
    if granted >= wanted or wanted <= least:
        return span.wanted
    return span.least + int((span.wanted - span.least) * max(0, granted - least) / (wanted - least))
