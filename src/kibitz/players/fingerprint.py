"""Answers "is this the same player?", for continuing a run, joining runs, and forking a match
(playing it again from a chosen point).

A fingerprint has one part for each thing that affects a player's play. When a part differs:

- A setting such as the model, `temperature` or `instructions` makes another player. So does
  another version of a scripted bot.
- `server` (the address of the user's own server) and `function` (the run in which a Python
  function played) hide the weights behind them. They make another player too, unless the user
  says otherwise by naming the run to continue.
- `max_tokens` and `base_url` (a gateway to a provider's model) leave the player the same, and the
  report says that they differed.

Two more things are reported, and never split a player. One is the wording of the prompts, which is
stored with the match. The other is the name that a server answers under: see `are_one_model`.
"""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from hashlib import blake2b
from itertools import combinations
from typing import Any, NamedTuple, Self

from kibitz.players.settings import ADJUSTABLE, PlayerSettings

BOT_VERSION = "bot version"
POOLED = frozenset({"max_tokens", "base_url"})
"""The names of the settings that may differ between two runs while the player still counts as the
same player.
"""
WHEREABOUTS = frozenset({"server", "base_url", "function"})
"""The entries of a player's fingerprint that say where its answers come from, such as the address
of its server.
"""


def defining_settings(player: PlayerSettings) -> dict[str, Any]:
    """The settings that say who a player is, leaving out those that are at their defaults."""
    return player.model_dump(exclude=set(ADJUSTABLE), exclude_defaults=True)


@dataclass(frozen=True)
class Fingerprint:
    parts: Mapping[str, str | float]
    """Each thing that affects the player's play, such as its model or temperature, by name.

    This mapping is what the journal stores.
    """

    @classmethod
    def of(cls, player: PlayerSettings, *, bot_version: int | None = None, run: str = "") -> Self:
        """Builds a player's fingerprint, which records everything that affects how it plays.

        Give the game's `bot_version` if the fingerprint is for a seat in one game. Give the run's
        id as `run` if it will be compared with a fingerprint from another run.
        """
        parts = {name: _short(value) for name, value in defining_settings(player).items()}
        is_own_server = player.quirks.needs_address or player.is_remote
        parts["server" if is_own_server else "base_url"] = player.base_url
        if player.is_model:
            parts["max_tokens"] = player.max_tokens
        if player.is_function and run:
            parts["function"] = run
        if player.is_scripted_bot or player.script:
            parts[BOT_VERSION] = bot_version
        return cls({name: value for name, value in parts.items() if value is not None})

    def without(self, names: Collection[str]) -> dict[str, str | float]:
        return {name: value for name, value in self.parts.items() if name not in names}


def differences(variants: Iterable[Mapping[str, Any]]) -> list[str]:
    """The keys under which these mappings do not all have the same value."""
    listed = list(variants)
    keys = dict.fromkeys(key for each in listed for key in each)
    return [key for key in keys if any(each.get(key) != listed[0].get(key) for each in listed)]


def can_continue_as(stored: PlayerSettings, wanted: PlayerSettings) -> bool:
    """Whether a run can be continued with the player settings `wanted` in place of the `stored`
    settings.

    This is for a run that the user named explicitly, so the player's address and output cap may
    differ.
    """
    fixed = (Fingerprint.of(each).without(POOLED | WHEREABOUTS) for each in (stored, wanted))
    return not differences(fixed)


def _short(value: Any) -> Any:
    """Returns a number or a short string as it is, and a hash of any other value.

    A fingerprint is stored for every seat, so it must be small, and a table of settings may hold
    API keys.
    """
    if isinstance(value, int | float) or (isinstance(value, str) and len(value) <= 64):
        return value
    return blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=8).hexdigest()


_ROUTE = re.compile(r"[-:@]latest$|:(?:free|nitro|floor|exacto)$")
_YEAR, _MONTH, _DAY = r"20[2-9]\d", r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_DATE = re.compile(rf"[-@](?:{_YEAR}|(?:{_YEAR}-?)?{_MONTH}-?{_DAY}|2\d{_MONTH})$")


class _ModelName(NamedTuple):
    owner: str
    words: list[str]
    """The words of the model's name.

    They are sorted, since a router such as OpenRouter may write both "sonnet-4.5" and "4.5-sonnet".
    """
    numbers: list[str]
    date: str


def are_one_model(names: Collection[str]) -> bool:
    """Whether the names that a server gave in its replies can all stand for one model.

    A name may leave out its owner or its date, so "gpt-5" fits "openai/gpt-5-2025-08-07". Two
    different dates are two models.
    """
    return all(_can_be_one(*pair) for pair in combinations(map(_parsed, names), 2))


def _can_be_one(first: _ModelName, second: _ModelName) -> bool:
    optional = ((first.owner, second.owner), (first.date, second.date))
    return (first.words, first.numbers) == (second.words, second.numbers) and all(
        one == other or not (one and other) for one, other in optional
    )


def _parsed(model: str) -> _ModelName:
    owner, _, name = _ROUTE.sub("", model.casefold()).rpartition("/")
    date = _DATE.search(name)
    stem, digits = (name[: date.start()], re.sub(r"\D", "", date[0])) if date else (name, "")
    words, numbers = sorted(re.findall(r"[^\W\d_]+", stem)), re.findall(r"\d+", stem)
    return _ModelName(owner, words, numbers, digits)
