"""Anthropic's Messages protocol.

We use it because Anthropic's OpenAI-compatible endpoint has no prompt caching.
"""

from collections import defaultdict
from typing import Any

from pydantic import BaseModel

from kibitz.core.players import Usage
from kibitz.providers.faults import Kind, classify, unfinished
from kibitz.providers.settings import ModelSettings
from kibitz.providers.wires import base
from kibitz.providers.wires.base import Completion, Count, Ending, Json, Request, Terms, Text, Wire

_BILLED_REFUSALS = ("bio", "frontier_llm", "reasoning_extraction")
"""The only categories of refusal that Anthropic bills when the model has written nothing."""
_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("end_turn", "stop_sequence", "tool_use"), "complete"),
    "max_tokens": "cut_off",
    "refusal": "blocked",
}


def _body(settings: ModelSettings, request: Request, terms: Terms) -> Json:
    turns: list[Any] = list(request.messages)
    for at, blocks in base.reused("messages", request, terms).items():
        said = {"type": "text", "text": turns[at]["content"]}
        turns[at] = {"role": "assistant", "content": [*blocks, said]}
    # A batch does not cache the start of the last message, because it would be read too few times
    # to repay the price of the one-hour cache.
    if request.cuts and terms.tier != "batch":
        parts = base.cached_in_parts(turns[-1]["content"], request.cuts, terms)
        turns[-1] = {"role": "user", "content": parts}
    system = base.cached(turns.pop(0)["content"], terms)
    fields: Json = {"system": system, "messages": turns, "max_tokens": terms.cap}
    fields |= base.reasoning(settings, terms)
    if request.growing and "history" not in terms.without:
        if settings.quirks.cache_marks == "blocks and request":
            fields["cache_control"] = base.cache_marker(terms)
        elif isinstance(text := turns[-1]["content"], str):
            turns[-1] = {"role": "user", "content": base.cached(text, terms)}
    if request.options:
        schema = {"type": "json_schema", "schema": base.answer_schema(request.options)}
        fields["output_config"] = fields.get("output_config", {}) | {"format": schema}
    return base.laid_over(fields | base.sampling(settings), settings.extra_body)


class _Fold:
    def __init__(self) -> None:
        self._message: Json = {}
        self._blocks: defaultdict[int, Json] = defaultdict(dict)
        self._pieces: defaultdict[tuple[int, str], list[str]] = defaultdict(list)

    def add(self, event: Any) -> None:
        match event.get("type"):
            case "content_block_delta":
                for name, piece in event["delta"].items():
                    if name in ("text", "thinking", "signature"):
                        self._pieces[event["index"], name].append(piece)
            case "content_block_start":
                self._blocks[event["index"]] = event["content_block"]
            case "message_start":
                self._message = event["message"]
            case "message_delta":
                counts = {k: v for k, v in (event.get("usage") or {}).items() if v is not None}
                usage = (self._message.get("usage") or {}) | counts
                self._message |= event["delta"] | {"usage": usage if counts else None}
            case "error":
                self._message["error"] = event["error"]

    def body(self) -> Json:
        for (index, name), pieces in self._pieces.items():
            self._blocks[index][name] = (self._blocks[index].get(name) or "") + "".join(pieces)
        # A stream's first count of tokens leaves out the output, so only its last count is used.
        usage = self._message.get("usage") if self._message.get("stop_reason") else None
        return self._message | {"content": list(self._blocks.values()), "usage": usage}


class _Details(BaseModel):
    thinking_tokens: Count = 0


class _Usage(BaseModel):
    input_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    output_tokens: Count = 0
    output_tokens_details: _Details | None = None
    service_tier: Text = ""
    speed: Text = ""
    inference_geo: Text = ""

    def tokens(self) -> Usage:
        read, written = self.cache_read_input_tokens, self.cache_creation_input_tokens
        thinking = (self.output_tokens_details or _Details()).thinking_tokens
        return Usage(
            self.input_tokens + read + written, read, written, self.output_tokens, thinking
        )


class _Block(BaseModel):
    text: Text = ""
    thinking: Text = ""


class _Stop(BaseModel):
    category: Text = ""
    explanation: Text = ""


class _Response(BaseModel):
    content: list[_Block] | None = None
    stop_reason: Text = ""
    stop_details: _Stop | None = None
    error: Any = None
    usage: _Usage | None = None
    model: Text = ""


def _parse(raw: Any) -> Completion:
    response = _Response.model_validate(raw)
    usage = response.usage.tokens() if response.usage else None
    if response.error:
        fault = classify(200, raw, {})
        fault.in_doubt |= bool(response.content)
        raise fault
    if response.stop_reason not in _ENDINGS:
        fault = unfinished(response.stop_reason)
        fault.usage = usage
        if response.stop_reason == "model_context_window_exceeded":
            fault.kind = Kind.OVERFLOW
        raise fault
    blocks = response.content or []
    signed = [
        block for block in raw.get("content") or () if block.get("signature") or "data" in block
    ]
    counts, stop = response.usage or _Usage(), response.stop_details or _Stop()
    thoughts = [block.thinking for block in blocks if block.thinking]
    refused = response.stop_reason == "refusal"
    if refused and (why := ": ".join(filter(None, (stop.category, stop.explanation)))):
        thoughts.insert(0, f"{base.BLOCKED_FOR}{' '.join(why.split())[:300].rstrip('.')}.")
    return Completion(
        _ENDINGS[response.stop_reason],
        "".join(block.text for block in blocks),
        "\n\n".join(thoughts),
        usage,
        model=response.model,
        tier=counts.service_tier,
        reusable=base.reusable(messages=signed),
        speed=counts.speed,
        region=counts.inference_geo,
        waivable=refused and not counts.output_tokens and stop.category not in _BILLED_REFUSALS,
    )


MESSAGES = Wire("/v1/messages", "/v1/models", _body, _Fold, _parse)
