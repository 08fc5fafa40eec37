"""What a call costs. An unknown price is None, never zero."""

from contextlib import suppress
from urllib.parse import urlsplit

from kibitz.core.players import Usage
from kibitz.providers.hosts import COMPATIBLE, usual_host
from kibitz.providers.settings import ModelSettings, Price

_OWN_MACHINE = Price(input=0, output=0)
_SHARES = {"flex": 0.5, "batch": 0.5}
"""Of the list price, by tier."""
_DEARER = ("priority", "fast", "ultrafast")
_DEARER_SHARE = 2.0
"""Unless the price table knows the model's own."""
_LONG_WRITE = 2.0
"""What Anthropic's one-hour cache costs to write, as a share of the input price."""


def cost_of(settings: ModelSettings, usage: Usage, tier: str | None = None) -> float | None:
    """At the tier that served the call, or else the one that the player asks for."""
    tier = tier or asked_tier(settings)
    listed = _list_cost(settings, usage)
    if listed is None:
        return None
    if tier == "batch" and settings.provider == "anthropic" and usage.written:
        written = Usage(usage.written, written=usage.written)
        plain, short = (_list_cost(settings, each) or 0 for each in (Usage(usage.written), written))
        listed += _LONG_WRITE * plain - short
    if tier in _DEARER:
        usual, dearer = (_table_cost(settings, Usage(1, output=1), each) for each in (None, tier))
        return listed * (dearer / usual if usual and dearer and dearer > usual else _DEARER_SHARE)
    return listed * _SHARES.get(tier, 1.0)


def asked_tier(settings: ModelSettings) -> str:
    return str(settings.extra_body.get("service_tier") or settings.served_tier)


def _list_cost(settings: ModelSettings, usage: Usage) -> float | None:
    """By the player's own price, else by the table that ships with `genai-prices`."""
    read = min(usage.cached, usage.prompt)
    written = min(usage.written, usage.prompt - read)
    price = settings.price or (_OWN_MACHINE if _is_local(settings) else None)
    if price is None:
        return _table_cost(settings, Usage(usage.prompt, read, written, usage.output), None)
    return (
        (usage.prompt - read - written) * price.input
        + read * (price.input if price.cache_read is None else price.cache_read)
        + written * (price.input if price.cache_write is None else price.cache_write)
        + usage.output * price.output
    ) / 1e6


def _is_local(settings: ModelSettings) -> bool:
    """Ollama also sells models that run in its cloud, through a local server or directly."""
    if settings.provider != "ollama" or settings.model_id.endswith((":cloud", "-cloud")):
        return False
    host = urlsplit(settings.base_url or f"//{usual_host('ollama')}").hostname
    return not f".{host}".endswith(".ollama.com")


def _table_cost(settings: ModelSettings, usage: Usage, tier: str | None) -> float | None:
    if settings.provider in (COMPATIBLE, "ollama"):
        return None
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=usage.prompt,
        cache_read_tokens=usage.cached,
        cache_write_tokens=usage.written,
        output_tokens=usage.output,
    )
    context = {"service_tier": tier} if tier else None
    with suppress(LookupError):
        found = genai_prices.calc_price(
            tokens, settings.model_id, provider_id=settings.provider, price_context=context
        )
        return float(found.total_price)
    return None


def is_priced(settings: ModelSettings) -> bool:
    return _list_cost(settings, Usage()) is not None


def worst_case(
    settings: ModelSettings, prompt_tokens: int, cap: int, tier: str | None = None
) -> float | None:
    costs = [
        cost_of(settings, Usage(prompt_tokens, written=written, output=cap), tier)
        for written in (0, prompt_tokens)
    ]
    return None if None in costs else max(cost or 0.0 for cost in costs)
