"""OpenAI's Chat Completions protocol, which most providers and servers speak."""

from collections import defaultdict
from typing import Any

from pydantic import BaseModel, Field

from kibitz.core.players import Usage
from kibitz.providers.faults import classify, unfinished
from kibitz.providers.hosts import PROVIDERS
from kibitz.providers.settings import ModelSettings
from kibitz.providers.wires import base, openai_fields
from kibitz.providers.wires.base import Completion, Count, Ending, Json, Request, Terms, Text, Wire

_NAME = "chat"
_TEXTS = ("content", "refusal", "reasoning", "reasoning_content")
_REUSABLE = ("reasoning_details", "extra_content")
"""Where OpenRouter and Gemini put the reasoning that they take back."""
_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "tool_calls"), "complete"),
    **dict.fromkeys(("length", "model_length", "max_tokens"), "cut_off"),
    "content_filter": "blocked",
    # Gemini's own names, which its compatible endpoint has been seen to pass on.
    **dict.fromkeys(("safety", "recitation", "blocklist", "prohibited_content", "spii"), "blocked"),
}


def _body(settings: ModelSettings, request: Request, terms: Terms) -> Json:
    provider, effort = settings.provider, settings.reasoning_effort
    messages: list[Any] = list(request.messages)
    for at, parts in base.reused(_NAME, request, terms).items():
        messages[at] = {**messages[at], **parts}
    at_openai = provider == "openai" or settings.base_url == PROVIDERS["openai"].url
    cap = "max_completion_tokens" if at_openai else settings.cap_field or "max_tokens"
    fields: Json = {"messages": messages, cap: terms.cap, **base.sampling(settings)}
    if {"stream", "usage"}.isdisjoint(terms.without):
        fields["stream_options"] = {"include_usage": True}
    if effort and provider == "openrouter":
        fields["reasoning"] = {"effort": effort}
    elif effort:
        fields["reasoning_effort"] = effort
    elif provider == "google" and "summary" not in terms.without:  # It refuses both at once.
        fields["extra_body"] = {"google": {"thinking_config": {"include_thoughts": True}}}
    if provider == "openai":
        fields |= openai_fields.fields(settings, request, terms)
        if openai_fields.charges_for_cache_writes(settings, terms):
            rules = {"type": "text", "text": messages[0]["content"], **openai_fields.BREAKPOINT}
            messages[0] = {**messages[0], "content": [rules]}
    if terms.max_price:
        fields["provider"] = {"max_price": terms.max_price}
    if provider == "openrouter":
        # Left on, it cuts the middle out of a long prompt without saying so.
        fields["plugins"] = [{"id": "context-compression", "enabled": False}]
        if settings.model_id.lstrip("~").startswith(("anthropic/", "qwen/")):
            for at in (0, -1) if request.growing else (0,):
                messages[at] = {
                    **messages[at],
                    "content": base.cached(messages[at]["content"], terms),
                }
            if request.cuts:
                parts = base.cached_in_parts(messages[-1]["content"], request.cuts, terms)
                messages[-1] = {"role": "user", "content": parts}
    if terms.tier == "flex":
        fields["service_tier"] = "flex"
    if request.options:
        schema = {"name": "move", "strict": True, "schema": base.answer_schema(request.options)}
        fields["response_format"] = {"type": "json_schema", "json_schema": schema}
    return base.laid_over(fields, settings.extra_body)


