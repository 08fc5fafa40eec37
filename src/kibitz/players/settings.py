"""A player's settings, as written in an experiment file."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from kibitz.core import BadInput, Game, listing
from kibitz.core.errors import about, unknown
from kibitz.core.settings import AnyCase, Word
from kibitz.kit.scripts import Script
from kibitz.players.engine_protocols import PROTOCOLS
from kibitz.providers.hosts import VARIABLE, is_provider, is_third_party
from kibitz.providers.settings import ModelSettings
from kibitz.providers.table import PROVIDERS

HUMAN = "human"
FUNCTION = "function"
DEADLINE = 60.0
_CLOSED_MODEL = re.compile(r"(?:^|[/.])(?:gpt-[3-9]|o[1-9]\b|claude-|gemini-|grok-)", re.IGNORECASE)
"""Matches the names of models whose weights are not published, and so cannot be self-hosted."""
ADJUSTABLE = frozenset(
    {"base_url", "api_key_env", "price", "max_tokens", "rpm", "max_in_flight", "timeout"}
    | {"patience", "outside_score", "key_file", "cap_field", "score_unusable"}
    | {"headers", "api", "tier", "training_step"}
)
"""The settings that may be changed when a run is continued.

Changing any other setting would make a different player.
"""


class PlayerSettings(ModelSettings):
    memory: Annotated[Literal["full", "summary"], AnyCase] | None = None
    instructions: str = Field(default="", max_length=20_000)
    """Text that only this player's seats are given, after the rules."""
    defence: bool = False
    script: Word | None = None
    command: tuple[str, ...] | None = Field(default=None, min_length=1)
    outside_score: float | None = None
    training_step: int | None = Field(default=None, ge=0)
    key_file: tuple[str, str] | None = None
    """The path of a model file that holds this player's key, and the model's name in that file."""

    @classmethod
    def of(cls, name: str, given: Any) -> Self:
        """Builds a player's settings from `given`, which is a mapping of settings, a model's name,
        or an instance of this class. `name` is for error messages.
        """
        if isinstance(given, cls):
            return given
        return cls.parse({"model": given} if isinstance(given, str) else given, f"player {name}")

    def changed(self, name: str, changes: Mapping[str, Any]) -> Self:
        """Returns a validated copy with `changes` applied. `name` is for error messages."""
        values = self.model_dump(exclude_unset=True)
        return self.of(name, values | dict(changes)) if changes else self

    def without(self, name: str, keys: Collection[str]) -> Self:
        """Returns a validated copy in which the settings named in `keys` are back at their
        defaults.
        """
        values = self.model_dump(exclude_unset=True, exclude=set(keys))
        return self.of(name, values) if keys else self

    @property
    def is_model(self) -> bool:
        return self.provider in PROVIDERS

    @property
    def is_bot(self) -> bool:
        return self.provider == "bot"

    @property
    def is_engine(self) -> bool:
        return self.provider == "engine"

    @property
    def is_built_in(self) -> bool:
        return self.is_bot or self.is_engine

    @property
    def is_function(self) -> bool:
        return self.provider == FUNCTION

    @property
    def is_prompted(self) -> bool:
        return self.is_model or self.is_function

    @property
    def reports_its_cost(self) -> bool:
        """Whether the player reports its own tokens and cost, as functions and remote agents do."""
        return self.is_function or self.is_remote

    @property
    def makes_calls(self) -> bool:
        return self.is_model or self.reports_its_cost

    @property
    def is_batched(self) -> bool:
        return self.is_model and self.served_tier == "batch"

    @property
    def is_person(self) -> bool:
        return self.model == HUMAN

    @property
    def is_remote(self) -> bool:
        return self.provider == "remote"

    @property
    def deadline(self) -> float:
        """The seconds that a remote agent or an outside engine has for each answer."""
        return self.timeout if "timeout" in self.model_fields_set else DEADLINE

    @property
    def header_variables(self) -> list[str]:
        return VARIABLE.findall(" ".join(self.headers.values()))

    @property
    def secret_variables(self) -> list[str]:
        return [*filter(None, [self.api_key_env]), *self.header_variables]

    @property
    def sends_secrets_away(self) -> bool:
        """Whether a key would go to a host that is neither this machine nor a known provider."""
        has_secrets = bool(self.secret_variables or self.key_file)
        return has_secrets and self.base_url is not None and is_third_party(self.base_url)

    @property
    def may_charge(self) -> bool:
        """Whether calls to this player may cost money.

        The user's own server counts as free if it has no price, and either is on this machine or
        takes no key. A server that offers a closed model such as GPT or Claude must be a proxy for
        a paid service, so it may charge.
        """
        if not self.quirks.needs_address:
            return self.is_model
        is_away = self.sends_secrets_away or is_provider(self.base_url or "")
        return is_away or self.price is not None or bool(_CLOSED_MODEL.search(self.model_id))

    def stored(self) -> dict[str, Any]:
        """Returns the settings to store in the journal, leaving out those that are at their
        defaults.

        A `timeout` or `patience` that the user gave is always kept, because the default that
        applies to them depends on the kind of player.
        """
        stated = self.model_dump(include=self.model_fields_set & {"timeout", "patience"})
        return self.model_dump(mode="json", exclude_defaults=True) | stated

    @property
    def is_scripted_bot(self) -> bool:
        """Whether this player is a bot other than bot/random.

        Such a bot follows a strategy that a later release may change.
        """
        return self.is_bot and self.model_id != "random"

    def check(self, games: Iterable[Game[Any, Any]]) -> None:
        """Raise `BadInput` unless this player can play each of `games`."""
        if bool(self.command) != (self.provider in PROTOCOLS):
            raise BadInput(
                "An outside engine needs both a model that names its protocol "
                f"({', '.join(PROTOCOLS)}) and a command. Give the command as "
                'a list, as in command = ["gtp-rhino", "-l", "3"].'
            )
        if self.instructions and (self.script or not self.is_prompted):
            with about("instructions"):
                raise BadInput("Only a model that makes its own moves can follow instructions.")
        if self.command:
            suited = PROTOCOLS[self.provider].games
            if unsuited := [game.name for game in games if game.name not in suited]:
                raise BadInput(f"{self.provider} plays {', '.join(suited)}, not {unsuited[0]}.")
            return
        if self.is_remote:
            if not self.base_url:
                raise BadInput(f"{self.model} needs a base_url in the experiment file.")
            return
        if self.is_model:
            if not self.model_id:
                raise BadInput(f"Name a model after the provider, as in {self.provider}/NAME.")
            if self.quirks.needs_address and not self.base_url:
                raise BadInput(f"{self.model} needs an address: give --base-url or base_url.")
            if self.served_tier not in ("standard", *self.quirks.tiers):
                sold = listing(["standard", *self.quirks.tiers])
                with about("tier"):
                    raise BadInput(
                        f"{self.provider} has no {self.tier} tier, only {sold}. "
                        "Use `cheapest` to get each provider's cheapest tier."
                    )
            for game in games if self.script else ():
                scripts = [name for name, bot in game.bots.items() if isinstance(bot, Script)]
                if self.script not in scripts:
                    with about("script"):
                        raise unknown(f"script for {game.name}:", self.script or "", scripts)
            return
        if self.is_person or self.is_function:
            return
        offered = {
            game.name: [f"bot/{n}" for n in game.bots] + [f"engine/{n}" for n in game.engines]
            for game in games
        }
        with about("model"):
            if not self.is_built_in:
                choices = next(iter(offered.values()), [])[:12]
                if f"bot/{self.model}" not in choices:  # A bare "random" can only mean the bot.
                    choices += [f"{each}/{self.model_id or self.model}" for each in PROVIDERS]
                raise unknown("player", self.model, choices)
            for name, own in offered.items():
                if self.model not in own:
                    raise unknown(f"player for {name}:", self.model, own)


def built_in(*names: str) -> dict[str, PlayerSettings]:
    return {name: PlayerSettings.parse({"model": name}, name) for name in names}
