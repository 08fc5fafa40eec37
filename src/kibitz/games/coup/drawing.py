"""Coup's table: each seat's cards and coins, and the latest turn in the middle."""

from collections.abc import Sequence
from functools import cache, lru_cache

from kibitz.core import Event, listing, name, names
from kibitz.core.scenes import Group, Label, Rect, Scene, Shape
from kibitz.games.coup import events as ev
from kibitz.games.coup.cards import ACTIONS
from kibitz.games.coup.state import CoupState
from kibitz.kit.drawing import tableau
from kibitz.kit.drawing.emblems import emblem
from kibitz.kit.drawing.pieces import Face, Size, badge, card, coin
from kibitz.kit.drawing.tableau import PLATE, WIDTH, Box, Ring
from kibitz.kit.talk import Said

FACES = {
    face.title: face
    for face in (
        Face("Duke", "crown", "violet"),
        Face("Assassin", "dagger", "soot"),
        Face("Captain", "anchor", "blue"),
        Face("Ambassador", "letter", "green"),
        Face("Contessa", "fan", "red"),
    )
}
_DECLARES = {
    "income": "chooses income",
    "foreign aid": "asks for foreign aid",
    "tax": "calls for tax",
    "exchange": "asks to exchange",
    "steal": "tries to steal from",
    "assassinate": "tries to assassinate",
    "coup": "launches a coup against",
}
_CLAIM = Size(64, 76)
_PANEL = 92


def draw(state: CoupState, events: Sequence[Event], seat: int | None) -> Scene:
    began = tableau.latest(events, ev.TurnBegan)
    winners = events[-1].survivors if events and isinstance(events[-1], ev.Ended) else ()
    actor = began.seat if began and not winners else None
    target = state.declared.target if state.declared and not winners else None

    height, backdrop, news = _backdrop(state.seats, state.turn, actor, winners)
    shapes: list[Shape] = [backdrop]
    words = [news]
    drawn: tuple[str, ...] = ()
    for at, hand in enumerate(state.hands):
        sign = "star" if at in winners else "target" if at == target else ""
        lost, coins = tuple(state.lost[at]), state.coins[at]
        shape, described, spare = _seat(
            at, state.seats, tuple(hand), lost, coins, at == seat, at == actor, sign
        )
        shapes.append(shape)
        words.append(described)
        drawn += spare
    middle, story = _middle(state.seats, tuple(_latest_turn(events)), drawn)
    return Scene(WIDTH, height, shapes + middle, " ".join(words + story))


@cache
def _layout(seats: int) -> tuple[Ring, Size]:
    size = Size(76, 96) if seats <= 4 else Size(57, 80)
    return tableau.ring(seats, Size(2 * size.width + 4, size.height + PLATE), 3, 164), size


@lru_cache(maxsize=1024)
def _backdrop(
    seats: int, turn: int, actor: int | None, winners: tuple[int, ...]
) -> tuple[float, Group, str]:
    """Returns the table's height, the shapes of its cloth and heading, and the heading as text."""
    height = _layout(seats)[0].height
    title = f"Turn {turn}" if turn else "The deal"
    note = "" if actor is None else f"{name(actor)}'s turn"
    if winners:
        note = f"{names(winners)} {'wins' if len(winners) == 1 else 'tie'}"
    shapes = tableau.cloth(height), tableau.heading(title, note)
    return height, Group(shapes), tableau.in_words([title, note])


@lru_cache(maxsize=8192)
def _middle(
    seats: int, turn: tuple[Event, ...], drawn: tuple[str, ...]
) -> tuple[list[Shape], list[str]]:
    """Draws the middle of the table, with the latest speech and what has happened in this turn.

    Returns the shapes, and the turn's events as sentences.
    """
    table, shapes = _layout(seats)[0], list[Shape]()
    box = table.middle
    top = box.y + (box.height - _PANEL) / 2
    if said := tableau.latest(turn, Said):
        front = table.spots[said.seat].front
        above = front[1] < box.y
        top = box.y + (box.height - _PANEL) * above
        room = Box(box.x, box.y + (_PANEL + 6) * (not above), box.width, box.height - _PANEL - 6)
        shapes.append(tableau.bubble(said, room, front))
    story = tuple(filter(None, map(_line, turn)))
    shapes.append(_panel(story[:1] if drawn else story, _exhibits(turn, drawn), box.x, top))
    return shapes, [f"{line}." for line in story]


def _latest_turn(events: Sequence[Event]) -> Sequence[Event]:
    """The events from the latest declared action onwards, with any speech just before it.

    So the previous turn stays on show until the next player declares an action.
    """
    for at in range(len(events) - 1, 0, -1):
        if isinstance(events[at], ev.Declared):
            return events[at - isinstance(events[at - 1], Said) :]
    return events