class _Fold:
    def __init__(self) -> None:
        self._top: Json = {}
        self._choice: Json = {"finish_reason": None}
        self._texts: defaultdict[str, list[str]] = defaultdict(list)
        self._details: list[Json] = []
        self._extra: Json = {}

    def add(self, event: Any) -> None:
        choices = event.get("choices")
        if not (self._top and choices) or event.get("usage") or "error" in event:
            self._top |= {name: value for name, value in event.items() if value}
        for choice in choices or ():
            for name, value in (choice.get("delta") or {}).items():
                if value:
                    self._grow(name, value)
            for name in ("finish_reason", "error"):
                if choice.get(name):
                    self._choice[name] = choice[name]

    def _grow(self, name: str, value: Any) -> None:
        if name in _TEXTS:
            parts = value if isinstance(value, list) else [{"type": "text", "text": value}]
            self._texts[name] += [part["text"] for part in parts if part["type"] == "text"]
        elif name == "extra_content" and "thought_signature" in str(value):
            self._extra[name] = value
        elif name == "reasoning_details":
            for piece in value:
                self._add_detail(piece)

    def _add_detail(self, piece: Json) -> None:
        """The pieces of one block of reasoning come one after another."""
        last = self._details[-1] if self._details else {}
        if "data" in piece or any(last.get(key) != piece.get(key) for key in ("type", "index")):
            self._details.append(piece)
            return
        for key, value in piece.items():
            if value:
                last[key] = (last.get(key) or "") + value if key in ("text", "summary") else value

    def body(self) -> Json:
        message: Json = {name: "".join(parts) for name, parts in self._texts.items()}
        message = {**message, **self._extra, "reasoning_details": self._details}
        return self._top | {"choices": [self._choice | {"message": message}]}


class _Details(BaseModel):
    cached_tokens: Count = 0
    cache_write_tokens: Count = 0
    reasoning_tokens: Count = 0
    upstream_inference_cost: float | None = Field(default=None, ge=0, lt=10**6)


class _Usage(BaseModel):
    prompt_tokens: Count = 0
    completion_tokens: Count = 0
    total_tokens: Count = 0
    prompt_cache_hit_tokens: Count = 0
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None
    cost: Any = None
    cost_details: _Details | None = None
    is_byok: bool | None = None

    def tokens(self) -> Usage:
        read = self.prompt_tokens_details or _Details()
        # Gemini bills thinking as output, but counts it only in the total.
        output = max(self.completion_tokens, self.total_tokens - self.prompt_tokens)
        stated = (self.completion_tokens_details or _Details()).reasoning_tokens
        return Usage(
            prompt=self.prompt_tokens,
            cached=read.cached_tokens or self.prompt_cache_hit_tokens,
            written=read.cache_write_tokens,
            output=output,
            reasoning=stated or output - self.completion_tokens,
        )

    def dollars(self) -> float | None:
        if not isinstance(self.cost, int | float) or not 0 <= self.cost < 10**6:
            return None
        # With the user's own upstream key, `cost` is only OpenRouter's fee.
        upstream = (self.cost_details or _Details()).upstream_inference_cost or 0
        own_key = upstream > self.cost if self.is_byok is None else self.is_byok
        return self.cost + upstream * own_key


class _Part(BaseModel):
    type: str = "text"
    text: Text = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: Text = ""
    reasoning: Text = ""
    reasoning_content: Text = ""
    reasoning_details: Any = None
    extra_content: Any = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: Text = ""
    error: Any = None


class _Response(BaseModel):
    choices: list[_Choice] | None = None
    error: Any = None
    usage: _Usage | None = None
    model: Text = ""
    provider: Text = ""
    service_tier: Text = ""


def _parse(raw: Any) -> Completion:
    response = _Response.model_validate(raw)
    usage = response.usage.tokens() if response.usage else None
    cost = response.usage.dollars() if response.usage else None
    choice = response.choices[0] if response.choices else _Choice()
    message, finish = choice.message or _Message(), choice.finish_reason.lower().partition(":")[0]
    if choice.message and "finish_reason" not in choice.model_fields_set:
        finish = "stop"  # A home-made server may not report one. A null one is still unfinished.
    ending = "refusal" if message.refusal else _ENDINGS.get(finish)
    if (error := response.error or choice.error) or ending is None:
        # Any text here is partial, so no move is read from it.
        fault = classify(200, {"error": error}, {}) if error else unfinished(choice.finish_reason)
        fault.usage, fault.cost = usage, cost
        fault.in_doubt |= any(message.model_dump().values())
        raise fault
    text = message.content or message.refusal
    if isinstance(text, list):
        text = "".join(part.text for part in text if part.type == "text")
    reasoning = message.reasoning or message.reasoning_content
    kept = {name: parts for name in _REUSABLE if (parts := getattr(message, name))}
    served = (response.model, response.provider, response.service_tier)
    return Completion(ending, text, reasoning, usage, cost, *served, base.reusable(_NAME, kept))


CHAT_COMPLETIONS = Wire("/chat/completions", "/models", _body, _Fold, _parse)
