"""Lists the providers in a table, with one row for each.

Other code decides what to do from a row's fields, and never from the provider's name.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal

from kibitz.providers import clouds, efforts

COMPATIBLE = "openai-compatible"


@dataclass(frozen=True, eq=False)
class Provider:
    """Describes one provider: its address, the requests that it takes, and how it charges."""

    # These fields say where the provider is, and how to sign in.
    url: str = ""
    key_variables: tuple[str, ...] = ()
    url_variable: str = ""
    """The environment variable that can give the provider's address in place of `url`."""
    url_path: str = ""
    """The path of the API within a cloud's address."""
    default_port: int | None = None
    """If this is set, `url_variable` may hold a bare host name."""
    key_header: str = "authorization"
    owns_sdk: bool = False
    """Whether we use this provider's own SDK, which may then add headers from the environment."""
    cloud: clouds.Cloud | None = None
    self_hosted: bool = False
    """Whether the user chooses the server, so that --base-url and --api-key-env apply."""
    needs_address: bool = False
    """Whether this provider stands for any server whose address the user gives.

    A model's name then tells us neither which model it really is nor its price.
    """
    lists_models: Literal["never", "at its own address", "anywhere"] = "at its own address"
    """At which addresses the provider's list of models is complete enough to catch a mistyped model
    name.
    """
    max_in_flight: int = 1000

    # These fields say what a request to the provider looks like.
    wire: Literal["chat", "responses", "messages", "ollama native"] = "chat"
    cap_field: str = "max_tokens"
    """The name of the field that limits a reply's tokens in a Chat Completions request."""
    default_vendor: str = ""
    """The prefix to add to a model's name that has no slash in it, such as "google/"."""
    reasoning: efforts.Fields = efforts.plain
    effort_is_share_of_cap: bool = False
    keep_thoughts: Mapping[str, Any] = field(default_factory=dict)
    """The request fields that make the provider show a model its own earlier reasoning."""
    fixed_fields: Mapping[str, Any] = field(default_factory=dict)
    openai_fields: bool = False
    """Whether the provider takes OpenAI's fields for the cache and the service tier."""
    cache_marks: Literal["none", "blocks", "blocks and request"] = "none"
    """Where a request has to mark what to cache. With "none", the provider decides."""
    schema: Literal["none", "free", "spoils cache"] = "free"
    """Whether the provider takes a JSON schema for replies.

    "spoils cache" means that it does, but that a new schema each turn defeats its prompt cache.
    """
    routes: bool = False
    """Whether the provider is a router, which passes each call to one of several hosts whose prices
    differ.
    """
    sets_context: bool = False
    """Whether each request chooses the size of the context window, as with Ollama."""
    first_cap: int = 32_000
    highest_cap: int = 128_000

    # These fields say what a call costs.
    price_id: str = ""
    """The provider's name in the `genai-prices` library."""
    free_locally: bool = False
    tiers: tuple[str, ...] = ()
    """The service tiers that the provider sells beside the standard one, the cheapest first."""
    discounts_cache_reads: bool = True
    """Whether a cheaper tier also halves the price of reading the cache."""
    batch_cache_write: float | None = None
    """The price of writing the longer cache that batches use, as a multiple of the input price."""
    regional_price: float = 1
    """The multiple of the list price for a call that is kept to one region."""
    peak_hours: bool = False
    waives_refusals: bool = False
    uncapped_reasoning: int = 0
    """The extra tokens to reserve money for, beyond the output cap, at a provider whose output cap
    does not limit reasoning.
    """
    counts_cached_prompt: bool = True

    by_model: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Fields that differ for the models whose names match a pattern."""


_CLAUDE: dict[str, Any] = {"wire": "messages", "reasoning": efforts.claude}
_CLAUDE |= {"cache_marks": "blocks and request", "schema": "spoils cache"}
_GPT: dict[str, Any] = {"wire": "responses", "cap_field": "max_completion_tokens"}
_GPT |= {"openai_fields": True, "schema": "spoils cache"}

PROVIDERS = {
    "openrouter": Provider(
        "https://openrouter.ai/api/v1",
        ("OPENROUTER_API_KEY",),
        price_id="openrouter",
        tiers=("flex",),
        routes=True,
        reasoning=efforts.nested,
        effort_is_share_of_cap=True,
        # If compression is left on, it cuts the middle out of a long prompt without saying so.
        fixed_fields={"plugins": [{"id": "context-compression", "enabled": False}]},
        schema="spoils cache",
        by_model={"^~?(anthropic|qwen)/": {"cache_marks": "blocks"}},
    ),
    "openai": Provider(
        "https://api.openai.com/v1",
        ("OPENAI_API_KEY",),
        "OPENAI_BASE_URL",
        owns_sdk=True,
        price_id="openai",
        tiers=("batch", "flex"),
        **_GPT,
    ),
    "anthropic": Provider(
        "https://api.anthropic.com",
        ("ANTHROPIC_API_KEY",),
        "ANTHROPIC_BASE_URL",
        key_header="x-api-key",
        owns_sdk=True,
        price_id="anthropic",
        tiers=("batch",),
        batch_cache_write=2,
        regional_price=1.1,
        waives_refusals=True,
        **_CLAUDE,
    ),
    "google": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        price_id="google",
        tiers=("flex",),
        reasoning=efforts.gemini,
        by_model={r"gemini-(2\.5|3-|3\.1-pro|pro)": {"discounts_cache_reads": False}},
    ),
    "deepseek": Provider(
        "https://api.deepseek.com",
        ("DEEPSEEK_API_KEY",),
        price_id="deepseek",
        peak_hours=True,
        max_in_flight=500,
        reasoning=efforts.switched_off,
        schema="none",
    ),
    "xai": Provider(
        "https://api.x.ai/v1",
        ("XAI_API_KEY",),
        price_id="x-ai",
        cap_field="max_completion_tokens",
        uncapped_reasoning=128_000,
    ),
    "together": Provider(
        "https://api.together.xyz/v1",
        ("TOGETHER_API_KEY",),
        price_id="together",
        lists_models="never",
    ),
    "fireworks": Provider(
        "https://api.fireworks.ai/inference/v1",
        ("FIREWORKS_API_KEY",),
        price_id="fireworks",
        lists_models="never",
        default_vendor="accounts/fireworks/models/",
    ),
    "groq": Provider("https://api.groq.com/openai/v1", ("GROQ_API_KEY",), price_id="groq"),
    "mistral": Provider("https://api.mistral.ai/v1", ("MISTRAL_API_KEY",), price_id="mistral"),
    "moonshot": Provider(
        "https://api.moonshot.ai/v1",
        ("MOONSHOT_API_KEY", "MOONSHOTAI_API_KEY"),
        price_id="moonshotai",
        reasoning=efforts.switched_off,
        by_model={
            r"kimi-k2\.6": {"keep_thoughts": {"thinking": {"type": "enabled", "keep": "all"}}},
            r"kimi-k2\.7": {"reasoning": efforts.unadjustable},
            r"kimi-k[3-9]": {"reasoning": efforts.low_high_or_max},
        },
    ),
    "zai": Provider(
        "https://api.z.ai/api/paas/v4",
        ("ZAI_API_KEY",),
        price_id="zai",
        lists_models="never",
        schema="none",
        reasoning=efforts.low_high_or_max,
        keep_thoughts={"thinking": {"clear_thinking": False}},
        by_model={
            r"glm-(4|5(?!\.[2-9]))": {"reasoning": efforts.on_or_off},
            r"glm-5\.2": {"reasoning": efforts.switched_off},
        },
    ),
    "azure": Provider(
        key_variables=("AZURE_OPENAI_API_KEY", "ANTHROPIC_FOUNDRY_API_KEY"),
        url_variable="AZURE_OPENAI_ENDPOINT",
        url_path="/openai/v1",
        key_header="api-key",
        cloud=clouds.AZURE,
        lists_models="never",
        price_id="azure",
        tiers=("flex",),
        **_GPT,
        by_model={
            "claude": _CLAUDE | {"url_path": "/anthropic", "key_header": "x-api-key", "tiers": ()}
        },
    ),
    "bedrock": Provider(
        key_variables=("AWS_BEARER_TOKEN_BEDROCK",),
        url_variable="AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
        url_path="/openai/v1",
        cloud=clouds.BEDROCK,
        lists_models="never",
        price_id="aws",
        cap_field="max_completion_tokens",
        by_model={"claude": _CLAUDE | {"url_path": "", "cache_marks": "blocks"}},
    ),
    "vertex": Provider(
        url_variable="GOOGLE_VERTEX_BASE_URL",
        url_path="/v1/projects/{project}/locations/{region}/endpoints/openapi",
        cloud=clouds.VERTEX,
        lists_models="never",
        price_id="google",
        by_model={
            "claude": _CLAUDE | {"url_path": "/v1", "regional_price": 1.1},
            "gemini": {"default_vendor": "google/", "reasoning": efforts.gemini},
        },
    ),
    COMPATIBLE: Provider(self_hosted=True, needs_address=True, lists_models="never"),
    "ollama": Provider(
        "http://127.0.0.1:11434",
        url_variable="OLLAMA_HOST",
        default_port=11434,
        self_hosted=True,
        lists_models="anywhere",
        # Ollama queues what it cannot serve at once, and a queued call would time out.
        max_in_flight=4,
        wire="ollama native",
        sets_context=True,
        first_cap=8_192,
        highest_cap=32_768,
        counts_cached_prompt=False,
        free_locally=True,
        by_model={"[:-]cloud$": {"free_locally": False}},
    ),
}


@lru_cache(maxsize=1024)
def provider_of(model: str) -> Provider:
    """The row for a name such as "zai/glm-5". A player that is not a model gets the defaults."""
    prefix, _, name = model.partition("/")
    row = PROVIDERS.get(prefix) or Provider()
    for pattern, changes in row.by_model.items():
        if re.search(pattern, name, re.IGNORECASE):
            row = replace(row, **changes)
    return row
