"""OpenAI's Chat Completions protocol, which most providers and servers speak."""

from collections import defaultdict
from typing import Any

from pydantic import BaseModel, Field

from kibitz.core.players import Usage
from kibitz.providers.faults import classify, unfinished
from kibitz.providers.settings import ModelSettings
from kibitz.providers.wires import base, openai_fields
from kibitz.providers.wires.base import Completion, Count, Ending, Json, Request, Terms, Text, Wire

_THOUGHTS = ("reasoning", "reasoning_content")
_TEXTS = ("content", "refusal", *_THOUGHTS)
_SIGNED = ("reasoning_details", "extra_content")
"""The fields in which OpenRouter and Gemini put signed reasoning, which we have to send back."""
_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "tool_calls"), "complete"),
    **dict.fromkeys(("length", "model_length", "max_tokens"), "cut_off"),
    **dict.fromkeys(("content_filter", "sensitive"), "blocked"),
    # These are Gemini's own names for why a reply ended. Its OpenAI-compatible endpoint sometimes
    # returns them untranslated.
    **dict.fromkeys(("safety", "recitation", "blocklist", "prohibited_content", "spii"), "blocked"),
}


def _messages(settings: ModelSettings, request: Request, terms: Terms) -> list[Any]:
    messages: list[Any] = list(request.messages)
    for name, extra in (("chat", "replay"), ("thoughts", "thoughts")):
        for at, parts in base.reused(name, request, terms, extra).items():
            messages[at] = {**messages[at], **parts}
    for at, parts in base.reused("parts", request, terms, "thoughts").items():
        said = {"type": "text", "text": messages[at]["content"]}
        messages[at] = {**messages[at], "content": [*parts, said]}
    if settings.quirks.openai_fields and openai_fields.charges_for_cache_writes(settings, terms):
        rules = {"type": "text", "text": messages[0]["content"], **openai_fields.BREAKPOINT}
        messages[0] = {**messages[0], "content": [rules]}
    if settings.quirks.cache_marks != "none":
        for at in (0, -1) if request.growing else (0,):
            messages[at] = {**messages[at], "content": base.cached(messages[at]["content"], terms)}
        if request.cuts:
            blocks = base.cached_in_parts(request.messages[-1]["content"], request.cuts, terms)
            messages[-1] = {"role": "user", "content": blocks}
    return messages