@lru_cache(maxsize=1024)
def _line(event: Event) -> str:
    match event:
        case ev.Declared(seat, action, target):
            whom = "" if target is None else f" {name(target)}"
            return f"{name(seat)} {_DECLARES[action]}{whom}"
        case ev.Challenged(seat, claimant, claimed):
            return f"{name(seat)} challenges {name(claimant)}'s {claimed}"
        case ev.Blocked(seat, claimed):
            return f"{name(seat)} blocks as the {claimed}"
        case ev.Showed(seat, shown):
            return f"{name(seat)} shows the {shown}"
        case ev.Conceded(seat, claimed):
            return f"{name(seat)} shows no {claimed}"
        case ev.Lost(seat, lost):
            return f"{name(seat)} loses the {lost}"
        case ev.BlockStood():
            return "The block stands"
        case ev.Exchanged(seat):
            return f"{name(seat)} exchanges with the deck"
        case ev.Gained() | ev.Refunded() | ev.Eliminated():
            return event.text().removesuffix(".")
    return ""


def _exhibits(turn: Sequence[Event], drawn: Sequence[str]) -> tuple[tuple[str, str], ...]:
    """Chooses what to picture beside the account of the turn, as (card or action, mark) pairs.

    It is the cards drawn for an exchange if there are any, or else the card last claimed, or else
    the action itself.
    """
    if drawn:
        return tuple((held, "") for held in drawn)
    match tableau.latest(turn, (ev.Declared, ev.Blocked, ev.Showed, ev.Conceded)):
        case ev.Declared(_, action):
            return ((ACTIONS[action].claim or action, "doubtful"),)
        case ev.Blocked(_, claimed):
            return ((claimed, "doubtful"),)
        case ev.Showed(_, shown):
            return ((shown, ""),)
        case ev.Conceded(_, claimed):
            return ((claimed, "lost"),)
    return ()


@lru_cache(maxsize=4096)
def _panel(
    story: tuple[str, ...], exhibits: tuple[tuple[str, str], ...], left: float, top: float
) -> Group:
    shapes: list[Shape] = [Rect(0, 0, WIDTH - 32, _PANEL, "well", 12)]
    for at, (what, mark) in enumerate(exhibits):
        x = 42 + 68 * at
        if what in FACES:
            shapes.append(card(FACES[what], _CLAIM, x, 8, mark=mark))
        elif what == "coup":
            shapes.append(Group((emblem("target", 50, "gilt"),), x, _PANEL / 2))
        else:
            count = ACTIONS[what].gain
            shapes += (coin(x + 18 * n - 9 * (count - 1), _PANEL / 2, 19) for n in range(count))
    if not exhibits:
        shapes.append(card(None, _CLAIM, 42, 8))
    lines = (*story[:1], *story[1:][-3:]) or ("The cards are dealt",)
    indent, first = 20 + 68 * max(1, len(exhibits)), _PANEL / 2 - 9.5 * (len(lines) - 1)
    for at, line in enumerate(lines):
        style = "chalk" if at else "gilt bold"
        shapes.append(Label(indent, first + 19 * at, line, style, 13 if at else 14, "start"))
    return Group(tuple(shapes), left, top)


@lru_cache(maxsize=16384)
def _seat(
    seat: int,
    seats: int,
    hand: tuple[str, ...],
    lost: tuple[str, ...],
    coins: int,
    own: bool,
    lit: bool,
    sign: str,
) -> tuple[Group, str, tuple[str, ...]]:
    """Draws one seat.

    Returns its shapes, a sentence that describes them, and any extra cards that the seat has drawn
    for an exchange.
    """
    table, size = _layout(seats)
    (width, height), spot = size, table.spots[seat]
    held, drawn = hand[: 2 - len(lost)], hand[2 - len(lost) :]
    cards = [(FACES[title], "") for title in held]
    hidden = [(None, "")] * (2 - len(held) - len(lost))
    row = [*cards, *hidden, *((FACES[title], "lost") for title in lost)]
    shapes: list[Shape] = [
        card(face, size, (width + 3) * (at - 0.5), mark=mark) for at, (face, mark) in enumerate(row)
    ]
    shapes += [
        tableau.plate(seat, 2 * width - 42, height, own=own, out=len(lost) == 2, lit=lit, x=-20),
        coin(width - 29, height + 16),
        Label(width - 18, height + 16, str(coins), "chalk bold", 14, "start"),
    ]
    if sign:
        shapes.append(badge(sign, "hue-amber" if sign == "star" else "hue-red", 5 - width, 7))
    return Group(tuple(shapes), spot.x, spot.y), f"{_described(seat, held, lost, coins)}.", drawn


def _described(seat: int, held: tuple[str, ...], lost: tuple[str, ...], coins: int) -> str:
    if len(lost) == 2:
        return f"{name(seat)} is out"
    cards = listing(held) or ("one hidden card" if lost else "two hidden cards")
    gone = f", and has lost the {lost[0]}" if lost else ""
    return f"{name(seat)} has {ev.coins(coins)} and {cards}{gone}"
