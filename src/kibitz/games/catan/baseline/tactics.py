"""The robber, development cards and discards."""

from kibitz.core import Event
from kibitz.games.catan import cards as c
from kibitz.games.catan import events as ev
from kibitz.games.catan import legal
from kibitz.games.catan.baseline.goals import goals, lateness, longest_routes
from kibitz.games.catan.baseline.planning import WON, Planner
from kibitz.games.catan.baseline.weights import WEIGHTS as W
from kibitz.games.catan.board import Edge, dots
from kibitz.games.catan.cards import KINDS, RESOURCES, covers, minus, only, plus
from kibitz.games.catan.choices import PAIRS
from kibitz.games.catan.counting import likely_hands
from kibitz.games.catan.state import CatanState

_TWO_ROADS = plus(c.ROAD, c.ROAD)


def standing(state: CatanState, seat: int) -> float:
    """How far along another seat looks: its points, its hidden cards and its production."""
    return state.shown_points(seat) + state.face_down[seat] / 2 + sum(state.income[seat]) / 12


def robbery(planner: Planner, *, knight: bool) -> ev.RobberMoved:
    """Blocks the most production of the leading seats, and steals where a useful card is likely."""
    state, seat = planner.state, planner.seat
    hand, hands = state.hands[seat], likely_hands(state)
    use = [planner.keeping(plus(hand, only(kind))) - planner.keeping(hand) for kind in KINDS]
    ahead = {other: standing(state, other) for other in state.others(seat)}
    threat = {other: (1 + W.threat) ** (far - max(ahead.values())) for other, far in ahead.items()}
    loot = {
        other: 2 * threat[other] + W.loot * sum(hands[other][k] * use[k] for k in KINDS) / count
        for other in threat
        if (count := state.counts[other])
    }
    weighed = {}
    for each in state.island.hexes:
        if each.letter != state.robber:
            harm = sum(threat[other] * state.share(other, each.letter) for other in threat)
            harm -= W.own_hex * state.share(seat, each.letter)
            victim = max(
                legal.victims(state, seat, each.letter), key=loot.__getitem__, default=None
            )
            move = ev.RobberMoved(seat, each.letter, victim, knight)
            weighed[move] = dots(each.number) * harm + (0 if victim is None else loot[victim])
    return max(weighed, key=weighed.__getitem__)


def discard(planner: Planner) -> Event:
    held = kept = planner.state.hands[planner.seat]
    for _ in range(sum(held) // 2):
        kept = max((minus(kept, only(k)) for k in KINDS if kept[k]), key=planner.keeping)
    return ev.Discarded(planner.seat, minus(held, kept))


def knight_comes_first(state: CatanState, seat: int) -> bool:
    """Whether to play one before the roll. It waits if a seven or a better card argues for it."""
    playable = {*state.playable(seat)} - {c.VICTORY_POINT}
    blocked = state.share(seat, state.robber) and state.island.hex[state.robber].number
    free = playable == {c.KNIGHT} and state.counts[seat] != c.SAFE_HAND
    return c.KNIGHT in playable and bool(free or blocked or _army_wins(state, seat))


def _army_wins(state: CatanState, seat: int) -> bool:
    takes = state.largest_army != seat and state.knights[seat] >= max(2, *state.knights)
    return takes and state.points(seat) + 2 >= c.TO_WIN


def card_to_play(planner: Planner) -> Event | None:
    """The development card that gains most over what it is worth to keep."""
    state, seat = planner.state, planner.seat
    playable, hand = state.playable(seat), state.hands[seat]
    now, patience = planner.best(hand).value, 1 - 0.6 * lateness(state)
    gains: dict[Event, float] = {}
    if c.KNIGHT in playable:
        gains[robbery(planner, knight=True)] = WON if _army_wins(state, seat) else 0.1
    if c.YEAR_OF_PLENTY in playable:
        for pair in (pair for pair in PAIRS if covers(state.bank, pair)):
            gain = planner.best(plus(hand, pair)).value - now
            gains[ev.PlentyPlayed(seat, pair)] = gain - W.plenty * patience
    if c.MONOPOLY in playable:
        hands = likely_hands(state)
        for kind in KINDS:
            haul = round(sum(hands[other][kind] for other in state.others(seat)))
            gain = planner.best(plus(hand, only(kind, haul))).value - now + W.card * haul / 3
            gains[ev.MonopolyPlayed(seat, RESOURCES[kind])] = gain - W.monopoly * patience
    if c.ROAD_BUILDING in playable and (roads := _free_roads(planner)):
        gains[roads] = WON if planner.best(plus(hand, _TWO_ROADS)).value >= WON else 0.2
    best = max(gains, key=gains.__getitem__, default=None)
    return best if best is not None and gains[best] > 0 else None


def _free_roads(planner: Planner) -> Event | None:
    """The first roads of what it would build if it held their price, and then the best next."""
    state, seat = planner.state.copy(), planner.seat
    plan = planner.best(plus(state.hands[seat], _TWO_ROADS))
    planned = [move.edge for move in plan.moves if isinstance(move, ev.RoadBuilt)]
    edges: list[Edge] = []
    while len(edges) < 2 and legal.road_places(state, seat):
        edges.append(planned.pop(0) if planned else _next_road(state, seat))
        state.apply(ev.RoadBuilt(seat, edges[-1]))
    return ev.RoadBuildingPlayed(seat, tuple(edges)) if edges else None


def _next_road(state: CatanState, seat: int) -> Edge:
    """Towards a corner to settle, or else along the longest road."""
    steps = [goal for goal in goals(state, seat) if goal.kind == "step"]
    match max(steps, key=lambda goal: goal.gain).moves if steps else ():
        case (ev.RoadBuilt(_, edge),):
            return edge
    place = (state.roads[seat], state.reach[seat], state.blocked(seat), state.paved)
    return longest_routes(*place, 1)[0][0]
