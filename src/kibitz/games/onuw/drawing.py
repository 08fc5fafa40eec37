"""Draws One Night Ultimate Werewolf: the centre cards, each seat's card, and the talk or votes."""

from collections.abc import Sequence
from functools import cache, lru_cache, partial

from kibitz.core import Event, name, names
from kibitz.core.scenes import Group, Label, Rect, Scene, Shape
from kibitz.games.onuw import events as ev
from kibitz.games.onuw.state import OnuwState
from kibitz.kit.drawing import tableau
from kibitz.kit.drawing.pieces import Face, Size, card
from kibitz.kit.drawing.tableau import CAPTION, HEADING, PLATE, WIDTH, Ring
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
    table, _ = _layout(state.seats)
    phase = tableau.latest(events, (ev.NightFell, ev.DayBroke, ev.RoundEnded, ev.Won))
    night, won = isinstance(phase, ev.NightFell), phase if isinstance(phase, ev.Won) else None
    cards = state.cards or _remembered(events)
    doubt = "doubtful" if phase and not state.cards else ""
    said = state.speeches[-1] if state.speeches and not state.votes else None
    woke = {other: met.role for met in state.meetings for other in met.others} | state.dealt
    dead, votes, winners = tuple(state.dead), tuple(state.votes.values()), won.seats if won else ()
    centre, quiet, speaking, holdings = _cards(
        state.seats, tuple(cards.items()), tuple(woke.items()), doubt, seat, dead, votes, winners
    )

    title, news = _title(state, phase), _news(state, phase, bool(doubt and cards))
    sign = "moon" if night else ("sun" if phase else "")
    backdrop, words = _backdrop(state.seats, title, _note(state, won), sign, news)
    shapes, seats = [backdrop, centre], list(quiet)
    if state.votes:
        middle = tableau.arrows(tuple(state.votes.items()), table)
    elif said:
        seats[said.seat] = speaking[said.seat]
        middle = tableau.bubble(said, table.middle, table.spots[said.seat].front)
    else:
        story = "\n".join(filter(None, map(_deed, events)))
        middle = tableau.notice(story or (phase.text() if phase else ""), table.middle)
    description = f"{words} {holdings}" if holdings else words
    return Scene(WIDTH, table.height + CAPTION, [*shapes, *seats, middle], description)


@cache
def _layout(seats: int) -> tuple[Ring, Size]:
    size = Size(82, 88) if seats <= 8 else Size(70, 80)
    place = Size(size.width, size.height + PLATE)
    return tableau.ring(seats, place, 5, 116, HEADING + _SHELF + 8), size


@lru_cache(maxsize=1024)
def _backdrop(seats: int, title: str, note: str, sign: str, news: str) -> tuple[Group, str]:
    """Draws the tablecloth, heading and caption, and also returns a text description of them."""
    table, _ = _layout(seats)
    cloth = tableau.cloth(table.height + CAPTION, night=sign == "moon")
    shapes = cloth, tableau.heading(title, note, sign), tableau.caption(news, table)
    return Group(shapes), tableau.in_words([title, news])


@lru_cache(maxsize=4096)
def _cards(
    seats: int,
    on_show: tuple[tuple[int, str | None], ...],
    woke_as: tuple[tuple[int, str], ...],
    doubt: str,
    own: int | None,
    dead: tuple[int, ...],
    votes: tuple[int, ...],
    winners: tuple[int, ...],
) -> tuple[Group, list[Group], list[Group], str]:
    """Draws all the cards, and returns four things.

    They are the centre cards, each seat drawn normally, each seat drawn highlighted as the speaker,
    and a text description of the players' cards. A seat gets a badge for the role that it woke as,
    if that role differs from the card shown.
    """
    cards, woke = dict(on_show), dict(woke_as)
    quiet, speaking, words = [], [], []
    for at in range(seats):
        role = cards.get(at)
        first = woke[at] if woke.get(at, role) != role else None
        fate = at in dead, at in winners, votes.count(at)
        unlit, lit = _seat(at, seats, role, first, doubt, at == own, *fate)
        quiet.append(unlit)
        speaking.append(lit)
        if role:
            words.append(f"{name(at)} {'had' if doubt else 'has'} the {role}")
    centre = _centre(tuple(cards.get(place) for place in ev.CENTRE_PLACES), doubt)
    return centre, quiet, speaking, tableau.in_words(words)


@lru_cache(maxsize=8192)
def _seat(
    seat: int,
    seats: int,
    role: str | None,
    first: str | None,
    doubt: str,
    own: bool,
    dead: bool,
    won: bool,
    votes: int,
) -> list[Group]:
    """Returns two drawings of one seat: a normal one, and a highlighted one for when it speaks."""
    table, size = _layout(seats)
    held = card(FACES[role] if role else None, size, mark="lost" if dead else doubt if role else "")
    sign = (FACES[first].emblem, f"hue-{FACES[first].hue}") if first else None
    sitter = partial(tableau.sitter, seat, table.spots[seat], held, size, own=own, sign=sign)
    return [sitter(out=dead, won=won, votes=votes, lit=lit) for lit in (False, True)]


def _remembered(events: Sequence[Event]) -> dict[int, str | None]:
    """Returns the card that one player believes is at each position, from that player's events.

    Each card is where the player saw it, unless the player itself swapped that card afterwards.
    """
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
    in_turn = len(state.speeches) - list(map(type, state.speeches)).count(Remarked)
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
