"""Lists the legal moves that a question offers, and makes random legal answers, which may include
moves that are not listed.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from itertools import combinations_with_replacement, product

from kibitz.core import Chance, Event
from kibitz.core.decisions import MAX_LISTED
from kibitz.games.catan import cards as c
from kibitz.games.catan import events as ev
from kibitz.games.catan import legal
from kibitz.games.catan.board import EDGES, EDGES_AT, RIM_BITS
from kibitz.games.catan.cards import KINDS, NOTHING, RESOURCES, Cards, covers, only, plus
from kibitz.games.catan.notation import End, Roll, parse, write, written
from kibitz.games.catan.state import CatanState, Phase
from kibitz.kit.board.squares import members

PAIRS = [plus(only(a), only(b)) for a, b in combinations_with_replacement(KINDS, 2)]


@cache
def _text(kind: Callable[..., Event], *details: object) -> str:
    """Writes the move of type `kind` as text.

    The text does not depend on the seat, so seat 0 stands for every seat and the result is cached.
    """
    return written(kind(0, *details))


def options(state: CatanState, seat: int) -> tuple[str, ...]:
    """Lists the moves that the seat may make now, as text. It leaves out chains of several moves.

    Offers are listed only as one card for one card. The first option never makes the turn longer:
    it is "end", "roll" or "decline" where those are legal.
    """
    hand = state.hands[seat]
    match state.phase:
        case Phase.TURN:
            trades = _trades(hand, state.rates[seat], legal.may_offer(state))
            if 0 in state.bank:
                gone = tuple(RESOURCES[kind] for kind in KINDS if not state.bank[kind])
                trades = tuple(t for t in trades if not (t.startswith("bank") and t.endswith(gone)))
            return (_END, *_purchases(state, seat), *_cards(state, seat), *trades)
        case Phase.ROLL:
            return (_ROLL, *_cards(state, seat))
        case Phase.ROBBER:
            return tuple(_robberies(state, seat, knight=False))
        case Phase.DISCARD:
            return _discards(hand)
        case Phase.ANSWER:
            can_pay = covers(hand, state.offers[-1].get)
            return (_text(ev.Declined), _text(ev.Accepted)) if can_pay else (_text(ev.Declined),)
        case Phase.PICK if state.agreed:
            return (written(state.deals[0]),)
        case Phase.PICK:
            return (_text(ev.Withdrew), *(written(d) for d in state.deals if covers(hand, d.give)))
    corners = members(legal.settlement_places(state, seat))
    return tuple(option for corner in corners for option in _openings(corner))


_END, _ROLL = written(End()), written(Roll())


@cache
def _openings(corner: int) -> list[str]:
    roads = (ev.RoadBuilt(0, EDGES[at]) for at in members(EDGES_AT[corner]))
    return [write([ev.Settled(0, corner), road]) for road in roads]


def _purchases(state: CatanState, seat: int) -> list[str]:
    hand = state.hands[seat]
    found: list[str] = []
    if covers(hand, c.ROAD):
        found += [_text(ev.RoadBuilt, EDGES[at]) for at in members(legal.road_places(state, seat))]
        if covers(hand, c.SETTLEMENT):
            found += [_text(ev.Settled, at) for at in members(legal.settlement_places(state, seat))]
    if covers(hand, c.CITY):
        found += [_text(ev.CityBuilt, at) for at in members(legal.city_places(state, seat))]
    if state.deck_size and covers(hand, c.DEVELOPMENT):
        found.append(_text(ev.Bought))
    return found


def _cards(state: CatanState, seat: int) -> list[str]:
    playable = state.playable(seat)
    found: list[str] = []
    if c.KNIGHT in playable:
        found += _robberies(state, seat, knight=True)
    if c.ROAD_BUILDING in playable:
        for first in members(legal.road_places(state, seat)):
            seconds = members(legal.road_places(state, seat, EDGES[first]))
            pairs = [_text(ev.RoadBuildingPlayed, (EDGES[first], EDGES[at])) for at in seconds]
            found += pairs or [_text(ev.RoadBuildingPlayed, (EDGES[first],))]
    if c.YEAR_OF_PLENTY in playable:
        takings = [state.bank] if sum(state.bank) == 1 else PAIRS
        found += [_text(ev.PlentyPlayed, cards) for cards in takings if covers(state.bank, cards)]
    if c.MONOPOLY in playable:
        found += [_text(ev.MonopolyPlayed, resource) for resource in RESOURCES]
    return found


def _robberies(state: CatanState, seat: int, *, knight: bool) -> list[str]:
    everywhere = _robberies_of(legal.targets(state, seat), knight)
    return [option for letter, option in everywhere if letter != state.robber]


@lru_cache(maxsize=256)
def _robberies_of(targets: legal.Targets, knight: bool) -> list[tuple[str, str]]:
    return [
        (letter, _text(ev.RobberMoved, letter, victim, knight))
        for letter, rim in RIM_BITS.items()
        for victim in [seat for seat, buildings in targets if buildings & rim] or (None,)
    ]


@lru_cache(maxsize=16_384)
def _trades(hand: Cards, rates: Cards, offers: bool) -> tuple[str, ...]:
    """Lists the bank trades that `hand` can pay for and, if `offers` is true, its one-for-one
    offers to other players. The bank is assumed to have every resource.
    """
    sold = [kind for kind in KINDS if hand[kind] >= rates[kind]]
    found = [text for kind in sold for text in _swaps(ev.BankTraded, kind, rates[kind])]
    if offers:
        found += [text for k in KINDS if hand[k] for text in _swaps(ev.Offered, k, 1, None)]
    return tuple(found)


@cache
def _swaps(move: Callable[..., Event], kind: int, count: int, *to: None) -> list[str]:
    return [_text(move, *to, only(kind, count), only(other)) for other in KINDS if other != kind]


@lru_cache(maxsize=1024)
def _discards(hand: Cards) -> tuple[str, ...]:
    """Lists the ways to discard half of `hand`.

    If there are more than `MAX_LISTED` ways, it lists an evenly spaced sample of them.
    """
    due = sum(hand) // 2
    starts = product(*(range(min(count, due) + 1) for count in hand[:-1]))
    ways = [(*start, due - sum(start)) for start in starts if 0 <= due - sum(start) <= hand[-1]]
    stride = 1 + (len(ways) - 1) // MAX_LISTED
    return tuple(_text(ev.Discarded, cards) for cards in ways[::stride])


def sample(state: CatanState, seat: int, chance: Chance) -> str:
    """Makes a random legal answer, which may hold several moves.

    For each move it picks a kind of move at random, and then a move of that kind. If another move
    may follow, there is a 50% chance that one is added.
    """
    if state.phase is Phase.OPENING:
        return chance.pick(options(state, seat))
    trial, moves = state.copy(), list[Event]()
    while not moves or not (isinstance(moves[-1], legal.LAST) or chance.below(2)):
        moves.append(_random_move(trial, seat, chance))
        trial.apply(moves[-1])
    return write(moves)


def _random_move(state: CatanState, seat: int, chance: Chance) -> Event:
    hand = state.hands[seat]
    if state.phase is Phase.DISCARD:
        return ev.Discarded(seat, _drawn(hand, sum(hand) // 2, chance))
    answering = state.phase is Phase.ANSWER
    if answering and not chance.below(4):
        return ev.Countered(seat, *_random_terms(hand, chance))
    by_kind: dict[str, list[str]] = {}
    for option in options(state, seat):
        by_kind.setdefault(option.partition(" ")[0], []).append(option)
    (move,) = parse(chance.pick(chance.pick(list(by_kind.values()))), seat, answering)
    if isinstance(move, ev.Offered):
        to = chance.pick([None, *state.others(seat)])
        return ev.Offered(seat, to, *_random_terms(hand, chance))
    return legal.completed(state, move)


def _random_terms(hand: Cards, chance: Chance) -> tuple[Cards, Cards]:
    give = _drawn(hand, 1 + chance.below(2), chance)
    others = tuple(0 if count else 2 for count in give)
    return give, _drawn(others, 1 + chance.below(2), chance)


def _drawn(cards: Cards, count: int, chance: Chance) -> Cards:
    drawn = NOTHING
    for kind in chance.shuffled(k for k in KINDS for _ in range(cards[k]))[:count]:
        drawn = plus(drawn, only(kind))
    return drawn
