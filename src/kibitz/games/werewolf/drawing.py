"""Draws the table for Werewolf, with whatever the viewer knows about the latest night."""

from collections.abc import Sequence

from kibitz.core import Event, name
from kibitz.core.scenes import Scene
from kibitz.games.werewolf import events as ev
from kibitz.games.werewolf.roles import DOCTOR, SEER, VILLAGER, WOLF
from kibitz.games.werewolf.state import WerewolfState
from kibitz.kit.drawing.pieces import Face
from kibitz.kit.town.drawing import draw_town
from kibitz.kit.town.events import Executed, NightFell

_CLEARED = ("tick", "hue-violet")
FACES = {
    face.title: face
    for face in (
        Face(WOLF, "wolf", "red"),
        Face(SEER, "eye", "violet"),
        Face(DOCTOR, "cross", "blue"),
        Face(VILLAGER, "house", "green"),
    )
}


def draw(state: WerewolfState, events: Sequence[Event], seat: int | None) -> Scene:
    wolves = [*state.pack, *(at for at, wolf in state.checks.items() if wolf)]
    roles = dict.fromkeys(wolves, WOLF) | state.roles
    signs = {at: ("eye", "hue-violet") if wolf else _CLEARED for at, wolf in state.checks.items()}
    deeds: list[str] = []
    for event in _latest_night(events):
        match event:
            case ev.Proposed(wolf, target):
                deeds.append(f"{name(wolf)} would attack {name(target)}")
            case ev.Attacked(target):
                deeds.append(f"The Wolves attack {name(target)}")
                signs[target] = ("paw", "hue-red")
            case ev.Checked(seer, target, found):
                deeds.append(f"{name(seer)} checks {name(target)}: {'a' if found else 'no'} Wolf")
            case ev.Protected(doctor, target):
                deeds.append(f"{name(doctor)} protects {name(target)}")
                signs[target] = ("cross", "hue-blue")
    faces = {at: FACES[role] for at, role in roles.items()}
    return draw_town(state, events, seat, faces, signs, deeds)


def _latest_night(events: Sequence[Event]) -> Sequence[Event]:
    """Returns the events since the latest nightfall or execution, whichever came later.

    A night's actions therefore stay in the picture until the next day's execution.
    """
    for at in range(len(events) - 1, -1, -1):
        if isinstance(events[at], NightFell | Executed):
            return events[at:]
    return ()
