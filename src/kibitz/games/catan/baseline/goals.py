"""What a seat could buy next, and what each purchase is worth."""

from collections.abc import Iterator
from functools import lru_cache
from math import exp
from typing import NamedTuple

from kibitz.core import Event
from kibitz.games.catan import cards as c
from kibitz.games.catan import events as ev
from kibitz.games.catan import legal
from kibitz.games.catan.baseline.weights import WEIGHTS as W
from kibitz.games.catan.board import EDGE_BIT, EDGES
from kibitz.games.catan.cards import Cards, plus
from kibitz.games.catan.roads import road_length
from kibitz.games.catan.sites import Route, sites
from kibitz.games.catan.state import CatanState
from kibitz.kit.board.squares import members

WIN = 6.0
"""The extra value of a purchase that wins the game, on top of what its points are worth."""
_SITES_WEIGHED, _ROUTES_KEPT, _LONGEST_PUSH = 3, 3, 4


class Goal(NamedTuple):
    """A purchase that the bot could make, with its cost in cards and its value (`gain`) in
    points.
    """

    kind: str
    moves: tuple[Event, ...]
    cost: Cards
    gain: float
    points: int = 0
    odds: float = 1.0
    """The chance that this purchase will still be possible if the seat has to save up for it."""


@lru_cache(maxsize=8192)
def production(income: Cards, rates: Cards) -> float:
    """Values an income, as a number of useful cards in 36 rolls.

    Each further card of the same resource counts for less, down to a minimum that depends on how
    cheaply the seat can trade that resource with the bank.
    """
    total = 0.0
    for weight, count, rate in zip(
        (W.wood, W.brick, W.wool, W.grain, W.ore), income, rates, strict=True
    ):
        sold = W.surplus / (rate + 1)
        total += sold * count + (weight - sold) * W.enough * (1 - exp(-count / W.enough))
    return total


def lateness(state: CatanState) -> float:
    """How far the game has gone, from 0 after the opening to 1 when a player has nine points."""
    return min(1.0, (max(map(state.points, state.seats)) - 2) / 7)


def goals(state: CatanState, seat: int) -> list[Goal]:
    late = lateness(state)
    found = [*_buildings(state, seat, late), *_road_pushes(state, seat, late)]
    if state.deck_size:
        gain = _development(state, seat, late)
        found.append(Goal("card", (ev.Bought(seat),), c.DEVELOPMENT, gain))
    short = c.TO_WIN - state.points(seat)
    return [goal._replace(gain=goal.gain + WIN) if goal.points >= short else goal for goal in found]


def _buildings(state: CatanState, seat: int, late: float) -> Iterator[Goal]:
    island, income, rates = state.island, state.income[seat], state.rates[seat]
    now, horizon = production(income, rates), W.horizon * (1.05 - late)

    def gain(corner: int) -> float:
        more = plus(income, island.yields[corner])
        return 1 + horizon * (production(more, island.rates_with(rates, corner)) - now)

    full = state.settlements[seat].bit_count() == c.MAX_SETTLEMENTS
    if places := legal.city_places(state, seat):
        corner = max(members(places), key=gain)
        worth = gain(corner) + W.city + (W.settlement if full else 0)
        yield Goal("city", (ev.CityBuilt(seat, corner),), c.CITY, worth, 1)
    if full:
        return
    routes = sites(state, seat, 3)
    gains = {corner: gain(corner) + W.settlement for corner in routes}
    ranked = sorted(routes, key=lambda at: 3 * W.card * len(routes[at]) - gains[at])
    reached = [corner for corner in ranked if not routes[corner]]
    rivals = [sites(state, other, 1) for other in state.others(seat)]
    for corner in dict.fromkeys(ranked[:_SITES_WEIGHED] + reached[:1]):
        route = routes[corner]
        contested = any(corner in theirs for theirs in rivals)
        odds = 1 - W.contested if contested and route else 1
        roads = _roads(state, seat, route, late)
        moves = (*roads.moves, ev.Settled(seat, corner))
        cost, worth = plus(roads.cost, c.SETTLEMENT), roads.gain + gains[corner]
        yield Goal("settlement", moves, cost, worth, roads.points + 1, odds)
        if route:
            step = _roads(state, seat, route[:1], late)
            progress = W.road * gains[corner] / (len(route) + len(reached)) ** 0.5
            yield step._replace(kind="step", gain=step.gain + progress)


