"""The bot that every game has."""

from typing import Any

from kibitz.core import Chance, Decision, View

_SMALL_TALK = (
    "I have nothing to add yet.",
    "I am keeping my thoughts to myself for now.",
    "Somebody here looks far too pleased.",
    "I would like to hear from the others first.",
    "Let us see how this plays out.",
)


def random_bot(view: View[Any], decision: Decision, chance: Chance) -> str:
    """Picks uniformly among the options, and makes small talk."""
    if decision.composed:
        return decision.composed.sample(chance)
    return chance.pick(decision.options or _SMALL_TALK)
