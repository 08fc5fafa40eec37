"""How the baseline places its first two settlements.

It values them as a pair, allowing for the corners that the other seats are likely to take in
between.
"""

from kibitz.core import Event
from kibitz.games.catan import events as ev
from kibitz.games.catan.baseline.goals import production
from kibitz.games.catan.baseline.weights import WEIGHTS as W
from kibitz.games.catan.board import ALL_CORNERS, TOO_CLOSE, WAYS, edge_between
from kibitz.games.catan.cards import plus
from kibitz.games.catan.sites import sites_from
from kibitz.games.catan.state import CatanState
from kibitz.kit.board.squares import members

_WEIGHED = 12


def place(state: CatanState, seat: int) -> tuple[Event, ...]:
    island, first = state.island, not state.settlements[seat]
    free = list(members(ALL_CORNERS & ~state.crowded))
    by_yield = sorted(free, key=lambda at: -sum(island.yields[at]))
    before_my_next = 2 * (len(state.seats) - 1 - seat) if first else 0

    def worth(*corners: int) -> float:
        income, rates = state.income[seat], state.rates[seat]
        for corner in corners:
            income, rates = plus(income, island.yields[corner]), island.rates_with(rates, corner)
        return production(income, rates) + W.raw_yield * sum(income)

    def taken(crowded: int, count: int) -> tuple[int, int]:
        """Predicts the next `count` settlements, assuming that each takes the richest free corner.

        Returns the corners of those settlements, and an updated `crowded`, which is the bit mask of
        corners where nobody may settle.
        """
        built = 0
        for corner in by_yield:
            if built.bit_count() < count and not crowded >> corner & 1:
                built, crowded = built | 1 << corner, crowded | TOO_CLOSE[corner]
        return built, crowded

    def weighed(corner: int) -> tuple[float, int]:
        """Returns the value of settling on `corner`, and the neighbour that its road should lead
        to.
        """
        own, value = [corner], worth(corner)
        early, crowded = taken(state.crowded | TOO_CLOSE[corner], before_my_next)
        if first:
            own.append(
                max((at for at in free if not crowded >> at & 1), key=lambda at: worth(corner, at))
            )
            value += W.partner * (worth(*own) - value)
            crowded |= TOO_CLOSE[own[1]]
        else:
            value += W.first_cards * sum(count > 0 for count in island.yields[corner])
        late, crowded = taken(crowded, seat)
        blocked, base = state.blocked(seat) | early | late, worth(*own)

        def room(to: int) -> float:
            ahead = sites_from(1 << to, blocked | 1 << corner, state.paved, crowded, 2)
            gains = [
                (worth(*own, at) - base + 3) / len(route) ** 1.5 for at, route in ahead.items()
            ]
            return sum(gain / 4**rank for rank, gain in enumerate(sorted(gains, reverse=True)))

        most, towards = max((room(to), to) for to, _ in WAYS[corner])
        return value + W.room * most, towards

    found = {corner: weighed(corner) for corner in sorted(free, key=worth)[-_WEIGHED:]}
    best = max(found, key=found.__getitem__)
    return ev.Settled(seat, best), ev.RoadBuilt(seat, edge_between(best, found[best][1]))
