"""The layout of the island. Hexes are lettered and corners are numbered, in reading order.

A set of corners is stored as an int, with bit n set for corner n. A set of edges is also an int,
and `EDGE_BIT` gives the bit of each edge.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import atan2, sqrt, tau

from kibitz.core import Chance
from kibitz.games.catan.cards import KINDS, RESOURCES, Cards

Point = tuple[int, int]
"""A position (x, y) from the middle of the island.

x counts half widths of a hex to the right, and y counts half sides of a hex downwards.
"""
Edge = tuple[int, int]
"""An edge is written as its two corners, with the lower number first."""

DESERT, ANY = "desert", "any"
_LANDS = ("wood", "wool", "grain") * 4 + ("brick", "ore") * 3 + (DESERT,)
_SPIRAL = (5, 2, 6, 3, 8, 10, 9, 12, 11, 4, 8, 10, 9, 4, 5, 6, 3, 11)
_PORTS = (ANY,) * 4 + RESOURCES
_PORT_PLACES = (0, 3, 6, 10, 13, 16, 20, 23, 26)
_ROUND_A_HEX = ((0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1))


def bits(corners: Iterable[int]) -> int:
    return sum({1 << corner for corner in corners})


def edge_between(one: int, other: int) -> Edge:
    return (one, other) if one < other else (other, one)


_CENTRES = [(x, 3 * row) for row in range(-2, 3) for x in range(abs(row) - 4, 5 - abs(row), 2)]
HEXES: dict[str, Point] = dict(zip("ABCDEFGHIJKLMNOPQRS", _CENTRES, strict=True))
_POINTS = {(x + dx, y + dy) for x, y in _CENTRES for dx, dy in _ROUND_A_HEX}
CORNERS: dict[int, Point] = dict(enumerate(sorted(_POINTS, key=lambda point: point[::-1]), 1))
_CORNER_AT = {point: corner for corner, point in CORNERS.items()}

RIM = {
    letter: tuple(_CORNER_AT[x + dx, y + dy] for dx, dy in _ROUND_A_HEX)
    for letter, (x, y) in HEXES.items()
}
"""Each hex's corners, clockwise from the top."""
RIM_BITS = {letter: bits(rim) for letter, rim in RIM.items()}
HEXES_AT = {corner: tuple(h for h in HEXES if corner in RIM[h]) for corner in CORNERS}

_SIDES = [edge_between(rim[at - 1], rim[at]) for rim in RIM.values() for at in range(6)]
EDGES = tuple(sorted(set(_SIDES)))
EDGE_BIT = {edge: 1 << at for at, edge in enumerate(EDGES)}
WAYS = {
    corner: tuple((sum(edge) - corner, EDGE_BIT[edge]) for edge in EDGES if corner in edge)
    for corner in CORNERS
}
"""For each corner, its neighbouring corners, each with the bit of the edge that leads there."""
EDGES_AT = {corner: sum(bit for _, bit in ways) for corner, ways in WAYS.items()}
TOO_CLOSE = {corner: bits([corner, *(to for to, _ in ways)]) for corner, ways in WAYS.items()}
"""For each corner, the corners that a building there rules out: itself and its neighbours."""
ALL_CORNERS = bits(CORNERS)


def _bearing(x: float, y: float) -> float:
    """The direction of a point from the middle of the island, as a fraction of a full turn
    anticlockwise from the east.
    """
    return round(atan2(-y, x * sqrt(3)) / tau, 9) % 1


def middle_of(edge: Edge) -> tuple[float, float]:
    (x0, y0), (x1, y1) = CORNERS[edge[0]], CORNERS[edge[1]]
    return (x0 + x1) / 2, (y0 + y1) / 2


COAST = sorted((e for e in EDGES if _SIDES.count(e) == 1), key=lambda e: _bearing(*middle_of(e)))


def dots(number: int) -> int:
    """How many of the 36 rolls of two dice give `number`. The desert has number 0, and gets 0."""
    return 6 - abs(7 - number) if number else 0


@dataclass(frozen=True)
class Hex:
    letter: str
    land: str
    number: int

    def __str__(self) -> str:
        return f"{self.land} {self.number}" if self.number else self.land


@dataclass(frozen=True)
class Port:
    edge: Edge
    takes: str

    def __str__(self) -> str:
        return "3:1 port" if self.takes == ANY else f"2:1 {self.takes} port"


@dataclass(frozen=True, eq=False)
class Island:
    """One layout of hexes and ports, with lookup tables that are worked out from it."""

    hexes: tuple[Hex, ...]
    ports: tuple[Port, ...]

    @cached_property
    def hex(self) -> dict[str, Hex]:
        return {each.letter: each for each in self.hexes}

    @cached_property
    def port_at(self) -> dict[int, Port]:
        return {corner: port for port in self.ports for corner in port.edge}

    @cached_property
    def yields(self) -> dict[int, Cards]:
        """What a settlement on each corner collects in 36 rolls."""
        found = {corner: [0 for _ in KINDS] for corner in CORNERS}
        for each in self.hexes:
            for corner in RIM[each.letter] if each.number else ():
                found[corner][RESOURCES.index(each.land)] += dots(each.number)
        return {corner: tuple(cards) for corner, cards in found.items()}

    @lru_cache(maxsize=4096)  # noqa: B019
    def producing(self, total: int, robber: str) -> tuple[tuple[tuple[int, int], ...], int]:
        """Finds the hexes that produce when `total` is rolled, leaving out the robber's hex.

        Returns a (resource index, corners) pair for each hex, and then the corners of all these
        hexes together. Sets of corners are bit masks.
        """
        hexes = [each for each in self.hexes if each.number == total and each.letter != robber]
        found = tuple((RESOURCES.index(each.land), RIM_BITS[each.letter]) for each in hexes)
        return found, bits(corner for each in hexes for corner in RIM[each.letter])

    def rates_with(self, rates: Cards, corner: int) -> Cards:
        """A seat's bank rates after it builds on `corner`, where a port may lower them.

        A rate is how many cards of a resource the bank takes for one card.
        """
        port = self.port_at.get(corner)
        if port is None:
            return rates
        if port.takes == ANY:
            return tuple(min(rate, 3) for rate in rates)
        return tuple(2 if RESOURCES[kind] == port.takes else rates[kind] for kind in KINDS)


@lru_cache(maxsize=256)
def island_of(hexes: tuple[Hex, ...], ports: tuple[Port, ...]) -> Island:
    """Returns the same `Island` for the same layout, so that all the views of a match share its
    cached tables.
    """
    return Island(hexes, ports)


def lay_out(chance: Chance) -> tuple[tuple[Hex, ...], tuple[Port, ...]]:
    """Shuffles the hexes and ports, and lays the numbers in a spiral from a random corner."""
    land = dict(zip(HEXES, chance.shuffled(_LANDS), strict=True))
    start = chance.below(6) / 6

    def inwards(letter: str) -> tuple[int, float]:
        x, y = HEXES[letter]
        ring = max(abs(y) // 3, (abs(x) + abs(y) // 3) // 2)
        return -ring, round(_bearing(x, y) - start, 6) % 1

    fertile = [letter for letter in sorted(HEXES, key=inwards) if land[letter] != DESERT]
    number = dict(zip(fertile, _SPIRAL, strict=True))
    ports = zip(_PORT_PLACES, chance.shuffled(_PORTS), strict=True)
    return (
        tuple(Hex(letter, land[letter], number.get(letter, 0)) for letter in HEXES),
        tuple(Port(COAST[place], takes) for place, takes in ports),
    )
