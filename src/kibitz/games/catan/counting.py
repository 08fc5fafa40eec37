"""Works out what the other seats hold by counting cards.

Only a theft moves a resource card unseen. The bank's stock is public, so it shows how many cards of
each resource the players hold between them.
"""

from kibitz.games.catan.cards import BANK, KINDS, NOTHING, Cards, beyond, minus, plus
from kibitz.games.catan.state import CatanState


def _unplaced(state: CatanState, hands: list[Cards]) -> Cards:
    """The cards that must be in some player's hand, but that `hands` assigns to nobody."""
    return minus(minus(BANK, state.bank), tuple(map(sum, zip(*hands, strict=True))))


def certain_hands(state: CatanState) -> list[Cards]:
    """The cards that each seat is certain to hold.

    Thefts leave some cards whose owner is unknown. If three of these are wool, and the other seats
    have only two unknown cards between them, then this seat must hold at least one wool.
    """
    unplaced, hands = _unplaced(state, state.hands), list(state.hands)
    if unplaced == NOTHING:
        return hands
    for seat in state.seats:
        room_elsewhere = sum(unplaced) - (state.counts[seat] - sum(hands[seat]))
        hands[seat] = plus(hands[seat], beyond(unplaced, (room_elsewhere,) * len(KINDS)))
    return hands


def likely_hands(state: CatanState) -> list[tuple[float, ...]]:
    """Estimates each seat's hand as the cards that it certainly holds, plus a share of the cards
    whose owner is unknown. The share is in proportion to how many of the seat's cards are unknown.
    """
    hands = certain_hands(state)
    unplaced = _unplaced(state, hands)
    shares = [(state.counts[s] - sum(hands[s])) / (sum(unplaced) or 1) for s in state.seats]
    return [tuple(hands[s][k] + shares[s] * unplaced[k] for k in KINDS) for s in state.seats]
