"""Short hints that tell a human player what each option costs and which card it claims."""

from kibitz.core import Decision, View, listing
from kibitz.games.coup.asks import read_action
from kibitz.games.coup.cards import ACTIONS
from kibitz.games.coup.state import CoupState

_EFFECTS = {
    "exchange": "swap cards",
    "steal": "take up to 2",
    "assassinate": "they lose a card",
    "coup": "they lose a card",
}
_RESPONSES = {
    "pass": "let it happen",
    "challenge": "call it a bluff: whoever is wrong loses a card",
    "show": "the challenger loses a card, and you draw a new one",
    "concede": "you lose a card",
}


def hints(view: View[CoupState], decision: Decision) -> dict[str, str]:
    hand, options = view.state.hands[view.seat], decision.options or ()
    if decision.kind == "action":
        return {option: _action(read_action(option)[0], hand) for option in options}
    blocks = (option for option in options if option.startswith("block "))
    return _RESPONSES | {option: _claim(option.removeprefix("block "), hand) for option in blocks}


def _action(verb: str, hand: list[str]) -> str:
    action, parts = ACTIONS[verb], []
    if action.gain:
        parts.append(f"+{action.gain}")
    if action.cost:
        parts.append(f"pay {action.cost}")
    if verb in _EFFECTS:
        parts.append(_EFFECTS[verb])
    if action.claim:
        parts.append(_claim(action.claim, hand))
    elif action.blocked_by:
        parts.append(f"the {listing(action.blocked_by)} can block it")
    return ", ".join(parts)


def _claim(card: str, hand: list[str]) -> str:
    return f"claims the {card}, {'which you hold' if card in hand else 'a bluff for you'}"
