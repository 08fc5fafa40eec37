"""Sorts a provider's errors by what should be done about them."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from kibitz.core.players import Usage
from kibitz.providers.limits import retry_after, stated_rate


class Kind(Enum):
    PASSING = auto()
    """Try this call again."""
    LIMITED = auto()
    """Try again, and send the model's calls at a lower rate."""
    BUSY = auto()
    """Try again, and hold back every call to the model meanwhile."""
    CROWDED = auto()
    """As busy, and keep fewer calls in flight."""
    UNREACHABLE = auto()
    TIMEOUT = auto()
    KEY = auto()
    FORBIDDEN = auto()
    MONEY = auto()
    DAILY = auto()
    """The day's allowance is used up."""
    TOO_LARGE = auto()
    """The request and its output cap are more than the account may ask for at once."""
    REJECTED = auto()
    """The request itself is at fault, so sending it again cannot help."""
    OVERFLOW = auto()
    BLOCKED = auto()
    CUT_OFF = auto()
    """Some providers send an error in place of a reply that reached the output cap."""
    OVERSIZE = auto()


TEMPORARY = (Kind.PASSING, Kind.LIMITED, Kind.BUSY, Kind.CROWDED, Kind.UNREACHABLE, Kind.TIMEOUT)
EXTRAS = {
    "usage": ("stream_options", "include_usage"),
    "replay": ("signature", "encrypted", "reasoning_details", "extra_content"),
    "summary": ("summar", "thinking", "include_thoughts"),
    "reasoning": ("reasoning", "encrypted"),
    "cache": ("prompt_cache",),
    "tier": ("service_tier",),
    "stream": ("stream",),
    "responses": ("http 404", "http 405", "http 501"),
}
"""What we send unasked and can do without, and the words with which a server refuses each."""


@dataclass
class Fault(Exception):
    kind: Kind
    message: str
    wait: float | None = None
    """Seconds, where the provider asked for a pause."""
    in_doubt: bool = False
    """The provider may have done the work and charged for it."""
    usage: Usage | None = None
    cost: float | None = None
    cut_short: bool = False
    """The connection ended or fell silent, so all of the reply may have come before."""
    upstream: bool = False
    """A router passed it on from one of its hosts, and another host might do better."""
    rate: float | None = None
    """Requests a second, where the provider stated its limit."""


def unfinished(ending: str) -> Fault:
    return Fault(Kind.PASSING, f"the reply ended with {ending or None!r}", in_doubt=True)


_MONEY = (
    *("insufficient_quota", "credit_balance", "spend_limit", "usage_limit", "billing_error"),
    *("credit balance", "spend limit", "usage limit", "insufficient balance", "payment_required"),
    *("insufficient credit", "key limit exceeded", "budget limit", "budget exceeded"),
    "token_limit_exceeded",
)
_OVERFLOW = (
    *("context_length_exceeded", "exceed_context_size", "maximum context length"),
    *("prompt is too long", "exceeds the maximum number of tokens", "context window"),
    *(
        "context size",
        "context limit",
        "exceeds the context length",
        "request_too_large",
        "string_too_long",
    ),
)
_REFUSAL = ("content_policy_violation", "refusal", "content_filter")
# Under a general code. OpenAI's is "invalid_prompt", which at OpenRouter is a malformed message.
_FILTERED = ("violating our usage polic", "content filtering policy", "content exists risk")
_CUT_OFF = ("max_tokens_exceeded", "model output limit was reached")
_BAD_KEY = ("api key not valid", "api_key_invalid", "invalid_api_key", "pass a valid api key")
_DAILY = re.compile(r"per[ _-]?day|\b[rt]pd\b|daily")
_TOO_LARGE = ("request too large for", "fewer max_tokens", "requires more system memory")
_TURNED_AWAY = (503, 529, 501)
"""Like most 4xx, these come before any work is done. Any other failure may have been billed."""
_FROM_A_GATEWAY = re.compile(
    r"<html|upstream (?:connect|reset|request)|time[d ]*-?out", re.IGNORECASE
)
"""A gateway may send one of those after the provider behind it has done the work."""
_STATUS_OF_TYPE = {
    "rate_limit_exceeded": 429,
    "provider_overloaded": 503,
    "overloaded_error": 529,
    "provider_unavailable": 502,
    "timeout": 504,
    "server": 500,
    "authentication": 401,
    "permission_denied": 403,
    "payment_required": 402,
    "payload_too_large": 413,
    **dict.fromkeys(("invalid_request", "invalid_prompt", "not_found", "unprocessable"), 400),
    **dict.fromkeys(("token_limit_exceeded", "precondition_failed"), 400),
}


