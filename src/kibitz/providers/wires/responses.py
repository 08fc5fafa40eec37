"""OpenAI's Responses protocol.

Some models speak no other protocol, and only this one returns summaries of the reasoning.
"""

import re
from typing import Any

from pydantic import BaseModel

from kibitz.core.players import Usage
from kibitz.providers.faults import classify, unfinished
from kibitz.providers.settings import ModelSettings
from kibitz.providers.wires import base, openai_fields
from kibitz.providers.wires.base import Completion, Count, Ending, Json, Request, Terms, Text, Wire

_NEVER_REASONS = re.compile(r"(?:ft:)?(?:gpt-[34]|chatgpt)|.*-chat")
_ENDINGS: dict[str, Ending] = {
    "completed": "complete",
    "max_output_tokens": "cut_off",
    "content_filter": "blocked",
}


def _body(settings: ModelSettings, request: Request, terms: Terms) -> Json:
    items: list[Any] = []
    earlier = base.reused("responses", request, terms)
    phases = base.reused("phase", request, terms, extra="phase")
    for at, message in enumerate(request.messages):
        items += [
            *earlier.get(at, ()),
            {**message, "phase": phases[at]} if at in phases else message,
        ]
    fields: Json = {"input": items, "max_output_tokens": terms.cap, "store": False}
    reasoning = {"effort": settings.reasoning_effort} if settings.reasoning_effort else {}
    if not (_NEVER_REASONS.match(settings.model_id) or "reasoning" in terms.without):
        reasoning |= {} if "summary" in terms.without else {"summary": "auto"}
        fields |= {"include": ["reasoning.encrypted_content"]} if request.growing else {}
    fields |= {"reasoning": reasoning} if reasoning else {}
    if settings.quirks.openai_fields:
        fields |= openai_fields.fields(settings, request, terms)
        if openai_fields.charges_for_cache_writes(settings, terms):
            rules = {"type": "input_text", "text": items[0]["content"], **openai_fields.BREAKPOINT}
            items[0] = {**items[0], "content": [rules]}
    if terms.tier == "flex":
        fields["service_tier"] = "flex"
    if request.options:
        schema = {"name": "move", "strict": True, "schema": base.answer_schema(request.options)}
        fields["text"] = {"format": {"type": "json_schema", **schema}}
    return base.laid_over(fields | base.sampling(settings), settings.extra_body)


class _Fold:
    """Gathers a stream into one response.

    The last event holds the whole response, so the text in earlier events is not kept.
    """

    def __init__(self) -> None:
        self._response: Json = {}
        self._noted: Json = {}

    def add(self, event: Any) -> None:
        if "response" in event:
            self._response = event["response"]
        elif event.get("type") == "error" or "error" in event:
            self._noted["error"] = event.get("error") or event
        # Either event shows that billable output has begun, even if it is hidden reasoning.
        elif "item" in event or "delta" in event:
            self._noted["output_began"] = True

    def body(self) -> Json:
        return self._response | self._noted


class _Details(BaseModel):
    cached_tokens: Count = 0
    cache_write_tokens: Count = 0
    reasoning_tokens: Count = 0
    reason: Text = ""


class _Usage(BaseModel):
    input_tokens: Count = 0
    output_tokens: Count = 0
    input_tokens_details: _Details | None = None
    output_tokens_details: _Details | None = None

    def tokens(self) -> Usage:
        read, out = (
            self.input_tokens_details or _Details(),
            self.output_tokens_details or _Details(),
        )
        cached = (read.cached_tokens, read.cache_write_tokens)
        return Usage(self.input_tokens, *cached, self.output_tokens, out.reasoning_tokens)


class _Part(BaseModel):
    text: Text = ""
    refusal: Text = ""


class _Item(BaseModel):
    type: str
    phase: Text = ""
    content: list[_Part] | None = None
    summary: list[_Part] | None = None
    encrypted_content: Text = ""


class _Response(BaseModel):
    status: Text = ""
    incomplete_details: _Details | None = None
    output: list[_Item] | None = None
    output_began: bool = False
    """Whether the stream had sent any output. A failed response may not list that output."""
    error: Any = None
    usage: _Usage | None = None
    model: Text = ""
    service_tier: Text = ""


def _parse(raw: Any) -> Completion:
    response = _Response.model_validate(raw)
    usage = response.usage.tokens() if response.usage else None
    reason = (response.incomplete_details or _Details()).reason or response.status
    if response.error or reason not in _ENDINGS:
        fault = classify(200, raw, {}) if response.error else unfinished(reason)
        fault.usage = usage
        fault.in_doubt |= response.output_began or bool(response.output)
        raise fault
    said, thought, kept = list[_Part](), list[_Part](), list[Json]()
    phase = ""
    for item in response.output or ():
        spoken = item.type == "message" and item.phase != "commentary"
        phase = item.phase if spoken else phase
        (said if spoken else thought).extend([*(item.summary or ()), *(item.content or ())])
        # The item's id is not sent back, because ids work only for responses that OpenAI stores.
        if item.encrypted_content:
            summary = [{"type": "summary_text", "text": part.text} for part in item.summary or ()]
            kept.append(
                {"type": item.type, "summary": summary, "encrypted_content": item.encrypted_content}
            )
    return Completion(
        "refusal" if any(part.refusal for part in said) else _ENDINGS[reason],
        "\n".join(part.text or part.refusal for part in said),
        "\n\n".join(part.text for part in thought),
        usage,
        model=response.model,
        tier=response.service_tier,
        reusable=base.reusable(responses=kept, phase=phase),
    )


RESPONSES = Wire("/responses", "/models", _body, _Fold, _parse)
