"""The settings that say how to call one model."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, ValidationInfo, field_validator, model_validator

from kibitz.core.settings import AnyCase, Settings, Word
from kibitz.providers.hosts import VARIABLE, api_root, checked_url
from kibitz.providers.table import PROVIDERS, Provider, provider_of

_CAP_FIELDS = ("max_tokens", "max_completion_tokens")
_OTHER_CAP_FIELDS = ("max_output_tokens", "num_predict")
_SECRET_HEADER = re.compile("auth|key|token|secret|cookie", re.IGNORECASE)
_FLEX_SECONDS = 3_600
"""The default time limits on the cheap, slow tiers.

A call on the "flex" tier may be queued for a quarter of an hour, or be refused for even longer.
"""


class Price(Settings):
    """A model's prices, in US dollars per million tokens.

    The prices of reading and writing the cache default to the input price.
    """

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cache_read: float | None = Field(default=None, ge=0)
    cache_write: float | None = Field(default=None, ge=0)


class ModelSettings(Settings):
    model: str = Field(min_length=1, max_length=200)
    base_url: str | None = None
    api_key_env: str | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    api: Annotated[Literal["responses", "chat"], AnyCase] | None = None
    tier: Annotated[Literal["standard", "flex", "batch", "cheapest"], AnyCase] = "standard"
    price: Price | None = None
    max_tokens: int | None = Field(None, ge=1, le=10**9)
    cap_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    rpm: float | None = Field(None, gt=0)
    max_in_flight: int | None = Field(None, ge=1)
    timeout: float = Field(900, gt=0)
    patience: float = Field(90, ge=0)
    reasoning_effort: Word | None = None
    temperature: float | None = Field(None, ge=0)
    top_p: float | None = Field(None, gt=0, le=1)
    constrained: bool = False
    score_unusable: bool = False
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)

    @property
    def provider(self) -> str:
        return self.model.partition("/")[0]

    @property
    def model_id(self) -> str:
        return self.model.partition("/")[2]

    @property
    def quirks(self) -> Provider:
        """The model's row in the table of providers."""
        return provider_of(self.model)

    @property
    def sent_model_id(self) -> str:
        return self.model_id if "/" in self.model_id else self.quirks.default_vendor + self.model_id

    @property
    def served_tier(self) -> str:
        """The service tier to ask for, with "cheapest" replaced by the provider's cheapest tier."""
        if self.tier != "cheapest":
            return self.tier
        return self.quirks.tiers[0] if self.quirks.tiers else "standard"

    @property
    def silence_seconds(self) -> float:
        return max(self.timeout, _FLEX_SECONDS) if self._is_patient("timeout") else self.timeout

    @property
    def patience_seconds(self) -> float:
        return _FLEX_SECONDS if self._is_patient("patience") else self.patience

    def _is_patient(self, setting: str) -> bool:
        return self.served_tier != "standard" and setting not in self.model_fields_set

    @field_validator("headers")
    @classmethod
    def _no_secret_written(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not (
                re.fullmatch(r"[A-Za-z0-9_-]+", name) and value.isascii() and value.isprintable()
            ):
                raise ValueError("a header's name and value are plain ASCII, on one line")
            if _SECRET_HEADER.search(name) and not VARIABLE.search(value):
                raise ValueError(
                    f'settings are stored with the run, so write {name} as "${{VARIABLE}}"'
                )
        return headers

    @field_validator("model")
    @classmethod
    def _provider_in_any_case(cls, model: str) -> str:
        provider, slash, rest = model.partition("/")
        provider = provider.strip().lower()
        return provider + slash + (rest.lower() if provider in ("bot", "engine") else rest).strip()

    @field_validator("base_url")
    @classmethod
    def _an_address(cls, url: str | None, info: ValidationInfo) -> str | None:
        if url is None:
            return None
        is_api = info.data.get("model", "").partition("/")[0] in PROVIDERS
        return api_root(url) if is_api else checked_url(url)

    @field_validator("price", mode="before")
    @classmethod
    def _price_keys(cls, price: Any) -> Any:
        return Price.known(price, "price") if isinstance(price, dict) else price

    @field_validator("api_key_env")
    @classmethod
    def _a_name_not_a_key(cls, name: str | None) -> str | None:
        if name is None or (name.isidentifier() and (name.isupper() or len(name) < 28)):
            return name
        raise ValueError("give the name of the variable that holds the key, not the key")

    @model_validator(mode="before")
    @classmethod
    def _one_output_cap(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Move an output cap from `extra_body` to `max_tokens`, where the budget can see it."""
        extra = given.get("extra_body")
        if not isinstance(extra, dict):
            return given
        caps = [
            {"max_tokens": extra[name], "cap_field": name if name in _CAP_FIELDS else None}
            for name in (*_CAP_FIELDS, *_OTHER_CAP_FIELDS)
            if extra.get(name) is not None
        ]
        rest = {
            name: value
            for name, value in extra.items()
            if name not in _CAP_FIELDS + _OTHER_CAP_FIELDS
        }
        return (caps[0] if caps else {}) | given | {"extra_body": rest}

    @field_validator("extra_body")
    @classmethod
    def _leaves_the_conversation_alone(cls, extra: dict[str, Any]) -> dict[str, Any]:
        taken: list[str] = [
            name for name in ("model", "messages", "system", "input") if name in extra
        ]
        taken += ["n"] if extra.get("n", 1) != 1 else []
        if taken:
            raise ValueError(f"{taken[0]!r} cannot be changed")
        return extra
