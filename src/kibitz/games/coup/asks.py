"""The questions that Coup puts to a seat, and the ways to spell their answers."""

from collections.abc import Iterator
from itertools import combinations

from kibitz.core import Decision, View, listing, name, seat_of
from kibitz.games.coup.cards import ACTIONS, CHARACTERS, MUST_COUP
from kibitz.games.coup.events import coins
from kibitz.games.coup.state import CoupState

SPEECH = "Before you take your turn, you may speak to the table."
_FILLERS = (
    *("a", "an", "as", "with", "and", "on", "from", "against", "by", "it", "card", "cards"),
    *("take", "use", "using", "claim", "claiming", "declare", "action"),
)
_DECLINING = ("allow", "accept", "no", "decline", "do nothing")


def situation(view: View[CoupState]) -> str:
    return _standing(view.state, view.seat)


def action(state: CoupState, seat: int) -> Decision:
    purse = state.coins[seat]
    options = [
        f"{verb} {name(target)}" if target is not None else verb
        for verb, rule in ACTIONS.items()
        if rule.cost <= purse and (purse < MUST_COUP or verb == "coup")
        for target in (state.after(seat) if rule.targeted else [None])
    ]
    prompt = f"{_standing(state, seat)}\nIt is your turn. Choose your action."
    return _choice(seat, "action", prompt, options)


def read_action(option: str) -> tuple[str, int | None]:
    if option in ACTIONS:
        return option, None
    verb, target = option.split()
    return verb, seat_of(target)


def challenge(
    state: CoupState, seat: int, claimant: int, card: str, blocks: tuple[str, ...] = ()
) -> Decision:
    """With `blocks`, one question covers both challenging and blocking."""
    question = "Do you challenge, block or pass?" if blocks else "Do you challenge or pass?"
    prompt = f"{_hand(state, seat)} {name(claimant)} claims the {card}. {question}"
    options = ["pass", "challenge", *(f"block {blocker}" for blocker in blocks)]
    extra = {
        "challenge": [f"challenge {name(claimant)}{end}" for end in ("", "'s claim", f"'s {card}")],
        "pass": [] if blocks else ["no challenge", "do not challenge", "don't challenge"],
    }
    return _choice(seat, "respond" if blocks else "challenge", prompt, options, extra)


def block(state: CoupState, seat: int, actor: int, verb: str) -> Decision:
    prompt = f"{_hand(state, seat)} Do you block {name(actor)}'s {verb} or pass?"
    options = ["pass", *(f"block {card}" for card in ACTIONS[verb].blocked_by)]
    extra = {"pass": ["no block", "do not block", "don't block"]}
    return _choice(seat, "block", prompt, options, extra)


def prove(state: CoupState, seat: int, card: str) -> Decision:
    prompt = f"You are challenged. Show the {card}, or concede and lose a card."
    options = ["show", "concede"] if card in state.hands[seat] else ["concede"]
    extra = {"show": ["reveal", f"show {card}", f"reveal {card}"]}
    return _choice(seat, "prove", prompt, options, extra, secret=True)


def lose(state: CoupState, seat: int) -> Decision:
    options = [f"lose {card}" for card in CHARACTERS if card in state.hands[seat]]
    return _choice(seat, "lose", "You must lose a card. Which one?", options, secret=True)


def keep(state: CoupState, seat: int) -> Decision:
    cards, count = sorted(state.hands[seat], key=CHARACTERS.index), state.influence(seat)
    options = dict.fromkeys(f"keep {' '.join(kept)}" for kept in combinations(cards, count))
    prompt = f"{_hand(state, seat)} Keep {count}; the other two go back into the deck."
    return _choice(seat, "keep", prompt, list(options), secret=True)


def _hand(state: CoupState, seat: int) -> str:
    return f"You hold {listing(state.hands[seat])}."


def _standing(state: CoupState, seat: int) -> str:
    lines = [f"You are {name(seat)}, with {coins(state.coins[seat])}. {_hand(state, seat)}"]
    for other in state.after(seat):
        cards = "2 hidden cards" if state.influence(other) == 2 else "1 hidden card"
        lines.append(f"{name(other)} has {coins(state.coins[other])} and {cards}.")
    if lost := [card for pile in state.lost for card in pile]:
        lines.append(f"Face up: {listing(lost)}.")
    return " ".join(lines)


def _choice(
    seat: int,
    kind: str,
    prompt: str,
    options: list[str],
    extra: dict[str, list[str]] | None = None,
    *,
    secret: bool = False,
) -> Decision:
    def spellings(option: str) -> Iterator[str]:
        yield from (extra or {}).get(option, ())
        yield from _spellings(option)

    return Decision(
        seat, kind, prompt, tuple(options), secret=secret, spellings=spellings, fillers=_FILLERS
    )


def _spellings(option: str) -> Iterator[str]:
    """A short form that fits two options, such as "steal" with two targets, reads as neither."""
    verb, *rest = option.split()
    if verb == "pass":
        yield from _DECLINING
    elif verb == "block":
        yield from ("block", rest[0], f"{rest[0]} block")
    elif verb == "lose":
        yield from (f"{other} {rest[0]}" for other in ("", "reveal", "discard", "give up"))
    elif verb == "keep":
        for cards in (" ".join(rest), " ".join(reversed(rest))):
            yield from (cards, f"keep {cards}")
    elif verb in ACTIONS:
        yield verb
        if claim := ACTIONS[verb].claim:
            yield from (f"{option} {claim}", f"{claim} {option}")
