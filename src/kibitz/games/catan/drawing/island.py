"""Draws the island and its pieces, with a clickable target on each place that a move can name."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from math import hypot, sqrt

from kibitz.core import Event, name
from kibitz.core.scenes import Circle, Group, Label, Path, Rect, Shape
from kibitz.games.catan import events as ev
from kibitz.games.catan.board import (
    ANY,
    COAST,
    CORNERS,
    EDGES,
    HEXES,
    RIM,
    Edge,
    Hex,
    Island,
    Port,
    dots,
    middle_of,
)
from kibitz.games.catan.drawing.pieces import COLOURS, LANDS, icon, ink_on
from kibitz.games.catan.state import CatanState, Phase
from kibitz.kit.board.squares import members
from kibitz.kit.drawing.gameboard import through
from kibitz.kit.drawing.tableau import WIDTH

TOP, FOOT = 38, 404
_SIDE = 38
_HOUSE = "M0 -12L10 -3V9H-10V-3Z"
_CITY = "M-14 11V-9L-7 -17 0 -9V-4H4V-8H8V-4H10V-8H14V11Z"
_SPOTS = {1: "4", 2: "08", 3: "048", 4: "0268", 5: "02468", 6: "023568"}
"""The spots on each face of a die.

Each digit is a cell of a 3 by 3 grid, from 0 at the top left.
"""


def _at(point: tuple[float, float]) -> tuple[float, float]:
    x, y = WIDTH / 2 + point[0] * _SIDE * sqrt(3) / 2, (TOP + FOOT + point[1] * _SIDE) / 2
    return round(x, 1), round(y, 1)


def _outline(letter: str) -> str:
    return through(*(_at(CORNERS[corner]) for corner in RIM[letter])) + "Z"


def shapes(state: CatanState, lately: Sequence[Event]) -> Iterator[Shape]:
    """Draws the island. The pieces that were built by the events in `lately` are highlighted."""
    yield _sea()
    if not state.robber:
        return
    yield _land(state.island)
    if state.dice:
        yield _dice(state.dice, thrown=state.phase is not Phase.ROLL)
        for each in state.island.hexes if state.phase is not Phase.ROLL else ():
            if each.number == sum(state.dice) and each.letter != state.robber:
                yield Circle(*_token_at(each.letter), 15, "latest")
    yield _robber(state.robber)
    for event in lately:
        yield from _glow(event)
    yield from (_roads(seat, state.roads[seat]) for seat in state.seats)
    yield from (_buildings(s, state.settlements[s], state.cities[s]) for s in state.seats)
    yield _targets()


@cache
def _sea() -> Group:
    shore = "".join(map(_outline, HEXES))
    coast = "".join(through(*(_at(CORNERS[corner]) for corner in edge)) for edge in COAST)
    ripples = ((22, 62), (44, 80), (18, 104), (20, 356), (46, 384), (338, 380), (352, 340))
    waves = "".join(f"M{x} {y}q4 -5 8 0q4 -5 8 0q4 -5 8 0" for x, y in ripples)
    return Group(
        (
            Rect(4, TOP, WIDTH - 8, FOOT - TOP, "sea close-up"),
            Path(waves, "wave"),
            Path(coast, "shore shallows"),
            Path(shore, "shore"),
        )
    )


@lru_cache(maxsize=64)
def _land(island: Island) -> Group:
    return Group((*map(_port, island.ports), *map(_hex, island.hexes)))


def _token_at(letter: str) -> tuple[float, float]:
    x, y = _at(HEXES[letter])
    return x, y + 10


def _hex(each: Hex) -> Group:
    (x, y), (sign, hue) = _token_at(each.letter), LANDS[each.land]
    found: list[Shape] = [
        Path(_outline(each.letter), f"field {hue}"),
        icon(sign, 21, "chalk", x, y - 27),
        Label(x + 21, y - 8, each.letter, "chalk faint", 12),
    ]
    if count := dots(each.number):
        ink = "hot" if count == 5 else "print"
        found += [Circle(x, y, 14, "stock"), Label(x, y - 3, str(each.number), f"{ink} bold", 15)]
        found += (
            Circle(x + 3.4 * (at - (count - 1) / 2), y + 7.5, 1.2, ink) for at in range(count)
        )
    return Group(tuple(found))


def _port(port: Port) -> Group:
    (x0, y0), (x1, y1) = ends = [_at(CORNERS[corner]) for corner in port.edge]
    x, y = _at(middle_of(port.edge))
    across, down = (y1 - y0) / hypot(x1 - x0, y1 - y0), (x0 - x1) / hypot(x1 - x0, y1 - y0)
    seaward = 18 if across * (x - WIDTH / 2) + down * (y - (TOP + FOOT) / 2) > 0 else -18
    x, y = x + seaward * across, y + seaward * down
    piers = Path(through(ends[0], (x, y), ends[1]), "pier")
    if port.takes == ANY:
        return Group((piers, Circle(x, y, 12, "stock"), Label(x, y, "3:1", "print narrow", 12)))
    sign, hue = LANDS[port.takes]
    disc, rate = Circle(x, y, 13, f"badge {hue}"), Label(x, y + 5.5, "2:1", "chalk narrower", 12)
    return Group((piers, disc, icon(sign, 12, "chalk", x, y - 6), rate))


@cache
def _dice(dice: tuple[int, int], *, thrown: bool) -> Group:
    found: list[Shape] = [Rect(-4, -4, 60, 34, "hit", 8)]
    for left, face in zip((0, 28), dice, strict=True):
        found.append(Rect(left, 0, 24, 24, "stock" if thrown else "stock dim", 5))
        for row, column in (divmod(int(place), 3) for place in _SPOTS[face] if thrown):
            found.append(Circle(left + 6 + 6 * column, 6 + 6 * row, 2.2, "print"))
    return Group(tuple(found), WIDTH - 66, TOP + 10, "roll")


@cache
def _robber(letter: str) -> Group:
    x, y = _token_at(letter)
    return Group(
        (Path(_outline(letter), "shadow"), icon("pawn", 30, "piece hue-soot", x - 17, y - 9))
    )


def _beam(edge: Edge) -> str:
    """The line that draws a road. It stops short of both corners, so that roads do not touch."""
    (x0, y0), (x1, y1) = (_at(CORNERS[corner]) for corner in edge)
    return through(*((x0 + (x1 - x0) * part, y0 + (y1 - y0) * part) for part in (0.16, 0.84)))


def _glow(event: Event) -> Iterator[Shape]:
    match event:
        case ev.RoadBuilt(_, edge):
            yield Path(_beam(edge), "beam glow")
        case ev.RoadBuildingPlayed(_, edges):
            yield Path("".join(map(_beam, edges)), "beam glow")
        case ev.Settled(_, corner) | ev.CityBuilt(_, corner):
            yield Circle(*_at(CORNERS[corner]), 17, "latest")


@lru_cache(maxsize=2048)
def _roads(seat: int, roads: int) -> Group:
    beams = "".join(_beam(EDGES[at]) for at in members(roads))
    return Group((Path(beams, "beam under"), Path(beams, f"beam by-{COLOURS[seat]}")))


@lru_cache(maxsize=2048)
def _buildings(seat: int, settlements: int, cities: int) -> Group:
    """Draws a seat's settlements and cities.

    Each bears the seat's initial, so that its owner can be told without relying on colour.
    """
    initial = Label(0, 2.5, name(seat)[0], f"{ink_on(seat)} bold", 12)
    return Group(
        tuple(
            Group((Path(outline, f"piece {COLOURS[seat]}"), initial), *_at(CORNERS[corner]))
            for outline, corners in ((_HOUSE, settlements), (_CITY, cities))
            for corner in members(corners)
        )
    )


@cache
def _targets() -> Group:
    found = [
        Group((Circle(0, 0, 27, "hit bright"),), *_at(centre), f"robber {letter} | {letter}")
        for letter, centre in HEXES.items()
    ]
    spot = (Circle(0, 0, 6, "piece hue-soot on-offer"), Circle(0, 0, 13, "hit bright quiet"))
    for edge in EDGES:
        where = ev.edge_name(edge)
        found.append(Group(spot, *_at(middle_of(edge)), f"road {where} | {where}"))
    for corner, point in CORNERS.items():
        plot = (
            Circle(0, 0, 9.5, "piece hue-soot on-offer"),
            Label(0, 0, str(corner), "chalk narrow on-offer", 12),
            Circle(0, 0, 14, "hit bright quiet"),
        )
        found.append(Group(plot, *_at(point), f"settle {corner}"))
        found.append(Group((Circle(0, 0, 16, "hit bright"),), *_at(point), f"city {corner}"))
    return Group(tuple(found))
