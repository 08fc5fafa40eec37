"""Ways to make a match that differs from another in one secret."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from kibitz.core import Chance, Decision, Game, Match
from kibitz.testing.scripts import Policy

T = TypeVar("T")


def swap_two(seed: str) -> Callable[[list[T]], list[T]]:
    def swap(pile: list[T]) -> list[T]:
        first, *rest = Chance(seed, "twin").shuffled(range(len(pile)))
        second = next((place for place in rest if pile[place] != pile[first]), first)
        pile[first], pile[second] = pile[second], pile[first]
        return pile

    return swap


def redrawing(
    game: Game[Any, Any], seed: str, options: Mapping[str, Any]
) -> Callable[[str, str], Chance]:
    """A `chance` under which one draw of the deal, before the first question, falls otherwise."""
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
    waiting = [changed]

    def twin(match: Match, decision: Decision) -> str:
        action = policy(match, decision)
        if decision in waiting:
            waiting.clear()
            return next(other for other in decision.options or ["Psst."] if other != action)
        return action

    return twin
