"""Reads a provider's rate limits and requested waits from its headers and error messages."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_PART = r"(\d{1,9}(?:\.\d{1,9})?)(ms|s|m|h)"
# This matches a wait given as Gemini's `retryDelay`, or as OpenAI's and Groq's "try again in 6s".
_ASKED = re.compile(rf"(?:retrydelay\W{{1,6}}|(?:try again|retry) in )((?:{_PART})+)")
_LIMIT_HEADERS = ("x-ratelimit-limit-{}", "anthropic-ratelimit-{}-limit")
_COUNTED = ("requests", "tokens", "input-tokens", "output-tokens")


def retry_after(headers: Mapping[str, str], words: str = "") -> float | None:
    """Returns the seconds that the provider asks us to wait, or None if it does not say.

    The headers are read first, and then `words`, which is the error's text in lower case.
    """
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) * unit):
                return max(0.0, seconds)
    with suppress(KeyError, ValueError, OverflowError):
        at = parsedate_to_datetime(headers["retry-after"])
        return max(0.0, at.replace(tzinfo=at.tzinfo or UTC).timestamp() - time.time())
    asked = _ASKED.search(words)
    return _duration(asked[1]) if asked else None


def stated_limits(headers: Mapping[str, str]) -> dict[str, str]:
    names = ((what, form.format(what)) for what in _COUNTED for form in _LIMIT_HEADERS)
    return {what: headers[name] for what, name in names if headers.get(name)}


def _duration(text: str) -> float:
    """The seconds in a duration such as "6m0s"."""
    return sum(float(number) * _UNITS[unit] for number, unit in re.findall(_PART, text))
