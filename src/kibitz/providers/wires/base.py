"""What the wire protocols have in common."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from types import MappingProxyType
from typing import Annotated, Any, Literal, NamedTuple, Protocol

from pydantic import BeforeValidator, Field

from kibitz.core.players import Message, Usage
from kibitz.providers.settings import ModelSettings

Ending = Literal["complete", "cut_off", "refusal", "blocked"]
Json = dict[str, Any]

Count = Annotated[int, Field(ge=0, le=10**9), BeforeValidator(lambda count: count or 0)]
Text = Annotated[str, BeforeValidator(lambda text: text or "")]


class Request(NamedTuple):
    messages: Sequence[Message]
    """One system message, then strictly alternating turns."""
    options: Sequence[str] | None = None
    """If the server is to be made to pick one of them."""
    growing: bool = False
    """Later requests will start with this one, so all of it is worth caching."""
    reasonings: Mapping[int, str] = MappingProxyType({})
    """What `Completion.reusable` held for earlier replies, by their places in `messages`."""
    most_tokens: int = 0
    """A bound on the length of the prompt."""
    cuts: Sequence[int] = ()
    """Where earlier requests left off in the last message, and where later ones will go on."""


@dataclass(frozen=True)
class Terms:
    """How one try at a request is made."""

    cap: int
    without: Collection[str] = ()
    """Those of `faults.EXTRAS` that this server has refused."""
    context: int = 0
    """The window to ask for, where the server lets us choose."""
    tier: str = "standard"
    max_price: Mapping[str, float] | None = None
    """For a router: the dearest host that it may pick, in dollars per million tokens."""


class Completion(NamedTuple):
    ending: Ending
    text: str
    reasoning: str = ""
    usage: Usage | None = None
    cost: float | None = None
    """As the provider reported it."""
    model: str = ""
    host: str = ""
    tier: str = ""
    """The one that served it, in the provider's word."""
    reusable: str = ""
    """Reasoning in the form in which the provider takes it back."""


class Fold(Protocol):
    """Gathers a stream's events into the body that a plain reply would have had."""

    def add(self, event: Any) -> None: ...

    def body(self) -> Any: ...


@dataclass(frozen=True)
class Wire:
    path: str
    models: str
    """The path that lists the models."""
    body: Callable[[ModelSettings, Request, Terms], Json]
    fold: Callable[[], Fold]
    parse: Callable[[Any], Completion]
    """Raises a `Fault` for an error or an unfinished reply."""
    event_prefix: bytes = b"data:"
    """What the lines that hold events start with."""


def reusable(wire: str, parts: Any) -> str:
    return json.dumps({wire: parts}) if parts else ""


def reused(wire: str, request: Request, terms: Terms) -> dict[int, Any]:
    """The earlier reasoning that this wire gave, by the place of its reply."""
    kept = {} if "replay" in terms.without else request.reasonings
    return {at: parts for at, text in kept.items() if (parts := json.loads(text).get(wire))}


def cache_marker(terms: Terms) -> Json:
    """A batch may take an hour, and the usual five minutes would then be paid for nothing."""
    return {"type": "ephemeral", "ttl": "1h"} if terms.tier == "batch" else {"type": "ephemeral"}


def cached(text: str, terms: Terms) -> list[Json]:
    return [{"type": "text", "text": text, "cache_control": cache_marker(terms)}]


def cached_in_parts(text: str, cuts: Sequence[int], terms: Terms) -> list[Json]:
    """A cache can end only where a block does, so the blocks of earlier requests are kept."""
    parts = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
    blocks: list[Json] = [{"type": "text", "text": part} for part in parts]
    blocks[-2]["cache_control"] = cache_marker(terms)
    return blocks


def sampling(settings: ModelSettings) -> Json:
    given = {"temperature": settings.temperature, "top_p": settings.top_p}
    return {name: value for name, value in given.items() if value is not None}


def laid_over(fields: Json, extra: Mapping[str, Any]) -> Json:
    """A table among the user's extra fields adds to ours of the same name."""
    merged = dict(fields)
    for name, value in extra.items():
        both = isinstance(value, dict) and isinstance(fields.get(name), dict)
        merged[name] = fields[name] | value if both and name != "thinking" else value
    return merged


def answer_schema(options: Sequence[str]) -> Json:
    return {
        "type": "object",
        "properties": {"answer": {"type": "string", "enum": list(options)}},
        "required": ["answer"],
        "additionalProperties": False,
    }