def classify(status: int, body: Any, headers: Mapping[str, str]) -> Fault:
    """The fault in an error response, or in an error that came with status 200."""
    if isinstance(body, list) and len(body) == 1:  # Gemini wraps its error in an array.
        body = body[0]
    error = body.get("error", body) if isinstance(body, dict) else body
    if not isinstance(error, dict):
        error = {"message": error or ""}
    metadata = error["metadata"] if isinstance(error.get("metadata"), dict) else {}
    labels = [
        str(label) for label in (metadata.get("error_type"), *map(error.get, ("code", "type")))
    ]
    accepted = status == 200
    if accepted:
        coded = int(labels[1]) if labels[1].isdecimal() and len(labels[1]) == 3 else 502
        status = _STATUS_OF_TYPE.get(labels[1]) or _STATUS_OF_TYPE.get(labels[2], coded)
    turned_away = status in _TURNED_AWAY and not _FROM_A_GATEWAY.search(str(error.get("message")))
    in_doubt = status != 429 if accepted else status == 408 or (status >= 500 and not turned_away)
    status = _STATUS_OF_TYPE.get(labels[0], status)
    message = f"HTTP {status}: {error.get('message') or error.get('detail') or 'no message'}"
    if raw := metadata.get("raw"):
        message += f" ({metadata.get('provider_name') or 'its host'}: {_inner_message(raw)})"
    # Not the whole metadata: a moderation notice quotes the prompt, which players write.
    said = [
        *labels,
        message,
        error.get("error_code"),
        error.get("details"),
        error.get("param"),
        raw,
    ]
    words = " ".join(map(str, said)).lower()
    wait = retry_after(headers, words)
    kind = _kind(status, labels, metadata, words, wait, headers.get("x-should-retry"))
    in_doubt |= kind is Kind.CUT_OFF or (kind is Kind.BLOCKED and "output" in words)
    upstream = "raw" in metadata or "provider_name" in metadata
    if status == 401 and not upstream:
        message = "HTTP 401"  # It often quotes part of the key.
    elif isinstance(error.get("param"), str) and error["param"] not in message:
        message += f" ({error['param']})"
    return Fault(kind, message, wait, in_doubt, upstream=upstream, rate=stated_rate(headers))


def _kind(
    status: int,
    labels: list[str],
    metadata: Mapping[str, Any],
    words: str,
    wait: float | None,
    told_to_retry: str | None,
) -> Kind:
    def says(phrases: tuple[str, ...]) -> bool:
        return any(phrase in words for phrase in phrases)

    in_flight = metadata.get("limit_source") == "openrouter_in_flight_budget"
    filtered = "flagged_input" in metadata or (status == 400 and says(_FILTERED))
    if status == 402 and (wait is not None or in_flight):
        return Kind.CROWDED
    if any(label in _REFUSAL for label in labels) or filtered:
        return Kind.BLOCKED
    if says(_CUT_OFF):
        return Kind.CUT_OFF
    if says(_TOO_LARGE):
        return Kind.TOO_LARGE
    if status == 402 or (status < 500 and says(_MONEY)):
        return Kind.MONEY
    if status == 429 and _DAILY.search(words):
        return Kind.DAILY
    if status == 413 or (status != 429 and says(_OVERFLOW)):
        return Kind.OVERFLOW
    if status == 401 or says(_BAD_KEY):
        return Kind.KEY
    if status == 403:
        return Kind.FORBIDDEN
    if told_to_retry == "false" or status == 501:
        return Kind.REJECTED
    if status == 429:
        return Kind.LIMITED
    if status in (408, 409) or status >= 500 or told_to_retry == "true":
        return Kind.BUSY if status in (503, 529) or wait is not None else Kind.PASSING
    return Kind.REJECTED


def _inner_message(raw: Any) -> Any:
    """A router passes on its host's whole error, often as JSON in a string."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        inner = json.loads(raw) if isinstance(raw, str) else raw
        return (inner[0] if isinstance(inner, list) else inner)["error"]["message"]
    return raw
