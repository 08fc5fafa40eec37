"""Sorts a provider's errors by what should be done about them."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from kibitz.core.players import Usage
from kibitz.providers.limits import retry_after


class Kind(Enum):
    """The kinds of provider error, grouped by how we respond to them."""

    PASSING = auto()
    """A temporary error. Try this call again."""
    LIMITED = auto()
    """We hit a rate limit. Try again, and send the model's calls at a lower rate."""
    BUSY = auto()
    """The provider is overloaded. Try again, and hold back the model's other calls meanwhile."""
    CROWDED = auto()
    """Too many calls are in flight. Hold back the model's calls, and then send fewer at once."""
    NO_CAPACITY = auto()
    """The cheap "flex" tier is full. Only this call waits, since our rate is not the cause."""
    UNREACHABLE = auto()
    TIMEOUT = auto()
    KEY = auto()
    FORBIDDEN = auto()
    MONEY = auto()
    DAILY = auto()
    """The account has used up its daily limit."""
    TOO_LARGE = auto()
    """The request and its output cap are more than the account may ask for at once."""
    REJECTED = auto()
    """The request itself is at fault, so sending it again cannot help."""
    OVERFLOW = auto()
    BLOCKED = auto()
    CUT_OFF = auto()
    """Some providers send an error in place of a reply that reached the output cap."""
    OVERSIZE = auto()


NO_ROOM = (Kind.LIMITED, Kind.BUSY, Kind.CROWDED, Kind.NO_CAPACITY)
TEMPORARY = (*NO_ROOM, Kind.PASSING, Kind.UNREACHABLE, Kind.TIMEOUT)
EXTRAS = {
    "usage": ("stream_options", "include_usage"),
    "replay": ("signature", "encrypted", "reasoning_details", "extra_content"),
    "thoughts": ("reasoning", "thinking"),
    "phase": ("phase",),
    "max_tokens": ("use 'max_completion_tokens'",),
    "summary": ("summar", "thinking", "include_thoughts"),
    "reasoning": ("reasoning", "encrypted"),
    "cache": ("prompt_cache", "session_id"),
    "tier": ("service_tier",),
    "stream": ("stream",),
    "responses": ("http 404", "http 405", "http 501"),
}
"""Maps each optional feature of a request to the words in an error which show that the server
refused the feature.

A refused feature is left out of the next attempt. "replay" is the model's earlier reasoning, sent
back with the provider's signature, and "thoughts" is earlier reasoning that has no signature.
"""


@dataclass
class Fault(Exception):
    """A failed request to a provider."""

    kind: Kind
    message: str
    wait: float | None = None
    """The seconds that the provider asked us to wait, if it did."""
    in_doubt: bool = False
    """Whether the provider may have done the work and charged for it, despite the failure."""
    usage: Usage | None = None
    cost: float | None = None
    cut_short: bool = False
    """Whether the connection broke or timed out. The whole reply may have arrived before that."""
    upstream: bool = False
    """Whether a router passed this error on from one of its hosts. Another host might succeed."""


def unfinished(ending: str) -> Fault:
    return Fault(Kind.PASSING, f"the reply ended with {ending or None!r}", in_doubt=True)


