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
    """Picks a legal answer at random. When asked for a speech, it says a stock phrase."""
    if decision.composed:
        return decision.composed.sample(chance)
    return chance.pick(decision.options or _SMALL_TALK)


def passive(baseline: Bot[Any]) -> Bot[Any]:
    """Returns a bot that passes whenever it can, and says only stock phrases in its speeches.

    The bot plays as `baseline` does whenever passing is not an option.
    """

    def bot(view: View[Any], decision: Decision, chance: Chance) -> str:
        if decision.options is None:
            return chance.pick(_SMALL_TALK)
        return "pass" if "pass" in decision.options else baseline(view, decision, chance)

    return bot