def _roads(state: CatanState, seat: int, route: Route, late: float) -> Goal:
    """Makes the goal of building the roads of `route`, valued only for their help towards Longest
    Road.
    """
    moves = tuple([ev.RoadBuilt(seat, edge) for edge in route])
    before, holds = state.lengths[seat], state.longest_road == seat
    after = _length_with(state.roads[seat], state.blocked(seat), route) if route else before
    rival = max(state.lengths[other] for other in state.others(seat))
    needed = max(c.LEAST_ROAD, rival + 1)
    spare = c.MAX_ROADS - state.roads[seat].bit_count()

    def worth(length: int) -> float:
        if holds or length >= needed:
            return 2 * (1 - (1 - W.kept_road) * 0.5 ** (length - rival - 1))
        return 2 * W.chase * 0.6 ** (needed - length - 1) if before + spare >= needed else 0

    gain = (worth(after) - worth(before)) * (W.early_road + (1 - W.early_road) * late)
    cost = tuple([count * len(route) for count in c.ROAD])
    return Goal("road", moves, cost, gain, 2 if not holds and after >= needed else 0)


def _length_with(roads: int, blocked: int, route: Route) -> int:
    return road_length(roads | sum(EDGE_BIT[edge] for edge in route), blocked)


def _road_pushes(state: CatanState, seat: int, late: float) -> Iterator[Goal]:
    """Yields up to two goals for Longest Road: adding one road to the seat's longest road, and
    adding the fewest roads that would take the award.
    """
    most = min(_LONGEST_PUSH, c.MAX_ROADS - state.roads[seat].bit_count())
    gap = max(c.LEAST_ROAD - 1, *state.lengths) - state.lengths[seat]
    if gap > _LONGEST_PUSH + 1 or state.longest_road == seat:
        most = min(most, 1)
    place = (state.roads[seat], state.reach[seat], state.blocked(seat), state.paved)
    for count in range(1, most + 1):
        for route in longest_routes(*place, count)[:1]:
            push = _roads(state, seat, route, late)
            if push.points or (count == 1 and push.gain):
                yield push
            if push.points:
                return


@lru_cache(maxsize=2048)
def longest_routes(roads: int, reach: int, blocked: int, paved: int, count: int) -> list[Route]:
    """Finds the few routes of `count` new roads that make the seat's longest road longest, by a
    beam search. The best route comes first.
    """
    if not count:
        return [()]
    found: dict[frozenset[tuple[int, int]], Route] = {}
    for route in longest_routes(roads, reach, blocked, paved, count - 1):
        ends = reach | sum({1 << corner for edge in route for corner in edge})
        for at in members(legal.edges_from(ends & ~blocked) & ~paved):
            if EDGES[at] not in route:
                found.setdefault(frozenset((*route, EDGES[at])), (*route, EDGES[at]))

    def merit(route: Route) -> tuple[int, bool]:
        dead_end = any(blocked >> corner & 1 for corner in route[-1])
        return -_length_with(roads, blocked, route), dead_end

    return sorted(found.values(), key=merit)[:_ROUTES_KEPT]


def _development(state: CatanState, seat: int, late: float) -> float:
    """Estimates what buying a development card is worth to the seat, in points."""
    held = state.developments[seat]
    army = state.knights[seat] + held.count(c.KNIGHT) + state.face_down[seat] - len(held)
    rival = max(state.knights[other] + state.face_down[other] / 2 for other in state.others(seat))
    behind = max(c.LEAST_ARMY, rival + 1) - army
    gain = W.development + W.late_development * late
    if behind > -1:
        gain += W.army / max(1.0, behind)
    if state.share(seat, state.robber) and army == state.knights[seat]:
        gain += W.escape
    return gain
