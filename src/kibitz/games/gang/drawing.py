"""Draws The Gang: each seat's cards and token, the shared cards, and the tokens in the pool."""

from collections.abc import Sequence
from functools import cache, lru_cache

from kibitz.core import Event, name
from kibitz.core.scenes import Circle, Group, Label, Rect, Scene, Shape
from kibitz.games.gang import events as ev
from kibitz.games.gang.cards import Cards, spoken
from kibitz.games.gang.state import GangState
from kibitz.kit.drawing import tableau
from kibitz.kit.drawing.emblems import emblem
from kibitz.kit.drawing.pieces import Size, badge, card
from kibitz.kit.drawing.tableau import CAPTION, PLATE, WIDTH, Box, Spot

_SUITS = {"c": "club", "d": "diamond", "h": "heart", "s": "spade"}
_HOLE, _BOARD = Size(52, 70), Size(58, 78)
_SEAT = Size(120, _HOLE.height + PLATE + 20)
_spoken = lru_cache(maxsize=4096)(spoken)


def draw(state: GangState, events: Sequence[Event], seat: int | None) -> Scene:
    table = tableau.ring(state.seats, _SEAT, 3, 132)
    move = tableau.latest(events, (ev.Passed, ev.Took, ev.Returned))
    ended = events[-1] if events and isinstance(events[-1], ev.Ended) else None
    shown = {e.seat: e for e in events[-state.seats - 1 :] if isinstance(e, ev.Showed)}
    news = ended or move
    told = news.text() if news else "Token 0 is for the weakest hand."
    title = "Showdown" if shown else f"Round {state.round}" if state.round else "The deal"
    note = ("The team wins" if ended.won else "The team loses") if ended else ""

    height = table.height + CAPTION
    shapes: list[Shape] = [
        tableau.cloth(height),
        tableau.heading(title, note),
        _board(state.board, table.middle),
        _pool(state.seats, tuple(state.pool), table.middle),
        tableau.caption(told, table),
    ]
    words = [title, f"The board: {_spoken(state.board)}" if state.board else ""]
    for at, spot in enumerate(table.spots):
        hand, token = state.hands[at], state.tokens[at]
        lit = isinstance(news, ev.Passed | ev.Took | ev.Returned) and news.seat == at
        shapes.append(_seat(at, spot, hand, token, at == seat, lit, shown.get(at)))
        held = "no token" if token is None else f"token {token}"
        words.append(f"{name(at)} has {held}" + (f", with {_spoken(hand)}" if hand else ""))
    return Scene(WIDTH, height, shapes, tableau.in_words([*words, told]))


@cache
def _card(code: str | None, size: Size, x: float) -> Group:
    if code is None:
        return card(None, size, x)
    width, height = size
    left, suit, ink = -width / 2, _SUITS[code[1]], "hue-red" if code[1] in "dh" else "hue-soot"
    shapes = (
        Rect(left, 2, width, height, "shadow", 7),
        Rect(left, 0, width, height, "card stock", 7),
        Label(left + 5, 15, code[0].replace("T", "10"), f"{ink} bold", 21, "start"),
        Group((emblem(suit, width * 0.6, ink),), width * 0.1, height * 0.67),
    )
    return Group(shapes, x)


@cache
def _token(number: int, x: float, y: float, action: str) -> Group:
    shapes = (
        Circle(0, 0, 19, "hit"),
        Circle(0, 0, 15, "hue-orange"),
        Circle(0, 0, 13, "notches"),
        Circle(0, 0, 10, "stock"),
        Label(0, 0, str(number), "print bold", 15),
    )
    return Group(shapes, x, y, action)


@lru_cache(maxsize=256)
def _board(board: Cards, box: Box) -> Group:
    codes: Sequence[str | None] = board or (None,) * 5
    cards = (_card(code, _BOARD, 65 * (at - 2)) for at, code in enumerate(codes))
    well = Rect(-box.width / 2, -6, box.width, box.height + 6, "well", 12)
    return Group((well, *cards), WIDTH / 2, box.y + 2)


@cache
def _pool(seats: int, pool: tuple[int, ...], box: Box) -> Group:
    shapes: list[Shape] = []
    for number in range(seats):
        x = 44 * (number - (seats - 1) / 2)
        taken = number not in pool
        shapes.append(
            Circle(x, 0, 14, "tracery") if taken else _token(number, x, 0, f"take {number}")
        )
    return Group(tuple(shapes), WIDTH / 2, box.y + 108)


@lru_cache(maxsize=2048)
def _seat(
    seat: int,
    spot: Spot,
    hand: Cards,
    token: int | None,
    own: bool,
    lit: bool,
    shown: ev.Showed | None,
) -> Group:
    codes: Sequence[str | None] = hand or (None, None)
    shapes: list[Shape] = [_card(code, _HOLE, 55 * (at - 0.5)) for at, code in enumerate(codes)]
    shapes.append(tableau.plate(seat, 80, _HOLE.height + 3, own=own, lit=lit, x=-18))
    if token is None:
        shapes.append(Circle(42, _HOLE.height + 19, 14, "tracery"))
    else:
        shapes.append(_token(token, 42, _HOLE.height + 19, "return" if own else f"take {token}"))
    if shown:
        right = token in shown.correct
        sign = ("tick", "hue-green") if right else ("saltire", "hue-red")
        shapes.append(badge(*sign, 50, 4))
        kind = shown.hand.removeprefix("a ")
        shapes.append(Label(0, _SEAT.height - 4, kind, "chalk", 12))
    return Group(tuple(shapes), spot.x, spot.y)
