"""The sets of seats that could be the evil ones, by logic alone."""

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
    """Those that the quests allow: each Fail came from an evil member."""
    deals: Iterable[Seats] = groups(len(state.seats), state.options.evil_seats)
    for quest in state.quests:
        if quest.fails:
            deals = [evil for evil in deals if len(evil.intersection(quest.team)) >= quest.fails]
    return list(deals)


def possible(state: AvalonState, seat: int) -> list[Seats]:
    """Those that also fit all that `seat` has been shown."""
    sides = state.sides_known(seat)
    known = {other for other, side in sides.items() if side == EVIL}
    deals = [evil for evil in publicly_possible(state) if evil.intersection(sides) == known]
    if seen := state.merlins_seen(seat):
        deals = [evil for evil in deals if len(evil.intersection(seen)) == len(seen) - 1]
    return deals
