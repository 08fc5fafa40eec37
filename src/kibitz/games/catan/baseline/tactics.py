"""How the baseline moves the robber, plays development cards and discards."""

from kibitz.core import Event
from kibitz.games.catan import cards as c
from kibitz.games.catan import events as ev
from kibitz.games.catan import legal
from kibitz.games.catan.baseline.goals import goals, lateness, longest_routes
from kibitz.games.catan.baseline.spending import WON, Spender
from kibitz.games.catan.baseline.weights import WEIGHTS as W
from kibitz.games.catan.board import Edge, dots
from kibitz.games.catan.cards import KINDS, RESOURCES, covers, minus, only, plus
from kibitz.games.catan.choices import PAIRS
from kibitz.games.catan.counting import likely_hands
from kibitz.games.catan.state import CatanState

_TWO_ROADS = plus(c.ROAD, c.ROAD)


def standing(state: CatanState, seat: int) -> float:
    """Estimates how well a seat is doing, from its visible points, face-down cards and
    production.
    """
    return state.shown_points(seat) + state.face_down[seat] / 2 + sum(state.income[seat]) / 12


def robbery(spender: Spender, *, knight: bool) -> ev.RobberMoved:
    """Chooses where to move the robber and whom to rob.

    It prefers to block the production of the leading seats, and to rob a seat that is likely to
    hold a useful card.
    """
    state, seat = spender.state, spender.seat
    hand, hands = state.hands[seat], likely_hands(state)
    use = [spender.keeping(plus(hand, only(kind))) - spender.keeping(hand) for kind in KINDS]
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


def discard(spender: Spender) -> Event:
    held = kept = spender.state.hands[spender.seat]
    for _ in range(sum(held) // 2):
        kept = max((minus(kept, only(k)) for k in KINDS if kept[k]), key=spender.keeping)
    return ev.Discarded(spender.seat, minus(held, kept))


def knight_comes_first(state: CatanState, seat: int) -> bool:
    """Whether the bot should play a Knight before it rolls.

    It does if the robber blocks one of its hexes, or if Largest Army would win the game. Otherwise
    it waits if it has another kind of card to play, or if a stolen card would take its hand over
    the limit for a seven.
    """
    playable = {*state.playable(seat)} - {c.VICTORY_POINT}
    blocked = state.share(seat, state.robber) and state.island.hex[state.robber].number
    free = playable == {c.KNIGHT} and state.counts[seat] != c.SAFE_HAND
    return c.KNIGHT in playable and bool(free or blocked or _army_wins(state, seat))


def _army_wins(state: CatanState, seat: int) -> bool:
    takes = state.largest_army != seat and state.knights[seat] >= max(2, *state.knights)
    return takes and state.points(seat) + 2 >= c.TO_WIN


def card_to_play(spender: Spender) -> Event | None:
    """Chooses the development card to play now, or None if every card is worth more when kept."""
    state, seat = spender.state, spender.seat
    playable, hand = state.playable(seat), state.hands[seat]
    now, patience = spender.best(hand).value, 1 - 0.6 * lateness(state)
    gains: dict[Event, float] = {}
    if c.KNIGHT in playable:
        gains[robbery(spender, knight=True)] = WON if _army_wins(state, seat) else 0.1
    if c.YEAR_OF_PLENTY in playable:
        for pair in (pair for pair in PAIRS if covers(state.bank, pair)):
            gain = spender.best(plus(hand, pair)).value - now
            gains[ev.PlentyPlayed(seat, pair)] = gain - W.plenty * patience
    if c.MONOPOLY in playable:
        hands = likely_hands(state)
        for kind in KINDS:
            haul = round(sum(hands[other][kind] for other in state.others(seat)))
            gain = spender.best(plus(hand, only(kind, haul))).value - now + W.card * haul / 3
            gains[ev.MonopolyPlayed(seat, RESOURCES[kind])] = gain - W.monopoly * patience
    if c.ROAD_BUILDING in playable and (roads := _free_roads(spender)):
        gains[roads] = WON if spender.best(plus(hand, _TWO_ROADS)).value >= WON else 0.2
    best = max(gains, key=gains.__getitem__, default=None)
    return best if best is not None and gains[best] > 0 else None


def _free_roads(spender: Spender) -> Event | None:
    """Chooses the roads for a Road Building card, or returns None if no road can be built.

    It takes the roads that the bot would build if it held the cards for two more, and fills up with
    the next best roads.
    """
    state, seat = spender.state.copy(), spender.seat
    choice = spender.best(plus(state.hands[seat], _TWO_ROADS))
    wanted = [move.edge for move in choice.moves if isinstance(move, ev.RoadBuilt)]
    edges: list[Edge] = []
    while len(edges) < 2 and legal.road_places(state, seat):
        edges.append(wanted.pop(0) if wanted else _next_road(state, seat))
        state.apply(ev.RoadBuilt(seat, edges[-1]))
    return ev.RoadBuildingPlayed(seat, tuple(edges)) if edges else None


def _next_road(state: CatanState, seat: int) -> Edge:
    """Chooses a road that leads towards a good corner for a settlement or, if there is none, the
    road that most lengthens the seat's longest road.
    """
    steps = [goal for goal in goals(state, seat) if goal.kind == "step"]
    match max(steps, key=lambda goal: goal.gain).moves if steps else ():
        case (ev.RoadBuilt(_, edge),):
            return edge
    place = (state.roads[seat], state.reach[seat], state.blocked(seat), state.paved)
    return longest_routes(*place, 1)[0][0]
