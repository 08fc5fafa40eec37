"""Draws the table for Mafia."""

from collections.abc import Sequence

from kibitz.core import Event
from kibitz.core.scenes import Scene
from kibitz.games.mafia.roles import MAFIOSO, TOWNSPERSON
from kibitz.kit.drawing.pieces import Face
from kibitz.kit.town.drawing import draw_town
from kibitz.kit.town.state import TownState

FACES = {MAFIOSO: Face(MAFIOSO, "hat", "red"), TOWNSPERSON: Face(TOWNSPERSON, "house", "green")}


def draw(state: TownState, events: Sequence[Event], seat: int | None) -> Scene:
    roles = dict.fromkeys(state.pack, MAFIOSO) | state.roles
    return draw_town(state, events, seat, {at: FACES[role] for at, role in roles.items()}, {})
