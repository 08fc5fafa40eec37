"""Calls one model: waits its turn, retries what is temporary, and accounts for every request."""

import json
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, wait_exponential_jitter

from kibitz.core.errors import BadInput, Paused, PlayerPaused
from kibitz.core.players import Call, Past, Usage
from kibitz.providers import chat_completions, messages, prices
from kibitz.providers.faults import MORE_CONTEXT, TEMPORARY, Fault, Kind, classify
from kibitz.providers.gate import Gate
from kibitz.providers.hosts import COMPATIBLE, Address
from kibitz.providers.settings import ModelSettings
from kibitz.providers.transport import Transport
from kibitz.providers.wire import Completion, Ending, Request

Judge = Callable[[Completion], Call]
BACKOFF = wait_exponential_jitter(multiplier=0.5, max=20, jitter=0.25)
MIN_TRIES = 3
MAX_TRIES = 30
LONGEST_WAIT = 120
_TEMPLATE_TOKENS = 500


class Client:
    def __init__(
        self, settings: ModelSettings, address: Address, transport: Transport, gate: Gate
    ) -> None:
        self.settings = settings
        self._address = address
        self._transport = transport
        self.gate = gate
        self._wire = messages if settings.provider == "anthropic" else chat_completions
        self._markup = 1.0

    async def call(self, request: Request, past: Past, draft: Call, judge: Judge) -> Call:
        """Send until a reply comes, and store each try. `judge` gives the reply its verdict."""
        settings = self.settings
        sampling = {"temperature": settings.temperature, "top_p": settings.top_p}
        body = {"model": settings.model_id, **self._wire.body(settings, request)}
        body |= {name: value for name, value in sampling.items() if value is not None}
        body |= settings.extra_body
        size = sum(len(message["content"].encode()) + 8 for message in request.messages)
        size += len(json.dumps(request.options)) if settings.constrained else 0
        worst = prices.worst_case(settings, size + _TEMPLATE_TOKENS) or 0.0
        faults: list[tuple[float, Fault]] = []
        retrying = AsyncRetrying(
            retry=retry_if_exception(lambda e: isinstance(e, Fault) and e.kind in TEMPORARY),
            wait=lambda state: self._wait(faults[-1][1], state),
            stop=lambda _: self._lasting(faults),
            reraise=True,
        )

        async def attempt() -> Call:
            try:
                return await self._send(body, worst, past, draft, judge)
            except Fault as fault:
                faults.append((time.monotonic(), fault))
                raise

        try:
            call: Call = await retrying(attempt)
        except Fault as fault:
            raise self._advice(fault) from None
        return call

    async def _send(
        self, body: dict[str, Any], worst: float, past: Past, draft: Call, judge: Judge
    ) -> Call:
        async with self.gate.entry(), past.spending(worst * self._markup) as bill:
            start, fault = time.monotonic(), None
            try:
                completion = await self._complete(body)
                call, in_doubt = judge(completion), completion.usage is None
            except Fault as error:
                fault, in_doubt = error, error.in_doubt
                fault.message = self._address.scrubbed(fault.message, shortest=4)[:300]
                ending: Ending = "cut_off" if fault.kind is Kind.CUT_OFF else "blocked"
                completion = Completion(ending, "", usage=fault.usage, cost=fault.cost)
                if fault.kind in (Kind.REFUSAL, Kind.CUT_OFF):
                    call, fault = judge(completion), None
                else:
                    self._slow_down(fault)
                    verdict = "overflow" if fault.kind is Kind.OVERFLOW else "fault"
                    call = Call(topic=draft.topic, verdict=verdict, problem=fault.message)
            cost = completion.cost
            if cost is not None and worst:
                # A router may pick a dearer host than the price table knows.
                self._markup = max(self._markup, cost / worst)
            elif cost is None and completion.usage:
                cost = prices.cost_of(self.settings, completion.usage)
            elif cost is None:
                free = not worst and prices.is_priced(self.settings)
                cost = None if in_doubt and fault is None and not free else 0.0
            call = replace(
                call,
                usage=completion.usage or Usage(),
                cost=cost,
                latency=round(time.monotonic() - start, 3),
                max_tokens=self.settings.max_tokens,
                model=completion.model,
                host=completion.host or self._address.host,
            )
            await bill.settle(call, in_doubt=in_doubt and completion.cost is None)
        if fault is not None:
            raise fault
        self.gate.answered()
        return call

    async def _complete(self, body: dict[str, Any]) -> Completion:
        raw = await self._transport.post(self._wire.PATH, body, self.settings.timeout)
        if isinstance(raw, list):
            raise classify(200, raw, {})
        try:
            completion: Completion = self._wire.parse(raw)
        except ValidationError:
            raise Fault(Kind.PASSING, "the reply had an unknown shape", in_doubt=True) from None
        texts, scrubbed = ("text", "reasoning", "model", "host"), self._address.scrubbed
        clean: dict[str, Any] = {name: scrubbed(getattr(completion, name)) for name in texts}
        return replace(completion, **clean)

    def _slow_down(self, fault: Fault) -> None:
        if fault.kind in (Kind.CROWDED, Kind.TIMEOUT):  # A server that queues calls times out.
            self.gate.crowded()
        if fault.kind in (Kind.BUSY, Kind.CROWDED) and fault.wait and fault.wait <= LONGEST_WAIT:
            self.gate.hold(fault.wait)

    def _wait(self, fault: Fault, state: RetryCallState) -> float:
        seconds = min(BACKOFF(state), self.settings.patience / 4)
        if fault.wait:
            # Never sooner than asked, and no hammering of a server that keeps asking for little.
            return max(fault.wait, seconds if state.attempt_number > MIN_TRIES else 0)
        if fault.kind in (Kind.BUSY, Kind.CROWDED) and fault.wait is None:
            self.gate.hold(seconds)
        return 0 if fault.wait == 0 and state.attempt_number <= MIN_TRIES else seconds

    def _lasting(self, faults: list[tuple[float, Fault]]) -> bool:
        """An outage is a model that answers nobody, or one call that keeps failing."""
        (began, _), (now, last) = faults[0], faults[-1]
        kinds = Counter(fault.kind for _, fault in faults)
        if (last.wait or 0) > LONGEST_WAIT or len(faults) >= MAX_TRIES:
            return True
        if len(faults) < MIN_TRIES:
            return False
        never_reached = self.gate.answered_at is None and kinds[Kind.UNREACHABLE] == len(faults)
        silence = now - max(began, self.gate.answered_at or 0)
        return never_reached or kinds[Kind.TIMEOUT] >= MIN_TRIES or silence > self.settings.patience

    def _advice(self, fault: Fault) -> Paused:
        host, model, said = self._address.host, self.settings.model, fault.message
        match fault.kind:
            case Kind.KEY if self._address.key:
                return Paused(f"{host} refused {self._address.key_variable} ({said}). Fix the key.")
            case Kind.KEY:
                return Paused(f"{host} wants a key ({said}). Name its variable in api_key_env.")
            case Kind.MONEY:
                return Paused(f"The account at {host} is out of money ({said}). Top it up.")
            case Kind.OVERFLOW:
                return PlayerPaused(f"{model} ran out of context ({said}). {MORE_CONTEXT}")
            case Kind.OVERSIZE:
                return PlayerPaused(f"{host} sent {said} for {model}. Check its address.")
            case Kind.REJECTED:
                return PlayerPaused(
                    f"{host} rejected the request for {model} ({said}). "
                    "Check the model's name, its address and its settings."
                )
        wait = f" It asks for a wait of {fault.wait:.0f} s." if (fault.wait or 0) >= 1 else ""
        return Paused(f"{host} is not serving {model} ({said}).{wait} Check it, or try later.")

    async def check_name(self) -> None:
        """Catch a mistyped model in the provider's free list, before its opponents are paid for."""
        settings, name = self.settings, self.settings.model_id
        if settings.provider == COMPATIBLE or not self._address.own:
            return
        if settings.provider != "ollama" and prices.is_priced(self.settings):
            return
        with suppress(Fault, LookupError, TypeError, AttributeError):
            listing = await self._transport.get(self._wire.MODELS, 10)
            known = [entry["id"].removeprefix("models/") for entry in listing["data"]]
            forms = {name, f"{name}:latest", name.rpartition(":")[0]}
            if forms.isdisjoint(known) and (near := get_close_matches(name, known, 1)):
                raise BadInput(
                    f"{settings.provider} has no model {name!r}. Did you mean {near[0]!r}?"
                )
