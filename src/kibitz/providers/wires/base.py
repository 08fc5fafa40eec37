"""Defines the types and helpers that all the providers' API protocols share."""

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
"""The prefix of the stored reasoning of a blocked reply, when the provider gave a reason."""
_SIGNED = {"chat", "messages", "responses"}
"""The keys under which each protocol stores reasoning that carries the provider's signature."""

Count = Annotated[int, Field(ge=0, le=10**9), BeforeValidator(lambda count: count or 0)]
Text = Annotated[str, BeforeValidator(lambda text: text or "")]


class Request(NamedTuple):
    messages: Sequence[Message]
    """The messages to send: one system message, and then user and assistant messages in strict
    alternation.
    """
    options: Sequence[str] | None = None
    """The allowed answers. If they are given, a JSON schema makes the server pick one of them."""
    growing: bool = False
    """Whether later requests will start with this one's messages, so all are worth caching."""
    reasonings: Mapping[int, str] = MappingProxyType({})
    """The reasoning to send back with each earlier reply, by the reply's index in `messages`."""
    most_tokens: int = 0
    """An upper bound on the number of tokens in the prompt."""
    cuts: Sequence[int] = ()
    """Offsets in the last message at which a cached prefix may end.

    The text up to each offset is the same as in an earlier or a later request.
    """

    @property
    def has_signed_reasoning(self) -> bool:
        """Whether the request sends back earlier reasoning that carries the provider's signature.

        A provider may count such reasoning in one prompt's tokens and leave it out of the next.
        """
        return any(json.loads(text).keys() & _SIGNED for text in self.reasonings.values())


@dataclass(frozen=True)
class Terms:
    """The choices for one attempt at a request, such as its output cap and service tier."""

    cap: int
    without: Collection[str] = ()
    """The names of the optional features, such as caching, to leave out of the request.

    `faults.EXTRAS` lists the names.
    """
    context: int = 0
    """The context window to ask for, in tokens, where the server lets us choose."""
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
    """The model's reasoning as JSON, in the form in which later requests send it back."""
    speed: str = ""
    region: str = ""
    """The region in which Anthropic says that it served the call.

    The region changes the call's price.
    """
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
    """Reads a reply's body. It raises a `Fault` for an error or an unfinished reply."""
    event_prefix: bytes = b"data:"
    """The prefix of each line of a stream that holds an event."""


def reusable(**parts: Any) -> str:
    """Packs into JSON the parts of a reply, such as reasoning, that later requests send back.

    Empty parts are dropped, and the result is "" if none is left.
    """
    kept = {name: part for name, part in parts.items() if part}
    return json.dumps(kept) if kept else ""


def restarting(packed: str) -> str:
    """Marks a reply that was written without the signed reasoning of the replies before it.

    Newer Claude models tie their reasoning to everything that came before it. So once the earlier
    reasoning has been left out of one request, it has to stay out of all later requests.
    """
    return reusable(**json.loads(packed or "{}") | {"restart": True})


def reused(name: str, request: Request, terms: Terms, extra: str = "replay") -> dict[int, Any]:
    """Returns the data that earlier replies stored under `name`, by each reply's message index.

    `extra` names the optional feature that sends this data back. If the server has refused that
    feature, the result is empty.
    """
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
    """Returns the `cache_control` value that asks the provider to cache a prompt.

    Batches use the one-hour cache, since the five-minute cache would expire before the next batch.
    """
    return {"type": "ephemeral", "ttl": "1h"} if terms.tier == "batch" else {"type": "ephemeral"}


def cached(text: str, terms: Terms) -> list[Json]:
    return [{"type": "text", "text": text, "cache_control": cache_marker(terms)}]


def cached_in_parts(text: str, cuts: Sequence[int], terms: Terms) -> list[Json]:
    """Splits `text` into blocks at the offsets `cuts`, and asks to cache all but the last block.

    A cached prefix can end only where a block ends, so we split where earlier requests did.
    """
    parts = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
    blocks: list[Json] = [{"type": "text", "text": part} for part in parts]
    blocks[-2]["cache_control"] = cache_marker(terms)
    return blocks


def sampling(settings: ModelSettings) -> Json:
    given = {"temperature": settings.temperature, "top_p": settings.top_p}
    return {name: value for name, value in given.items() if value is not None}


def laid_over(fields: Json, extra: Mapping[str, Any]) -> Json:
    """Returns the request's `fields` with the user's `extra` fields laid over them.

    Two dicts under the same key are merged. `thinking` is replaced whole, because its keys depend
    on each other.
    """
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
