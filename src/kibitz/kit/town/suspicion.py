"""Estimates each player's chance of being in the pack, meaning the mafia or the Wolves.

Every possible set of pack members is weighed against the evidence, by Bayes's rule.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from math import prod
from typing import NamedTuple

from kibitz.core import name
from kibitz.kit.talk import mentioned
from kibitz.kit.town.state import TownState
from kibitz.kit.town.words import confesses


class Clue(NamedTuple):
    """A piece of evidence about who is in the pack (the mafia or the Wolves).

    It multiplies by `factor` the weight of every possible pack that includes all the seats in
    `inside` and none of the seats in `outside`.
    """

    factor: float
    inside: tuple[int, ...]
    outside: tuple[int, ...] = ()
    remark: str = ""
    """A sentence that a bot can say to present this clue as evidence against `inside[0]`."""


def conduct(state: TownState) -> Iterator[Clue]:
    """Yields evidence about who is mafia or a Wolf, from what players said and how they voted.

    The factors were chosen by hand, and were not fitted to data.
    """
    for number, day in enumerate(state.days, 1):
        accusations, crowd = day.accusations(), day.crowd()
        for seat, words in day.speeches.items():
            # Only a speech that names no other player counts as evasive. A speech with a name in it
            # may be an accusation that our patterns failed to recognise.
            if not mentioned(words) - {seat}:
                yield Clue(2, (seat,), remark=f"{name(seat)} named nobody on day {number}.")
            if confesses(words):
                yield Clue(20, (seat,), remark=f"{name(seat)} confessed on day {number}.")
        for seat, target in accusations.items():
            # An accusation suggests that two players are not partners only if the accuser also
            # votes that way, because partners can accuse each other at no cost.
            if day.ballots.get(seat) == target:
                yield Clue(0.7, (seat, target))
            if seat in state.killed:
                remark = f"{name(seat)} spoke against {name(target)} and was then killed."
                yield Clue(1.5, (target,), remark=remark)
        for seat, target in day.ballots.items():
            yield Clue(0.3, (seat, target))
            if target not in (accusations.get(seat), crowd):
                remark = f"{name(seat)} cast a stray ballot on day {number}."
                yield Clue(2, (seat,), remark=remark)
            if crowd is not None and crowd not in (seat, target):
                remark = f"{name(seat)} tried to spare {name(crowd)} on day {number}."
                yield Clue(2, (seat, crowd), remark=remark)


def suspicion(
    state: TownState, known: Mapping[int, bool], clues: Iterable[Clue]
) -> dict[int, float]:
    """Returns each living seat's chance of being in the pack (the mafia or the Wolves).

    `known` maps a seat to True if it is certainly in the pack, and to False if it certainly is not.
    """
    factors: dict[tuple[int, int], float] = defaultdict(lambda: 1.0)
    for clue in clues:
        factors[_mask(clue.inside), _mask(clue.outside)] *= clue.factor
    sure = tuple(seat for seat, member in known.items() if member)
    unsure = [seat for seat in range(state.seats) if seat not in known and seat not in state.killed]

    weights, total = dict.fromkeys(state.living, 0.0), 0.0
    for rest in combinations(unsure, state.pack_size - len(sure)):
        alive = [seat for seat in sure + rest if seat in weights]
        # Skip a possible set of mafia or Wolves with no living member, or with at least half of the
        # living players, because the game would already be over.
        if not 0 < 2 * len(alive) < len(weights):
            continue
        pack = _mask(sure + rest)
        weight = prod(
            factor
            for (inside, outside), factor in factors.items()
            if pack & inside == inside and not pack & outside
        )
        total += weight
        for seat in alive:
            weights[seat] += weight
    # The chances are rounded so that equal chances compare as equal despite floating-point error.
    return {seat: round(weight / total, 9) for seat, weight in weights.items()}


def _mask(seats: Iterable[int]) -> int:
    return sum(1 << seat for seat in seats)