_MONEY = (
    *("insufficient_quota", "credit_balance", "spend_limit", "usage_limit", "billing_error"),
    *("credit balance", "spend limit", "usage limit", "insufficient balance", "payment_required"),
    *("insufficient credit", "key limit exceeded", "budget limit", "budget exceeded"),
    *("token_limit_exceeded", "billing_hard_limit", "billing_not_active", "credits are depleted"),
    *("spending limit", "exceeded_current_quota_error"),
)
_NO_CAPACITY = ("flex_unavailable", "resource_unavailable", "capacity_exceeded")
_OVERFLOW = (
    *("context_length_exceeded", "exceed_context_size", "maximum context length"),
    *("prompt is too long", "exceeds the maximum number of tokens", "context window"),
    *("context size", "context limit", "exceeds the context length", "request_too_large"),
    *("string_too_long", "maximum prompt length", "input is too long", "model token limit"),
    "`inputs` tokens +",
)
_REFUSAL = (
    *("content_policy_violation", "refusal", "content_filter"),
    *("bio_policy", "cyber_policy", "misalignment_policy_violation"),
)
# These phrases show that a content filter blocked the request. The error's code does not show it,
# because the code is a general one such as "invalid_prompt".
_FILTERED = ("violating our usage polic", "content filtering policy", "content exists risk")
_CUT_OFF = ("max_tokens_exceeded", "model output limit was reached", "token repeat limit")
_BAD_KEY = ("api key not valid", "api_key_invalid", "invalid_api_key", "pass a valid api key")
_DAILY = re.compile(r"per[ _-]?day|\b[rt]pd\b|daily")
_TOO_LARGE = ("request too large for", "fewer max_tokens", "requires more system memory")
_OWN_FAILURES = (500, 501, 503, 529)
"""The 5xx statuses that a provider sends itself, and does not bill.

The others come from gateways.
"""
_FROM_A_GATEWAY = re.compile(r"<html|upstream (?:connect|reset|request)|time[d ]*-?out")
_STATUS_OF_CODE = {
    code: status
    for status, codes in {
        400: ("invalid_request", "invalid_request_error", "invalid_prompt"),
        401: ("authentication", "authentication_error"),
        402: ("payment_required",),
        403: ("permission_denied", "permission_error"),
        404: ("not_found", "not_found_error", "model_not_found"),
        412: ("precondition_failed",),
        422: ("unprocessable", "validationException"),
        413: ("payload_too_large",),
        429: ("rate_limit_exceeded", "rate_limit_error", "slow_down", "throttlingException"),
        500: ("server", "server_error", "api_error", "internalServerException"),
        502: ("provider_unavailable",),
        503: ("provider_overloaded", "server_is_overloaded", "server_overloaded"),
        504: ("timeout",),
        529: ("overloaded_error", "serviceUnavailableException"),
    }.items()
    for code in codes
}
"""Maps an error's code to an HTTP status, for errors inside a stream, which have no status."""


def classify(status: int, body: Any, headers: Mapping[str, str]) -> Fault:
    """Returns the `Fault` for an error response, or for an error inside a status 200 response.

    If the model had begun to write before the error, the caller must set the fault's `in_doubt`,
    because the call may be billed.
    """
    if isinstance(body, list) and len(body) == 1:  # Gemini wraps its error in an array.
        body = body[0]
    error = body.get("error", body) if isinstance(body, dict) else body
    if not isinstance(error, dict):
        error = {"message": error or ""}
    metadata = error["metadata"] if isinstance(error.get("metadata"), dict) else {}
    labels = [
        str(label) for label in (metadata.get("error_type"), *map(error.get, ("code", "type")))
    ]
    routers_type, code, own_type = labels
    accepted = status == 200
    # An unknown error inside a reply is treated as a 502, so the call counts as possibly billed.
    if accepted:
        numbered = int(code) if re.fullmatch(r"[45]\d\d", code) else 502
        status = _STATUS_OF_CODE.get(code) or _STATUS_OF_CODE.get(own_type, numbered)
    status = _STATUS_OF_CODE.get(routers_type, status)
    origin = "an error in the reply" if accepted else f"HTTP {status}"
    explained = error.get("message") or error.get("detail") or error.get("code") or "no message"
    message = f"{origin}: {explained}"
    if raw := metadata.get("raw"):
        message += f" ({metadata.get('provider_name') or 'its host'}: {_inner_message(raw)})"
    # Only these fields are searched for telling phrases. The rest of the metadata may quote the
    # prompt, and a player could put misleading phrases there.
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
    in_doubt = _may_be_billed(kind, status, words)
    upstream = "raw" in metadata or "provider_name" in metadata
    if status == 401 and not upstream:
        message = "HTTP 401"  # The provider's own message often quotes part of the key.
    elif isinstance(error.get("param"), str) and error["param"] not in message:
        message += f" ({error['param']})"
    return Fault(kind, message, wait, in_doubt, upstream=upstream)


def _may_be_billed(kind: Kind, status: int, words: str) -> bool:
    """Returns whether the provider may have charged for a request that ended in this error.

    A refused request is free. A gateway's error may come after the provider behind the gateway has
    done the work.
    """
    if kind is Kind.CUT_OFF or (kind is Kind.BLOCKED and "output" in words):
        return True
    if kind in (Kind.MONEY, Kind.NO_CAPACITY, Kind.BLOCKED, Kind.OVERFLOW):
        return False
    if status in _OWN_FAILURES:
        return bool(_FROM_A_GATEWAY.search(words))
    return status == 408 or status >= 500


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
    if status == 402 or says(_MONEY):
        return Kind.MONEY
    if says(_NO_CAPACITY):
        return Kind.NO_CAPACITY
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
    """Returns the message within a host's error, which a router often passes on as JSON text."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        inner = json.loads(raw) if isinstance(raw, str) else raw
        return (inner[0] if isinstance(inner, list) else inner)["error"]["message"]
    return raw
