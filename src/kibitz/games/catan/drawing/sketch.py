"""Draws the island with text characters, for a terminal."""

from itertools import groupby

from kibitz.core import name
from kibitz.core.scenes import Sketch
from kibitz.games.catan.board import CORNERS, EDGE_BIT, EDGES, HEXES, middle_of
from kibitz.games.catan.drawing.pieces import COLOURS, LANDS
from kibitz.games.catan.events import edge_name
from kibitz.games.catan.state import CatanState

_COLUMNS, _LINES = 69, 33
_KEY = "19:Ann is a settlement, 19:ANN a city, aaa one of Ann's roads, and * a port."


def sketch(state: CatanState) -> Sketch:
    cells = [[(" ", "")] * _COLUMNS for _ in range(_LINES)]

    def put(point: tuple[float, float], text: str, style: str, down: int = 0) -> None:
        line, left = round(2 * point[1]) + 16 + down, round(6 * point[0]) + 34 - len(text) // 2
        cells[line][left : left + len(text)] = [(letter, style) for letter in text]

    for edge in EDGES:
        (x0, _), (x1, _) = CORNERS[edge[0]], CORNERS[edge[1]]
        owner = next((seat for seat in state.seats if state.roads[seat] & EDGE_BIT[edge]), None)
        if owner is None:
            mark, style = "|" if x0 == x1 else "\\" if x1 > x0 else "/", "faint"
        else:
            mark, style = name(owner)[0].lower() * (1 if x0 == x1 else 3), COLOURS[owner]
        for down in (-1, 0, 1) if x0 == x1 else (0,):
            put(middle_of(edge), mark, style, down)
    for each in state.island.hexes:
        put(HEXES[each.letter], each.letter, "faint", -1)
        put(HEXES[each.letter], str(each), LANDS[each.land][1])
        if each.letter == state.robber:
            put(HEXES[each.letter], "ROBBER", "hue-soot", 1)
    for corner, point in CORNERS.items():
        put(point, *_corner(state, corner))
    lines = [
        [
            ("".join(letter for letter, _ in run), style)
            for style, run in groupby(line, lambda c: c[1])
        ]
        for line in cells
    ]
    ports = [f"{edge_name(port.edge)} {port}" for port in state.island.ports]
    keys = [[("; ".join(ports[at : at + 3]), "sea")] for at in range(0, len(ports), 3)]
    return [*lines, *keys, [(_KEY, "faint")]]


def _corner(state: CatanState, corner: int) -> tuple[str, str]:
    for seat in state.seats:
        if state.settlements[seat] >> corner & 1:
            return f"{corner}:{name(seat)}", COLOURS[seat]
        if state.cities[seat] >> corner & 1:
            return f"{corner}:{name(seat).upper()}", COLOURS[seat]
    if corner in state.island.port_at:
        return f"{corner}*", "sea"
    return str(corner), "faint" if state.crowded >> corner & 1 else ""
