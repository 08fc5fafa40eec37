"""What the wire protocols have in common."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import pairwise
from types import MappingProxyType
from typing import Annotated, Any, Literal, NamedTuple, Protocol

from pydantic import BeforeValidator, Field

from kibitz.core.players import Message, Usage
from kibitz.providers.efforts import Wish
from kibitz.providers.settings import ModelSettings

Ending = Literal["complete", "cut_off", "refusal", "blocked"]
Json = dict[str, Any]
BLOCKED_FOR = "The provider gave this reason for the block: "
"""Opens the stored reasoning of a blocked reply, if the provider said why."""
_SIGNED = {"chat", "messages", "responses"}
"""The names under which the wires pack signed reasoning."""

Count = Annotated[int, Field(ge=0, le=10**9), BeforeValidator(lambda count: count or 0)]
Text = Annotated[str, BeforeValidator(lambda text: text or "")]


class Request(NamedTuple):
    messages: Sequence[Message]
    """One system message, then strictly alternating turns."""
    options: Sequence[str] | None = None
    """If these are given, a schema makes the server pick one of them."""
    growing: bool = False
    """Later requests will start with this one, so all of it is worth caching."""
    reasonings: Mapping[int, str] = MappingProxyType({})
    """What `Completion.reusable` held for earlier replies, by their places in `messages`."""
    most_tokens: int = 0
    """A bound on the length of the prompt."""
    cuts: Sequence[int] = ()
    """Places in the last message up to which it matches an earlier or a later request."""

    @property
    def has_signed_reasoning(self) -> bool:
        """A provider may count such reasoning in one prompt and leave it out of the next."""
        return any(json.loads(text).keys() & _SIGNED for text in self.reasonings.values())


@dataclass(frozen=True)
class Terms:
    """How one try at a request is made."""

    cap: int
    without: Collection[str] = ()
    """The names in `faults.EXTRAS` that this server has refused."""
    context: int = 0
    """The window to ask for, where the server lets us choose."""
    tier: str = "standard"
    max_price: Mapping[str, float] | None = None
    """The highest price of a host that a router may pick, in dollars per million tokens."""


class Completion(NamedTuple):
    ending: Ending
    text: str
    reasoning: str = ""
    usage: Usage | None = None
    cost: float | None = None
    """The dollars that the provider reported, if it did."""
    model: str = ""
    host: str = ""
    tier: str = ""
    """The provider's name for the tier that served the call."""
    reusable: str = ""
    """Reasoning in the form in which the provider takes it back."""
    speed: str = ""
    region: str = ""
    """Anthropic states the speed and the region of a call, and both change its price."""
    waivable: bool = False
    """Whether this is a refusal of the kind that Anthropic does not bill."""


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


def reusable(**parts: Any) -> str:
    """Pack what has to go back with a reply in later requests, under a name for each kind."""
    kept = {name: part for name, part in parts.items() if part}
    return json.dumps(kept) if kept else ""


def restarting(packed: str) -> str:
    """Mark a reply that was written without the signed reasoning of the replies before it.

    Newer Claude models bind their reasoning to all that came before it, so that earlier reasoning
    has to stay out of the rest of the conversation.
    """
    return reusable(**json.loads(packed or "{}") | {"restart": True})


def reused(name: str, request: Request, terms: Terms, extra: str = "replay") -> dict[int, Any]:
    """What earlier replies packed under `name`, by their places, unless `extra` was refused."""
    found: dict[int, Any] = {}
    for at, text in request.reasonings.items() if extra not in terms.without else ():
        packed = json.loads(text)
        if packed.get("restart") and extra == "replay":
            found.clear()
        if name in packed:
            found[at] = packed[name]
    return found


def reasoning(settings: ModelSettings, terms: Terms) -> Json:
    summary = "summary" not in terms.without
    wish = Wish(settings.model_id, settings.reasoning_effort, summary, terms.cap)
    return dict(settings.quirks.reasoning(wish))


def cache_key(request: Request) -> str:
    """A key that is the same for all the requests that can share a cache."""
    shared = "".join(message["content"] for message in request.messages[: 1 + request.growing])
    return blake2b(shared.encode(), digest_size=12).hexdigest()


def cache_marker(terms: Terms) -> Json:
    """Batches use the one-hour cache, as the five-minute one would expire between waves."""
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
    """Add the user's fields. Tables are merged, apart from `thinking`, whose keys go together."""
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
