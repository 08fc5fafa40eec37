"""Finds the corners where a seat could build a settlement, and the roads needed to reach them."""

from functools import lru_cache

from kibitz.games.catan.board import WAYS, Edge, edge_between
from kibitz.games.catan.cards import MAX_ROADS
from kibitz.games.catan.state import CatanState
from kibitz.kit.board.squares import members

Route = tuple[Edge, ...]


def sites(state: CatanState, seat: int, most_roads: int) -> dict[int, Route]:
    """Maps each free corner that the seat can reach with at most `most_roads` new roads to one
    shortest route there. The nearest corners come first.
    """
    roads = min(most_roads, MAX_ROADS - state.roads[seat].bit_count())
    return sites_from(state.reach[seat], state.blocked(seat), state.paved, state.crowded, roads)


@lru_cache(maxsize=4096)
def sites_from(reach: int, blocked: int, paved: int, crowded: int, roads: int) -> dict[int, Route]:
    routes: dict[int, Route] = dict.fromkeys(members(reach & ~blocked), ())
    frontier = list(routes)
    for _ in range(roads):
        ends, frontier = frontier, []
        for corner in ends:
            for to, edge in WAYS[corner]:
                if to not in routes and not (paved & edge or blocked >> to & 1):
                    routes[to] = (*routes[corner], edge_between(corner, to))
                    frontier.append(to)
    return {corner: route for corner, route in routes.items() if not crowded >> corner & 1}
