"""What a call costs. An unknown price is None, never zero."""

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
"""For a model whose dearer tier is not in the price table."""
_UNRESTRICTED = ("", "global", "not_available")
_PEAK_HOUR, _QUIET_HOUR = 2, 20
"""Hours in UTC that lie inside and outside DeepSeek's peak."""
_SATURDAY = 5


def cost_of(
    settings: ModelSettings,
    usage: Usage,
    tier: str | None = None,
    region: str = "",
    at: datetime | None = None,
) -> float | None:
    """The cost at the tier and in the region that served a call, or else those that it asks for."""
    quirks, tier, at = settings.quirks, tier or asked_tier(settings), at or datetime.now(UTC)
    if quirks.peak_hours and at.weekday() >= _SATURDAY:  # The price table knows no weekends.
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
    elif tier in _HALF_PRICE and not quirks.routes:  # A router may have no host with the tier.
        reads = 0 if quirks.discounts_cache_reads else listed(Usage(usage.cached, usage.cached))
        cost = (cost + reads) / 2
    is_regional = (region or _asked_region(settings)) not in _UNRESTRICTED
    return cost * quirks.regional_price if is_regional else cost


def worst_case(
    settings: ModelSettings, prompt_tokens: int, cap: int, tier: str | None = None
) -> float | None:
    """The most that a call can cost, given what the provider may charge without being asked."""
    quirks, at = settings.quirks, datetime.now(UTC)
    # A workspace can be set to one region, and peak hours can begin while a call is under way.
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
    """Anthropic's fast mode is priced like a tier, so it counts as one."""
    if settings.extra_body.get("speed") == "fast":
        return "fast"
    return str(settings.extra_body.get("service_tier") or settings.served_tier)


def _asked_region(settings: ModelSettings) -> str:
    return str(settings.extra_body.get("inference_geo") or "")


def _list_cost(settings: ModelSettings, usage: Usage, at: datetime | None) -> float | None:
    """By the player's own price, or else by the table that ships with `genai-prices`."""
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
    """Ollama also sells the use of models at ollama.com."""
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
    """The sellers and names under which the price table may know a model, the best first."""
    quirks, name = settings.quirks, settings.sent_model_id
    names = [(quirks.price_id, name)]
    if quirks.default_vendor:
        names.append((quirks.price_id, name.removeprefix(quirks.default_vendor)))
    maker, _, own_name = name.partition("/")
    if quirks.routes and own_name:  # A router passes on the maker's price, which is listed sooner.
        names += [(maker, own_name), (maker, own_name.replace(".", "-"))]
    return names
