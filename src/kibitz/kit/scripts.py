"""A kind of bot whose speeches a language model can put into its own words."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kibitz.core import Bot, Chance, Decision, View


@dataclass(frozen=True)
class Script:
    """A bot, with the two functions that a model needs in order to speak and vote for it."""

    bot: Bot[Any]
    vote: Callable[[View[Any], int | None, Chance], int]
    """Returns the seat that the bot votes for, given the seat that the table accuses most, if any.
    """
    same_point: Callable[[View[Any], str, str], bool]
    """Returns whether a reworded speech still accuses the same player as the bot's own speech."""

    def __call__(self, view: View[Any], decision: Decision, chance: Chance) -> str:
        return self.bot(view, decision, chance)
