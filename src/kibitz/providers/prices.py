"""What a call costs. An unknown price is None, never zero."""

from contextlib import suppress

from kibitz.core.players import Usage
from kibitz.providers.hosts import COMPATIBLE
from kibitz.providers.settings import ModelSettings, Price

_OWN_MACHINE = Price(input=0, output=0)


def cost_of(settings: ModelSettings, usage: Usage) -> float | None:
    """By the player's own price, else by the table that ships with `genai-prices`."""
    read = min(usage.cached, usage.prompt)
    written = min(usage.written, usage.prompt - read)
    price = settings.price or (_OWN_MACHINE if settings.provider == "ollama" else None)
    if price:
        return (
            (usage.prompt - read - written) * price.input
            + read * (price.input if price.cache_read is None else price.cache_read)
            + written * (price.input if price.cache_write is None else price.cache_write)
            + usage.output * price.output
        ) / 1e6
    if settings.provider == COMPATIBLE:
        return None
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=usage.prompt,
        cache_read_tokens=read,
        cache_write_tokens=written,
        output_tokens=usage.output,
    )
    with suppress(LookupError):
        found = genai_prices.calc_price(tokens, settings.model_id, provider_id=settings.provider)
        return float(found.total_price)
    return None


def is_priced(settings: ModelSettings) -> bool:
    return cost_of(settings, Usage()) is not None


def worst_case(settings: ModelSettings, prompt_bytes: int) -> float | None:
    """No token is shorter than a byte, and no reply is longer than the cap."""
    costs = [
        cost_of(settings, Usage(prompt_bytes, written=written, output=settings.max_tokens))
        for written in (0, prompt_bytes)
    ]
    return None if None in costs else max(cost or 0.0 for cost in costs)
