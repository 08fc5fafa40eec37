"""Card counting. Only a theft hides a resource, and the bank's stock says which are out."""

from kibitz.games.catan.cards import BANK, KINDS, NOTHING, Cards, beyond, minus, plus
from kibitz.games.catan.state import CatanState


def _unplaced(state: CatanState, hands: list[Cards]) -> Cards:
    """The cards that are in somebody's hand, but not known whose."""
    return minus(minus(BANK, state.bank), tuple(map(sum, zip(*hands, strict=True))))


def certain_hands(state: CatanState) -> list[Cards]:
    """What each seat must hold, counting the unplaced cards that the others have no room for."""
    unplaced, hands = _unplaced(state, state.hands), list(state.hands)
    if unplaced == NOTHING:
        return hands
    for seat in state.seats:
        room_elsewhere = sum(unplaced) - (state.counts[seat] - sum(hands[seat]))
        hands[seat] = plus(hands[seat], beyond(unplaced, (room_elsewhere,) * len(KINDS)))
    return hands


def likely_hands(state: CatanState) -> list[tuple[float, ...]]:
    """The certain cards, and a fair share of the rest."""
    hands = certain_hands(state)
    unplaced = _unplaced(state, hands)
    shares = [(state.counts[s] - sum(hands[s])) / (sum(unplaced) or 1) for s in state.seats]
    return [tuple(hands[s][k] + shares[s] * unplaced[k] for k in KINDS) for s in state.seats]
