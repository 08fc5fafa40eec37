"""OpenAI's Chat Completions protocol, which every provider but Anthropic speaks."""

from hashlib import blake2b
from typing import Any

from pydantic import BaseModel, Field

from kibitz.core.players import Usage
from kibitz.providers.faults import Fault, Kind, classify
from kibitz.providers.hosts import PROVIDERS
from kibitz.providers.settings import ModelSettings
from kibitz.providers.wire import Completion, Count, Ending, Request, Text, answer_schema, cached

PATH = "/chat/completions"
MODELS = "/models"
_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "tool_calls"), "complete"),
    **dict.fromkeys(("length", "model_length", "max_tokens"), "cut_off"),
    "content_filter": "blocked",
    # Gemini's own names, which its compatible endpoint has been seen to pass on.
    **dict.fromkeys(("safety", "recitation", "blocklist", "prohibited_content", "spii"), "blocked"),
}


def body(settings: ModelSettings, request: Request) -> dict[str, Any]:
    provider, effort = settings.provider, settings.reasoning_effort
    messages: list[Any] = list(request.messages)
    at_openai = provider == "openai" or settings.base_url == PROVIDERS["openai"].url
    cap = "max_completion_tokens" if at_openai else settings.cap_field or "max_tokens"
    fields: dict[str, Any] = {"messages": messages, cap: settings.max_tokens}
    if effort and provider == "openrouter":
        fields["reasoning"] = {"effort": effort}
    elif effort:
        fields["reasoning_effort"] = effort
    if provider == "openai":
        shared = "".join(message["content"] for message in messages[: 1 + request.growing])
        fields["prompt_cache_key"] = blake2b(shared.encode(), digest_size=12).hexdigest()
    if provider == "openrouter":
        # Left on, it cuts the middle out of a long prompt without saying so.
        fields["plugins"] = [{"id": "context-compression", "enabled": False}]
        if settings.model_id.lstrip("~").startswith(("anthropic/", "qwen/")):
            for at in (0, -1) if request.growing else (0,):
                messages[at] = {**messages[at], "content": cached(messages[at]["content"])}
    if settings.constrained and request.options:
        schema = {"name": "move", "strict": True, "schema": answer_schema(request.options)}
        fields["response_format"] = {"type": "json_schema", "json_schema": schema}
    return fields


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
        return Usage(
            prompt=self.prompt_tokens,
            cached=read.cached_tokens or self.prompt_cache_hit_tokens,
            written=read.cache_write_tokens,
            # Gemini bills thinking as output but counts it only in the total.
            output=max(self.completion_tokens, self.total_tokens - self.prompt_tokens),
            reasoning=(self.completion_tokens_details or _Details()).reasoning_tokens,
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


def parse(raw: Any) -> Completion:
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
        unfinished = Fault(Kind.PASSING, f"the reply ended with {choice.finish_reason or None!r}")
        fault = classify(200, {"error": error}, {}) if error else unfinished
        fault.usage, fault.cost, fault.in_doubt = usage, cost, usage is None
        raise fault
    text = message.content or message.refusal
    if isinstance(text, list):
        text = "".join(part.text for part in text if part.type == "text")
    reasoning = message.reasoning or message.reasoning_content
    return Completion(ending, text, reasoning, usage, cost, response.model, response.provider)
