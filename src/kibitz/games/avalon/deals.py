"""Works out which sets of seats could be the evil team, using only facts that are certain."""

from collections.abc import Iterable
from functools import cache
from itertools import combinations

from kibitz.games.avalon.roles import EVIL
from kibitz.games.avalon.state import AvalonState

Seats = frozenset[int]


@cache
def groups(seats: int, size: int) -> tuple[Seats, ...]:
    return tuple(map(frozenset, combinations(range(seats), size)))


def publicly_possible(state: AvalonState) -> list[Seats]:
    """Returns every set of seats that could be the evil team, given the results of the quests.

    A quest with two Fails, for example, must have had at least two evil members.
    """
    deals: Iterable[Seats] = groups(len(state.seats), state.options.evil_seats)
    for quest in state.quests:
        if quest.fails:
            deals = [evil for evil in deals if len(evil.intersection(quest.team)) >= quest.fails]
    return list(deals)


def possible(state: AvalonState, seat: int) -> list[Seats]:
    """Returns every set of seats that could be the evil team, given the quests and `seat`'s
    secrets.
    """
    sides = state.sides_known(seat)
    known = {other for other, side in sides.items() if side == EVIL}
    deals = [evil for evil in publicly_possible(state) if evil.intersection(sides) == known]
    if seen := state.merlins_seen(seat):
        deals = [evil for evil in deals if len(evil.intersection(seen)) == len(seen) - 1]
    return deals
