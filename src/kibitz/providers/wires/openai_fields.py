"""The fields that only OpenAI takes, on either of its wires."""

import re
from hashlib import blake2b

from kibitz.providers.settings import ModelSettings
from kibitz.providers.wires.base import Json, Request, Terms

BREAKPOINT = {"prompt_cache_breakpoint": {"mode": "explicit"}}


def charges_for_cache_writes(settings: ModelSettings, terms: Terms) -> bool:
    """From GPT-5.6 on, which is also when a request can say what to cache."""
    version = re.match(r"gpt-(\d+(?:\.\d+)?)", settings.model_id)
    return version is not None and float(version[1]) >= 5.6 and "cache" not in terms.without


def fields(settings: ModelSettings, request: Request, terms: Terms) -> Json:
    shared = "".join(message["content"] for message in request.messages[: 1 + request.growing])
    found: Json = {"prompt_cache_key": blake2b(shared.encode(), digest_size=12).hexdigest()}
    if charges_for_cache_writes(settings, terms) and not request.growing:
        found["prompt_cache_options"] = {"mode": "explicit"}  # Only the rules are read again.
    if terms.tier == "standard" and "tier" not in terms.without:
        found["service_tier"] = "default"  # A project's own default may be a dearer one.
    return found
