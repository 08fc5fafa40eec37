"""Sorts a provider's errors by what should be done about them."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from kibitz.core.players import Usage


class Kind(Enum):
    PASSING = auto()
    """Try this call again."""
    BUSY = auto()
    """Try again, and hold back every call to the provider meanwhile."""
    CROWDED = auto()
    """As busy, and keep fewer calls in flight."""
    UNREACHABLE = auto()
    TIMEOUT = auto()
    KEY = auto()
    MONEY = auto()
    REJECTED = auto()
    """The request itself is at fault, so sending it again cannot help."""
    OVERFLOW = auto()
    REFUSAL = auto()
    CUT_OFF = auto()
    """Some providers send an error in place of a reply that reached the output cap."""
    OVERSIZE = auto()


TEMPORARY = (Kind.PASSING, Kind.BUSY, Kind.CROWDED, Kind.UNREACHABLE, Kind.TIMEOUT)
MORE_CONTEXT = (
    "Give the server more context (Ollama: OLLAMA_CONTEXT_LENGTH; llama.cpp: -c, which its slots "
    'share) or lower --max-tokens. A new run could use memory = "summary".'
)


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


_MONEY = (
    *("insufficient_quota", "credit_balance", "spend_limit", "usage_limit", "billing_error"),
    *("credit balance", "spend limit", "usage limit", "insufficient balance", "payment_required"),
    *("insufficient credit", "key limit exceeded", "budget limit", "budget exceeded"),
    "token_limit_exceeded",
)
_OVERFLOW = (
    *("context_length_exceeded", "exceed_context_size", "maximum context length"),
    *("prompt is too long", "exceeds the maximum number of tokens", "context window"),
    *("context size", "context limit", "request_too_large", "string_too_long"),
)
_REFUSAL = ("content_policy_violation", "refusal", "content_filter")
# Under a general code. OpenAI's is "invalid_prompt", which at OpenRouter is a malformed message.
_FILTERED = ("violating our usage polic", "content filtering policy", "content exists risk")
_CUT_OFF = ("max_tokens_exceeded", "model output limit was reached")
_BAD_KEY = ("api key not valid", "api_key_invalid", "invalid_api_key", "pass a valid api key")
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
    if status == 200:
        status = int(labels[1]) if labels[1].isdecimal() and len(labels[1]) == 3 else 502
    status = _STATUS_OF_TYPE.get(labels[0], status)
    wait = retry_after(headers)
    message = f"HTTP {status}: {error.get('message') or error.get('detail') or 'no message'}"
    # Not the whole metadata: a moderation notice quotes the prompt, which players write.
    said = [*labels, message, error.get("error_code"), error.get("details"), metadata.get("raw")]
    words = " ".join(map(str, said)).lower()

    def says(phrases: tuple[str, ...]) -> bool:
        return any(phrase in words for phrase in phrases)

    in_flight = metadata.get("limit_source") == "openrouter_in_flight_budget"
    told_to_retry = headers.get("x-should-retry")
    filtered = "flagged_input" in metadata or (status == 400 and says(_FILTERED))
    if status == 402 and (wait is not None or in_flight):
        kind = Kind.CROWDED
    elif any(label in _REFUSAL for label in labels) or filtered:
        kind = Kind.REFUSAL
    elif says(_CUT_OFF):
        kind = Kind.CUT_OFF
    elif status == 402 or (status < 500 and says(_MONEY)):
        kind = Kind.MONEY
    elif status == 413 or (status != 429 and says(_OVERFLOW)):
        kind = Kind.OVERFLOW
    elif status in (401, 403) or says(_BAD_KEY):
        kind = Kind.KEY
    elif told_to_retry == "false":
        kind = Kind.REJECTED
    elif status in (408, 409, 429) or status >= 500 or told_to_retry == "true":
        kind = Kind.BUSY if status in (429, 503, 529) or wait is not None else Kind.PASSING
    else:
        kind = Kind.REJECTED
    # A 401 often quotes part of the key.
    return Fault(kind, "HTTP 401" if status == 401 else message, wait, kind is Kind.CUT_OFF)


def retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) * unit):
                return max(0.0, seconds)
    with suppress(KeyError, ValueError, OverflowError):
        at = parsedate_to_datetime(headers["retry-after"])
        return max(0.0, at.replace(tzinfo=at.tzinfo or UTC).timestamp() - time.time())
    return None
