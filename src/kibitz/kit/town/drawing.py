"""Draws the table for Mafia and Werewolf, with the latest speech, votes or night actions."""

from collections import Counter
from collections.abc import Mapping, Sequence

from kibitz.core import Event, name
from kibitz.core.scenes import Scene, Shape
from kibitz.kit.ballots import Voted
from kibitz.kit.drawing import tableau
from kibitz.kit.drawing.pieces import Face, card
from kibitz.kit.drawing.tableau import CAPTION, WIDTH
from kibitz.kit.talk import Said
from kibitz.kit.town import events as ev
from kibitz.kit.town.state import TownState


def draw_town(
    state: TownState,
    events: Sequence[Event],
    seat: int | None,
    faces: Mapping[int, Face],
    signs: Mapping[int, tuple[str, str]],
    deeds: Sequence[str] = (),
) -> Scene:
    """Draws a game of Mafia or Werewolf as one viewer knows it.

    `faces` holds the card of each seat whose role the viewer knows, and `signs` holds the icon and
    colour of any badge on a seat. `deeds` are sentences about the latest night's actions.
    """
    table, size = tableau.town_ring(state.seats)
    phase = tableau.latest(events, (ev.NightFell, ev.DayBegan, ev.Won))
    night = isinstance(phase, ev.NightFell)
    shown = tableau.latest(events, (Said, Voted, ev.DayBegan, ev.Killed))
    if night and deeds:
        shown = None
    ballots = shown.ballots if isinstance(shown, Voted) else ()
    votes = Counter(choice for _, choice in ballots)
    speaker = shown.seat if isinstance(shown, Said) else None

    title, news = _title(phase), _news(state, events, phase)
    alive = f"{len(state.living)} of {state.seats} alive"
    height = table.height + CAPTION
    shapes: list[Shape] = [
        tableau.cloth(height, night=night),
        tableau.heading(title, alive, "moon" if night else "sun"),
        tableau.caption(news, table),
    ]
    words = [title, alive, news]
    for at, spot in enumerate(table.spots):
        face, out = faces.get(at), at not in state.living
        shapes.append(
            tableau.sitter(
                at,
                spot,
                card(face, size, mark="lost" if out else ""),
                size,
                own=at == seat,
                out=out,
                lit=at == speaker,
                won=at in state.winners,
                votes=votes[at],
                sign=signs.get(at),
            )
        )
        if face or out:
            words.append(
                f"{name(at)}: {face.title if face else 'role unknown'}{', dead' if out else ''}"
            )
    if isinstance(shown, Said):
        shapes.append(tableau.bubble(shown, table.middle, table.spots[shown.seat].front))
    elif ballots:
        shapes.append(tableau.arrows(ballots, table))
    elif deeds:
        shapes.append(tableau.notice("\n".join(deeds), table.middle))
    else:
        shapes.append(tableau.sky("moon" if night else "sun", table.middle))
    return Scene(WIDTH, height, shapes, tableau.in_words(words))


def _title(phase: Event | None) -> str:
    match phase:
        case ev.NightFell(number):
            return f"Night {number}"
        case ev.DayBegan(number):
            return f"Day {number}"
        case ev.Won():
            return "Game over"
    return "The town gathers"


def _news(state: TownState, events: Sequence[Event], phase: Event | None) -> str:
    death = tableau.latest(events, (ev.Executed, ev.Killed))
    told = "Every seat has a secret role."
    if isinstance(death, ev.Killed):
        told = f"{name(death.seat)} was killed in the night."
    elif isinstance(death, ev.Executed):
        role = f", a {death.role}," if death.role else ""
        told = f"{name(death.seat)}{role} was executed{' by lot' if death.tied else ''}."
    if isinstance(phase, ev.Won):
        return f"{told} {phase.reason[0].upper()}{phase.reason[1:]}."
    executed_today = bool(state.days) and state.days[-1].executed is not None
    if isinstance(phase, ev.DayBegan) and state.nights and not executed_today:
        return told if isinstance(death, ev.Killed) else "Nobody was killed in the night."
    return told
