"""The bots that every game has."""

from typing import Any

from kibitz.core import Bot, Chance, Decision, View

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


def passive(baseline: Bot[Any]) -> Bot[Any]:
    """The baseline, but it passes whenever it may, and only makes small talk."""

    def bot(view: View[Any], decision: Decision, chance: Chance) -> str:
        if decision.options is None:
            return chance.pick(_SMALL_TALK)
        return "pass" if "pass" in decision.options else baseline(view, decision, chance)

    return bot
