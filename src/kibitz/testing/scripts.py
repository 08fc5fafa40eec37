"""Helpers for testing a game's rules, by fixing the deal and playing the match automatically."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from typing import Any

from kibitz.core import Chance, Decision, Event, Game, Match

Policy = Callable[[Match, Decision], str]
MAX_STEPS = 5_000


def dealing(arrange: Callable[[list[Any]], list[Any]]) -> Callable[[str, str], Chance]:
    """Returns a `chance` argument for `Match` that lets a test control the deal.

    `arrange` receives the first shuffled pile of the deal, and returns the pile to use instead.
    """

    class Arranged(Chance):
        done = False

        def shuffled(self, items: Any) -> list[Any]:
            pile, first, self.done = super().shuffled(items), not self.done, True
            return arrange(pile) if first else pile

    return lambda seed, stream: (Arranged if stream == "deal" else Chance)(seed, stream)


def stacked(game: Game[Any, Any], top: Sequence[Any], seed: str = "", **options: Any) -> Match:
    """Returns a new match whose deck has the cards in `top` on top, in that order."""

    def arrange(pile: list[Any]) -> list[Any]:
        for card in top:
            pile.remove(card)
        return [*top, *pile]

    return Match(game, seed, options, chance=dealing(arrange))


def at_random(seed: str) -> Policy:
    """Returns a policy that chooses uniformly at random among the options.

    The options are ranked by a hash, so two matches with the same seed make the same choices as far
    as possible, even if their lists of options differ a little.
    """
    asked: Counter[tuple[int, str]] = Counter()

    def policy(match: Match, decision: Decision) -> str:
        asked[decision.seat, decision.kind] += 1
        salt = f"{seed}/{decision.seat}/{decision.kind}/{asked[decision.seat, decision.kind]}/"
        return min(
            decision.options or ["Hello."],
            key=lambda option: blake2b((salt + option).encode()).digest(),
        )

    return policy


def with_bots(seed: str, bots: Callable[[Match, int], str]) -> Policy:
    """Returns a policy in which the game's bots play. `bots(match, seat)` names each seat's bot."""

    def policy(match: Match, decision: Decision) -> str:
        own = bots(match, decision.seat)
        copies = all(bots(match, seat) == own for seat in range(match.options.seats))
        bot = match.game.bot(own, among_copies=copies)
        chance = Chance(seed, f"bot/{match.step}/{decision.seat}")
        return bot(match.view(decision.seat), decision, chance)

    return policy


def steps(match: Match, policy: Policy) -> Iterator[tuple[Decision, str]]:
    """Plays the match to the end, yielding each decision and its answer before submitting it."""
    while match.outcome is None:
        assert match.step < MAX_STEPS, "the match does not end"
        for seat, decision in match.pending.items():
            action = policy(match, decision)
            yield decision, action
            match.submit(seat, action)


def play_out(match: Match, policy: Policy) -> Match:
    for _ in steps(match, policy):
        pass
    return match


def experiences(match: Match, policy: Policy) -> list[list[Event | Decision]]:
    """Plays the match to the end, and returns each seat's events and questions, in order."""
    seats = range(match.options.seats)
    asked = [(len(match.log), 0, decision) for decision, _ in steps(match, policy)]
    return [
        [
            item
            for _, _, item in sorted(
                [entry for entry in asked if entry[2].seat == seat]
                + [(at, 1, told.event) for at, told in enumerate(match.log) if told.reaches(seat)],
                key=lambda entry: entry[:2],
            )
        ]
        for seat in seats
    ]
