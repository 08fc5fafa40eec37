"""A bot whose lines a model can deliver."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kibitz.core import Bot, Chance, Decision, View


@dataclass(frozen=True)
class Script:
    bot: Bot[Any]
    vote: Callable[[View[Any], int | None, Chance], int]
    """Its vote, given the seat that the crowd accuses most."""
    same_point: Callable[[View[Any], str, str], bool]
    """Whether a rewording still accuses whom the lines did."""

    def __call__(self, view: View[Any], decision: Decision, chance: Chance) -> str:
        return self.bot(view, decision, chance)
