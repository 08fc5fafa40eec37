"""The request fields that only OpenAI and Azure take, in Chat Completions and in Responses."""

import re

from kibitz.providers.settings import ModelSettings
from kibitz.providers.wires.base import Json, Request, Terms, cache_key

BREAKPOINT = {"prompt_cache_breakpoint": {"mode": "explicit"}}


def charges_for_cache_writes(settings: ModelSettings, terms: Terms) -> bool:
    """Returns whether the model charges for cache writes and lets a request mark what to cache.

    This holds from GPT-5.6 on, unless the server has refused our cache fields.
    """
    version = re.match(r"gpt-(\d+(?:\.\d+)?)", settings.model_id)
    return version is not None and float(version[1]) >= 5.6 and "cache" not in terms.without


def fields(settings: ModelSettings, request: Request, terms: Terms) -> Json:
    found: Json = {} if "cache" in terms.without else {"prompt_cache_key": cache_key(request)}
    is_read_again = request.growing and "history" not in terms.without
    if charges_for_cache_writes(settings, terms) and not is_read_again:
        # In explicit mode only the system message, which holds the game's rules, is cached.
        found["prompt_cache_options"] = {"mode": "explicit"}
    if terms.tier == "standard" and "tier" not in terms.without:
        # Ask for the standard tier by name, since the user's OpenAI project may default to a dearer
        # one.
        found["service_tier"] = "default"
    return found
