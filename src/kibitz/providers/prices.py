"""Works out what a call costs. An unknown cost is None, never zero."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from kibitz.core.players import Usage
from kibitz.providers.hosts import usual_host
from kibitz.providers.settings import ModelSettings, Price

_OWN_MACHINE = Price(input=0, output=0)
_HALF_PRICE = ("flex", "batch")
_DEARER = ("priority", "fast", "ultrafast")
_DEARER_MULTIPLE = 2.0
"""The multiple of the standard price to assume for a premium tier that the price table lacks."""
_UNRESTRICTED = ("", "global", "not_available")
_PEAK_HOUR, _QUIET_HOUR = 2, 20
"""One hour (in UTC) inside DeepSeek's peak-price period, and one hour outside it."""
_SATURDAY = 5


def cost_of(
    settings: ModelSettings,
    usage: Usage,
    tier: str | None = None,
    region: str = "",
    at: datetime | None = None,
) -> float | None:
    """Returns the dollars that `usage` costs, or None if the model's price is unknown.

    `tier` and `region` say how the call was served. They default to what `settings` asks for.
    """
    quirks, tier, at = settings.quirks, tier or asked_tier(settings), at or datetime.now(UTC)
    # Weekends have no peak hours, but the price table does not know that, so use an off-peak hour.
    if quirks.peak_hours and at.weekday() >= _SATURDAY:
        at = at.replace(hour=_QUIET_HOUR)

    def listed(tokens: Usage) -> float:
        return _list_cost(settings, tokens, at) or 0.0

    if (cost := _list_cost(settings, usage, at)) is None:
        return None
    if tier == "batch" and quirks.batch_cache_write and (written := usage.written):
        short_cache = listed(Usage(written, written=written))
        cost += quirks.batch_cache_write * listed(Usage(written)) - short_cache
    if tier in _DEARER:
        usual, dearer = (_table_cost(settings, Usage(1, output=1), at, t) for t in ("", tier))
        cost *= dearer / usual if usual and dearer and dearer > usual else _DEARER_MULTIPLE
    # The discount is not assumed at a router, which may have no host that offers the cheap tier.
    elif tier in _HALF_PRICE and not quirks.routes:
        reads = 0 if quirks.discounts_cache_reads else listed(Usage(usage.cached, usage.cached))
        cost = (cost + reads) / 2
    is_regional = (region or _asked_region(settings)) not in _UNRESTRICTED
    return cost * quirks.regional_price if is_regional else cost


def worst_case(
    settings: ModelSettings, prompt_tokens: int, cap: int, tier: str | None = None
) -> float | None:
    """The most that a call can cost, given what the provider may charge without being asked."""
    quirks, at = settings.quirks, datetime.now(UTC)
    # Assume the regional surcharge and the peak price. An account can be tied to a region without
    # our knowing, and peak hours can begin while a call is under way.
    region = _asked_region(settings) or "any"
    if quirks.peak_hours:
        at = at.replace(hour=_PEAK_HOUR)
    most = Usage(prompt_tokens, output=cap + quirks.uncapped_reasoning)
    costs = [
        cost_of(settings, replace(most, written=written), tier, region, at)
        for written in (0, prompt_tokens)
    ]
    return None if None in costs else max(cost or 0.0 for cost in costs)


def is_priced(settings: ModelSettings) -> bool:
    return _list_cost(settings, Usage(), None) is not None


def asked_tier(settings: ModelSettings) -> str:
    """Returns the service tier that the settings ask for. Anthropic's fast mode counts as one."""
    if settings.extra_body.get("speed") == "fast":
        return "fast"
    return str(settings.extra_body.get("service_tier") or settings.served_tier)


def _asked_region(settings: ModelSettings) -> str:
    return str(settings.extra_body.get("inference_geo") or "")


def _list_cost(settings: ModelSettings, usage: Usage, at: datetime | None) -> float | None:
    """Returns the standard cost of `usage`, from the player's `price` or else `genai-prices`."""
    read = min(usage.cached, usage.prompt)
    written = min(usage.written, usage.prompt - read)
    price = settings.price or (_OWN_MACHINE if _is_local(settings) else None)
    if price is None:
        return _table_cost(settings, Usage(usage.prompt, read, written, usage.output), at)
    return (
        (usage.prompt - read - written) * price.input
        + read * (price.input if price.cache_read is None else price.cache_read)
        + written * (price.input if price.cache_write is None else price.cache_write)
        + usage.output * price.output
    ) / 1e6


def _is_local(settings: ModelSettings) -> bool:
    """Returns whether the model runs on the user's own Ollama, and not at the paid ollama.com."""
    if not settings.quirks.free_locally:
        return False
    host = urlsplit(settings.base_url or f"//{usual_host(settings.model)}").hostname
    return not f".{host}".endswith(".ollama.com")


def _table_cost(
    settings: ModelSettings, usage: Usage, at: datetime | None, tier: str = ""
) -> float | None:
    if not settings.quirks.price_id:
        return None
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=usage.prompt,
        cache_read_tokens=usage.cached,
        cache_write_tokens=usage.written,
        output_tokens=usage.output,
    )
    context: Mapping[str, Any] | None = {"service_tier": tier, "speed": tier} if tier else None
    for seller, model in _names_in_table(settings):
        with suppress(LookupError):
            found = genai_prices.calc_price(
                tokens, model, provider_id=seller, genai_request_timestamp=at, price_context=context
            )
            return float(found.total_price)
    return None


def _names_in_table(settings: ModelSettings) -> list[tuple[str, str]]:
    """Returns the (seller, model name) pairs to look up in the price table, best first."""
    quirks, name = settings.quirks, settings.sent_model_id
    names = [(quirks.price_id, name)]
    if quirks.default_vendor:
        names.append((quirks.price_id, name.removeprefix(quirks.default_vendor)))
    maker, _, own_name = name.partition("/")
    # A router charges the price of the model's maker, and the table lists a new model under its
    # maker before it lists it under the router.
    if quirks.routes and own_name:
        names += [(maker, own_name), (maker, own_name.replace(".", "-"))]
    return names
