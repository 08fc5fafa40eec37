"""One Night's table: the centre cards, a card for each seat, and the talk or the votes."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from kibitz.core import Event, name, names
from kibitz.core.scenes import Group, Label, Rect, Scene, Shape
from kibitz.games.onuw import events as ev
from kibitz.games.onuw.state import OnuwState
from kibitz.kit.drawing import tableau
from kibitz.kit.drawing.pieces import Face, Size, card
from kibitz.kit.drawing.tableau import CAPTION, HEADING, PLATE, WIDTH
from kibitz.kit.talk import Remarked

FACES = {
    face.title: face
    for face in (
        Face("Doppelganger", "twins", "teal"),
        Face("Werewolf", "wolf", "red"),
        Face("Minion", "paw", "orange"),
        Face("Mason", "bricks", "brown"),
        Face("Seer", "eye", "violet"),
        Face("Robber", "mask", "soot"),
        Face("Troublemaker", "swap", "pink"),
        Face("Drunk", "goblet", "amber"),
        Face("Insomniac", "candle", "blue"),
        Face("Hunter", "target", "teal"),
        Face("Tanner", "hide", "brown"),
        Face("Villager", "house", "green"),
    )
}
_CENTRE = Size(78, 68)
_SHELF = 84


def draw(state: OnuwState, events: Sequence[Event], seat: int | None) -> Scene:
    size = Size(82, 88) if state.seats <= 8 else Size(70, 80)
    table = tableau.ring(
        state.seats, Size(size.width, size.height + PLATE), 5, 116, HEADING + _SHELF + 8
    )
    phase = tableau.latest(events, (ev.NightFell, ev.DayBroke, ev.RoundEnded, ev.Won))
    night, won = isinstance(phase, ev.NightFell), phase if isinstance(phase, ev.Won) else None
    cards = state.cards or _remembered(events)
    doubt = "doubtful" if phase and not state.cards else ""
    said = state.speeches[-1] if state.speeches and not state.votes else None
    votes = Counter(state.votes.values())
    # A badge gives the card that a seat woke as, where that is known and is not the one on show.
    woke = {other: met.role for met in state.meetings for other in met.others} | state.dealt

    title, news = _title(state, phase), _news(state, phase, bool(doubt and cards))
    height = table.height + CAPTION
    shapes: list[Shape] = [
        tableau.cloth(height, night=night),
        tableau.heading(title, _note(state, won), "moon" if night else ("sun" if phase else "")),
        _centre(tuple(cards.get(place) for place in ev.CENTRE_PLACES), doubt),
        tableau.caption(news, table),
    ]
    words = [title, news]
    for at, spot in enumerate(table.spots):
        role, dead = cards.get(at), at in state.dead
        face = FACES[role] if role else None
        first = FACES[woke[at]] if woke.get(at, role) != role else None
        shapes.append(
            tableau.sitter(
                at,
                spot,
                card(face, size, mark="lost" if dead else doubt if role else ""),
                size,
                own=at == seat,
                out=dead,
                lit=said is not None and said.seat == at,
                won=won is not None and at in won.seats,
                votes=votes[at],
                sign=(first.emblem, f"hue-{first.hue}") if first else None,
            )
        )
        if role:
            words.append(f"{name(at)} {'had' if doubt else 'has'} the {role}")
    if state.votes:
        shapes.append(tableau.arrows(tuple(state.votes.items()), table))
    elif said:
        shapes.append(tableau.bubble(said, table.middle, table.spots[said.seat].front))
    else:
        story = "\n".join(filter(None, map(_deed, events)))
        shapes.append(tableau.notice(story or (phase.text() if phase else ""), table.middle))
    return Scene(WIDTH, height, shapes, tableau.in_words(words))


def _remembered(events: Sequence[Event]) -> dict[int, str | None]:
    """What a seat last saw at each place, following the swaps that it made itself."""
    cards: dict[int, str | None] = {}
    for event in events:
        match event:
            case ev.Dealt(place, role) | ev.Saw(_, place, role) | ev.Copied(_, place, role):
                cards[place] = role
            case ev.Swapped(_, first, second):
                cards[first], cards[second] = cards.get(second), cards.get(first)
            case ev.DayBroke():
                break
    return cards


def _title(state: OnuwState, phase: Event | None) -> str:
    match phase:
        case None:
            return "The deal"
        case ev.NightFell():
            return "Night"
        case ev.RoundEnded(number, rounds) if number == rounds:
            return "The vote"
        case ev.Won():
            return "Game over"
    return "The vote" if state.votes else "Day"


def _note(state: OnuwState, won: ev.Won | None) -> str:
    if won:
        return f"{len(won.seats) or 'No'} winner{'s' if len(won.seats) != 1 else ''}"
    in_turn = sum(not isinstance(said, Remarked) for said in state.speeches)
    rounds = (in_turn - 1) // state.seats + 1
    return f"Round {rounds}" if rounds else ""


def _news(state: OnuwState, phase: Event | None, doubtful: bool) -> str:
    if state.votes:
        dead = ev.Died(tuple(state.dead)).text() if state.dead else ""
        if isinstance(phase, ev.Won):
            return f"{dead} {phase.reason[0].upper()}{phase.reason[1:]}.".strip()
        return dead or "The votes are in."
    if doubtful:
        return "A card marked ? is as last seen, and may have moved."
    if state.cards and state.swaps:
        return "The cards as they lie. A badge shows the one dealt."
    return "The cards as they lie now." if state.cards else "The cards are dealt face down."


def _deed(event: Event) -> str:
    def place(number: int) -> str:
        return f"centre {-number}" if number < 0 else name(number)

    match event:
        case ev.Copied(seat, target, role):
            return f"{name(seat)} copies {name(target)}, the {role}"
        case ev.Met(seat, role, others):
            return f"{name(seat)} sees {names(others) or 'nobody'} wake as a {role}"
        case ev.Saw(seat, where, role):
            return f"{name(seat)} sees the {role}" + (
                f" at {place(where)}" if where != seat else ""
            )
        case ev.Swapped(seat, first, second):
            card = "" if first == seat else f"{place(first)} "
            return f"{name(seat)} swaps {card}with {place(second)}"
    return ""


@lru_cache(maxsize=4096)
def _centre(roles: tuple[str | None, ...], doubt: str) -> Group:
    shapes: list[Shape] = [
        Rect(10, 0, WIDTH - 20, _SHELF, "well", 12),
        Label(48, _SHELF / 2, "Centre", "chalk", 13),
    ]
    for at, role in enumerate(roles):
        x = 140 + 100 * at
        held = card(FACES[role], _CENTRE, x, 8, mark=doubt) if role else card(None, _CENTRE, x, 8)
        shapes += [held, Label(x - 47, 16, str(at + 1), "gilt bold", 13)]
    return Group(tuple(shapes), 0, HEADING - 4)
