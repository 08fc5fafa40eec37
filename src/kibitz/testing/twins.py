"""Helpers that make a "twin": a match that differs from another match in only one secret.

Comparing what a seat sees in the two matches shows whether the secret leaks.
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from kibitz.core import Chance, Decision, Game, Match
from kibitz.testing.scripts import Policy

T = TypeVar("T")


def swap_two(seed: str) -> Callable[[list[T]], list[T]]:
    """Returns a function that swaps two different cards of a pile, chosen at random by `seed`."""

    def swap(pile: list[T]) -> list[T]:
        first, *rest = Chance(seed, "twin").shuffled(range(len(pile)))
        second = next((place for place in rest if pile[place] != pile[first]), first)
        pile[first], pile[second] = pile[second], pile[first]
        return pile

    return swap


def redrawing(
    game: Game[Any, Any], seed: str, options: Mapping[str, Any]
) -> Callable[[str, str], Chance]:
    """Returns a `chance` argument for `Match` that changes one random number of the deal.

    The changed number is one of those drawn before any player is asked a question. All other random
    numbers stay as they are for `seed`.
    """
    draws, changed = 0, -1

    class Redrawn(Chance):
        def below(self, limit: int) -> int:
            nonlocal draws
            draws += 1
            return (super().below(limit) + (draws - 1 == changed)) % limit

    def chance(seed: str, stream: str) -> Chance:
        return (Redrawn if stream == "deal" else Chance)(seed, stream)

    Match(game, seed, options, chance=chance)
    draws, changed = 0, Chance(seed, "twin").below(draws) if draws else -1
    return chance


def except_once(changed: Decision, policy: Policy) -> Policy:
    """Returns a policy that plays as `policy` does, but answers `changed` differently once."""
    waiting = [changed]

    def twin(match: Match, decision: Decision) -> str:
        action = policy(match, decision)
        if decision in waiting:
            waiting.clear()
            return next(other for other in decision.options or ["Psst."] if other != action)
        return action

    return twin
