"""Ollama's own protocol.

We use it because Ollama's OpenAI-compatible endpoint truncates long prompts and overrides the
model's sampling settings.
"""

from typing import Any

from pydantic import BaseModel

from kibitz.core.players import Usage
from kibitz.providers.faults import classify, unfinished
from kibitz.providers.settings import ModelSettings
from kibitz.providers.wires import base
from kibitz.providers.wires.base import Completion, Count, Ending, Json, Request, Terms, Text, Wire

_ENDINGS: dict[str, Ending] = {"stop": "complete", "length": "cut_off"}
_REPEATS = 25
"""A stream that ends with this many equal tokens counts as a reply that was cut off.

Ollama stops a model that repeats one token about 30 times, and sends no final event.
"""
_OWN_FIELDS = ("options", "think", "format", "keep_alive", "logprobs", "top_logprobs")


def _body(settings: ModelSettings, request: Request, terms: Terms) -> Json:
    # Other servers take settings such as `seed` at the top level. Ollama wants them in `options`.
    extra = {name: value for name, value in settings.extra_body.items() if name in _OWN_FIELDS}
    options = {name: value for name, value in settings.extra_body.items() if name not in extra}
    options = (
        {"num_ctx": terms.context, "num_predict": terms.cap} | base.sampling(settings) | options
    )
    thoughts = base.reused("thinking", request, terms, extra="thoughts")
    messages = [
        {**message, "thinking": thoughts[at]} if at in thoughts else message
        for at, message in enumerate(request.messages)
    ]
    fields: Json = {"messages": messages, "options": options}
    fields |= {"truncate": False, "shift": False}
    if effort := settings.reasoning_effort:
        fields["think"] = False if effort == "none" else effort
    if request.options:
        fields["format"] = base.answer_schema(request.options)
    return base.laid_over(fields, extra)


class _Fold:
    def __init__(self) -> None:
        self._last: Json = {}
        self._pieces: dict[str, list[str]] = {"content": [], "thinking": []}

    def add(self, event: Any) -> None:
        self._last = event
        for name, pieces in self._pieces.items():
            pieces.append(event.get("message", {}).get(name) or "")

    def body(self) -> Json:
        body = self._last | {"message": {name: "".join(p) for name, p in self._pieces.items()}}
        tokens = [(a + b).strip() for a, b in zip(*self._pieces.values(), strict=True)][-_REPEATS:]
        is_looping = len(tokens) == _REPEATS and len(set(tokens)) == 1
        return {"done_reason": "length"} | body if is_looping else body


class _Message(BaseModel):
    content: Text = ""
    thinking: Text = ""


class _Response(BaseModel):
    message: _Message = _Message()
    done: bool = True
    done_reason: Text = ""
    error: Any = None
    prompt_eval_count: Count = 0
    eval_count: Count = 0
    model: Text = ""


def _parse(raw: Any) -> Completion:
    response = _Response.model_validate(raw)
    if response.error:
        fault = classify(200, raw, {})
        fault.in_doubt = bool(response.message.content or response.message.thinking)
        raise fault
    if response.done_reason not in _ENDINGS:
        raise unfinished(response.done_reason)
    counted = Usage(response.prompt_eval_count, output=response.eval_count)
    usage = counted if response.done else None
    said, ending = response.message, _ENDINGS[response.done_reason]
    kept = base.reusable(thinking=said.thinking)
    return Completion(
        ending, said.content, said.thinking, usage, model=response.model, reusable=kept
    )


OLLAMA = Wire("/api/chat", "/v1/models", _body, _Fold, _parse, event_prefix=b"")
