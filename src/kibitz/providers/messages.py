"""Anthropic's Messages protocol. Its OpenAI-compatible endpoint has no prompt caching."""

from typing import Any

from pydantic import BaseModel

from kibitz.core.players import Usage
from kibitz.providers.faults import Fault, Kind, classify
from kibitz.providers.settings import ModelSettings
from kibitz.providers.wire import (
    CACHE,
    Completion,
    Count,
    Ending,
    Request,
    Text,
    answer_schema,
    cached,
)

PATH = "/v1/messages"
MODELS = "/v1/models?limit=1000"
_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("end_turn", "stop_sequence", "tool_use"), "complete"),
    "max_tokens": "cut_off",
    "refusal": "blocked",
}


def body(settings: ModelSettings, request: Request) -> dict[str, Any]:
    system, *turns = request.messages
    fields: dict[str, Any] = {
        "system": cached(system["content"]),
        "messages": turns,
        "max_tokens": settings.max_tokens,
    }
    output: dict[str, Any] = {}
    if request.growing:
        fields["cache_control"] = CACHE
    if settings.reasoning_effort == "none":
        fields["thinking"] = {"type": "disabled"}
    elif settings.reasoning_effort:
        fields["thinking"] = {"type": "adaptive", "display": "summarized"}
        output["effort"] = settings.reasoning_effort
    if settings.constrained and request.options:
        output["format"] = {"type": "json_schema", "schema": answer_schema(request.options)}
    return fields | ({"output_config": output} if output else {})


class _Details(BaseModel):
    thinking_tokens: Count = 0


class _Usage(BaseModel):
    input_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    output_tokens: Count = 0
    output_tokens_details: _Details | None = None

    def tokens(self) -> Usage:
        read, written = self.cache_read_input_tokens, self.cache_creation_input_tokens
        thinking = (self.output_tokens_details or _Details()).thinking_tokens
        return Usage(
            self.input_tokens + read + written, read, written, self.output_tokens, thinking
        )


class _Block(BaseModel):
    text: Text = ""
    thinking: Text = ""


class _Response(BaseModel):
    content: list[_Block] | None = None
    stop_reason: Text = ""
    error: Any = None
    usage: _Usage | None = None
    model: Text = ""


def parse(raw: Any) -> Completion:
    response = _Response.model_validate(raw)
    usage = response.usage.tokens() if response.usage else None
    if response.error:
        raise classify(200, raw, {})
    if response.stop_reason not in _ENDINGS:
        full = response.stop_reason == "model_context_window_exceeded"
        raise Fault(
            Kind.OVERFLOW if full else Kind.PASSING,
            f"the reply ended with {response.stop_reason or None!r}",
            usage=usage,
            in_doubt=usage is None,
        )
    blocks = response.content or []
    text = "".join(block.text for block in blocks)
    thinking = "\n\n".join(block.thinking for block in blocks if block.thinking)
    return Completion(_ENDINGS[response.stop_reason], text, thinking, usage, model=response.model)
