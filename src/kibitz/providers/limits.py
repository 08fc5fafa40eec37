"""What a provider says of its rate limits, in headers and in errors."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_PART = r"(\d{1,9}(?:\.\d{1,9})?)(ms|s|m|h)"
# Gemini's `retryDelay`, and the words of OpenAI and Groq.
_ASKED = re.compile(rf"(?:retrydelay\W{{1,6}}|(?:try again|retry) in )((?:{_PART})+)")
_FORMS = ("x-ratelimit-{part}-{what}", "anthropic-ratelimit-{what}-{part}")
_COUNTED = ("requests", "tokens", "input-tokens", "output-tokens")


def retry_after(headers: Mapping[str, str], words: str = "") -> float | None:
    """The seconds to wait, from the headers or else from an error's lower-case `words`."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) * unit):
                return max(0.0, seconds)
    with suppress(KeyError, ValueError, OverflowError):
        at = parsedate_to_datetime(headers["retry-after"])
        return max(0.0, at.replace(tzinfo=at.tzinfo or UTC).timestamp() - time.time())
    asked = _ASKED.search(words)
    return _duration(asked[1]) if asked else None


def stated_rate(headers: Mapping[str, str]) -> float | None:
    """Requests a second, once none are left: the limit, over the time that it takes to refill."""
    limit, left, reset = (_header(headers, "requests", p) for p in ("limit", "remaining", "reset"))
    with suppress(ValueError, ZeroDivisionError):
        seconds = _duration(reset) or datetime.fromisoformat(reset).timestamp() - time.time()
        if int(left) == 0 and (rate := int(limit) / seconds) > 0:
            return rate
    return None


def stated_limits(headers: Mapping[str, str]) -> dict[str, str]:
    return {what: limit for what in _COUNTED if (limit := _header(headers, what, "limit"))}


def _header(headers: Mapping[str, str], what: str, part: str) -> str:
    names = (form.format(what=what, part=part) for form in _FORMS)
    return next((headers[name] for name in names if name in headers), "")


def _duration(text: str) -> float:
    """Of "6m0s", for example."""
    return sum(float(number) * _UNITS[unit] for number, unit in re.findall(_PART, text))