def _body(settings: ModelSettings, request: Request, terms: Terms) -> Json:
    quirks, cap_field = settings.quirks, settings.cap_field or "max_tokens"
    if "max_tokens" in terms.without or quirks.cap_field != "max_tokens":
        cap_field = "max_completion_tokens"
    fields: Json = {"messages": _messages(settings, request, terms), cap_field: terms.cap}
    fields |= base.sampling(settings) | base.reasoning(settings, terms) | dict(quirks.fixed_fields)
    if {"stream", "usage"}.isdisjoint(terms.without):
        fields["stream_options"] = {"include_usage": True}
    if request.growing and "thoughts" not in terms.without and settings.reasoning_effort != "none":
        for name, table in quirks.keep_thoughts.items():
            fields[name] = fields.get(name, {}) | table
    if quirks.openai_fields:
        fields |= openai_fields.fields(settings, request, terms)
    if quirks.routes and request.growing and "cache" not in terms.without:
        # A session id makes the router keep a conversation on one host, where its prompt is cached.
        fields["session_id"] = base.cache_key(request)
    if terms.max_price:
        fields["provider"] = {"max_price": terms.max_price}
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
        self._parts: list[Json] = []
        self._details: list[Json] = []
        self._extra: Json = {}

    def add(self, event: Any) -> None:
        choices = event.get("choices")
        if not (self._top and choices) or event.get("usage") or "error" in event:
            self._top |= {name: value for name, value in event.items() if value}
        for choice in choices or ():
            delta = choice.get("delta") or {}
            for name, value in delta.items():
                if value:
                    is_summary = name == "content" and self._is_untagged_thought(delta)
                    self._grow("summary" if is_summary else name, value)
            for name in ("finish_reason", "error"):
                if choice.get(name):
                    self._choice[name] = choice[name]

    def _is_untagged_thought(self, delta: Json) -> bool:
        """Returns whether a streamed piece of text is Gemini's reasoning with no tags around it.

        Vertex marks such reasoning only with a flag. Reasoning inside tags is left in the text
        here, and is split off later.
        """
        if not (delta.get("extra_content") or {}).get("google", {}).get("thought"):
            return False
        return not (self._texts["content"] or [delta["content"]])[0].lstrip().startswith("<th")

    def _grow(self, name: str, value: Any) -> None:
        if name in (*_TEXTS, "summary"):
            parts = value if isinstance(value, list) else [{"type": "text", "text": value}]
            self._texts[name] += [part["text"] for part in parts if part["type"] == "text"]
            self._parts += [part for part in parts if part["type"] == "thinking"]
        elif name == "extra_content" and "thought_signature" in str(value):
            self._extra[name] = value
        elif name == "reasoning_details":
            for piece in value:
                self._add_detail(piece)

    def _add_detail(self, piece: Json) -> None:
        """Adds a streamed piece of reasoning to the last block of reasoning received so far, if the
        piece continues that block.

        Otherwise the piece starts a new block.
        """
        last = self._details[-1] if self._details else {}
        if "data" in piece or any(last.get(key) != piece.get(key) for key in ("type", "index")):
            self._details.append(piece)
            return
        for key, value in piece.items():
            if value:
                last[key] = (last.get(key) or "") + value if key in ("text", "summary") else value

    def body(self) -> Json:
        message: Json = {name: "".join(parts) for name, parts in self._texts.items()}
        if self._parts:
            message["content"] = [*self._parts, {"text": message.get("content")}]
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
    cached_tokens: Count = 0
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None
    cost: Any = None
    cost_in_usd_ticks: int | None = Field(default=None, ge=0, lt=10**16)
    cost_details: _Details | None = None
    is_byok: bool | None = None

    def tokens(self) -> Usage:
        read = self.prompt_tokens_details or _Details()
        # Gemini and xAI bill thinking as output, but count it only in the total.
        output = max(self.completion_tokens, self.total_tokens - self.prompt_tokens)
        stated = (self.completion_tokens_details or _Details()).reasoning_tokens
        return Usage(
            prompt=self.prompt_tokens,
            cached=read.cached_tokens or self.prompt_cache_hit_tokens or self.cached_tokens,
            written=read.cache_write_tokens,
            output=output,
            reasoning=stated or output - self.completion_tokens,
        )

    def dollars(self) -> float | None:
        if self.cost_in_usd_ticks is not None:  # xAI counts in ten-billionths of a dollar.
            return self.cost_in_usd_ticks / 1e10
        if not isinstance(self.cost, int | float) or not 0 <= self.cost < 10**6:
            return None
        # When the user gives OpenRouter their own key for the model's provider, `cost` is only
        # OpenRouter's fee, and the provider's charge is reported separately.
        upstream = (self.cost_details or _Details()).upstream_inference_cost or 0
        own_key = upstream > self.cost if self.is_byok is None else self.is_byok
        return self.cost + upstream * own_key


class _Part(BaseModel):
    type: str = "text"
    text: Text = ""
    thinking: "list[_Part] | str" = ""
    """Mistral sends its reasoning as a part of the content."""

    def thought(self) -> str:
        inner = self.thinking
        return inner if isinstance(inner, str) else "".join(part.text for part in inner)


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: Text = ""
    reasoning: Text = ""
    reasoning_content: Text = ""
    summary: Any = None
    """The reasoning that Vertex flagged in a stream. It is stored, but never sent back."""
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
        # A home-made server may omit `finish_reason`, so a missing one means that the reply is
        # whole. A null one still means that the reply is unfinished.
        finish = "stop"
    ending = "refusal" if message.refusal else _ENDINGS.get(finish)
    if (error := response.error or choice.error) or ending is None:
        # Any text here is partial, so no move is read from it.
        fault = classify(200, {"error": error}, {}) if error else unfinished(choice.finish_reason)
        fault.usage, fault.cost = usage, cost
        fault.in_doubt |= any(message.model_dump().values())
        raise fault
    text, in_parts = message.content or message.refusal, ""
    if isinstance(text, list):
        in_parts = "".join(part.thought() for part in text)
        text = "".join(part.text for part in text if part.type == "text")
    summary = message.summary if isinstance(message.summary, str) else ""
    reasoning = message.reasoning or message.reasoning_content or in_parts or summary
    served = (response.model, response.provider, response.service_tier)
    return Completion(ending, text, reasoning, usage, cost, *served, _reusable(message, in_parts))


def _reusable(message: _Message, in_parts: str) -> str:
    """Packs a reply's reasoning, so that later requests can send it back in the same field.

    If there is signed reasoning, the plain-text copy is left out.
    """
    signed, plain = (
        {name: value for name in names if (value := getattr(message, name))}
        for names in (_SIGNED, _THOUGHTS)
    )
    part = {"type": "thinking", "thinking": [{"type": "text", "text": in_parts}]}
    return base.reusable(chat=signed, thoughts=not signed and plain, parts=in_parts and [part])


CHAT_COMPLETIONS = Wire("/chat/completions", "/models", _body, _Fold, _parse)
