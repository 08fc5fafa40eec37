"""The fields that only OpenAI and Azure take, on either of their wires."""

import re

from kibitz.providers.settings import ModelSettings
from kibitz.providers.wires.base import Json, Request, Terms, cache_key

BREAKPOINT = {"prompt_cache_breakpoint": {"mode": "explicit"}}


def charges_for_cache_writes(settings: ModelSettings, terms: Terms) -> bool:
    """True from GPT-5.6 on. Those models also let a request say what to cache."""
    version = re.match(r"gpt-(\d+(?:\.\d+)?)", settings.model_id)
    return version is not None and float(version[1]) >= 5.6 and "cache" not in terms.without


def fields(settings: ModelSettings, request: Request, terms: Terms) -> Json:
    found: Json = {} if "cache" in terms.without else {"prompt_cache_key": cache_key(request)}
    is_read_again = request.growing and "history" not in terms.without
    if charges_for_cache_writes(settings, terms) and not is_read_again:
        found["prompt_cache_options"] = {"mode": "explicit"}  # This caches only the rules.
    if terms.tier == "standard" and "tier" not in terms.without:
        found["service_tier"] = "default"  # A project's own default may be a dearer tier.
    return found
