"""The on-screen forms in which a person chooses the cards for a trade or a discard."""

from functools import lru_cache

from kibitz.core import name
from kibitz.core.scenes import Form, Heap, Token
from kibitz.games.catan import legal
from kibitz.games.catan.cards import BANK, RESOURCES, Cards
from kibitz.games.catan.drawing.pieces import tile
from kibitz.games.catan.state import CatanState, Phase


def form(state: CatanState, seat: int) -> Form | None:
    hand = state.hands[seat]
    if state.phase is Phase.DISCARD:
        title = f"Choose {state.counts[seat] // 2} cards"
        return Form(title, (_heap("You lose", hand),), (("Discard", "discard"),))
    terms = (_heap("You give", hand), _heap("You get", BANK, "for"))
    if state.phase is Phase.ANSWER:
        return Form("Ask for other terms", terms, (("Counter", "counter"),))
    if state.phase is not Phase.TURN:
        return None
    verbs = [("Bank", "bank")]
    if legal.may_offer(state):
        verbs.append(("Offer to all", "offer"))
        verbs += [(f"To {name(other)}", f"offer {name(other)}") for other in state.others(seat)]
    return Form("Trade", terms, tuple(verbs))


@lru_cache(maxsize=4096)
def _heap(label: str, cards: Cards, lead: str = "") -> Heap:
    held = zip(RESOURCES, cards, strict=True)
    return Heap(label, tuple(Token(kind, count, tile(kind, 40)) for kind, count in held), lead)
