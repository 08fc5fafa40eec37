"""The questions that Coup puts to a seat."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

from kibitz.core import Decision, View, listing, name, seat_of
from kibitz.games.coup import spellings
from kibitz.games.coup.cards import ACTIONS, CHARACTERS, MUST_COUP
from kibitz.games.coup.events import coins
from kibitz.games.coup.state import CoupState

SPEECH = "Before you take your turn, you may speak to the table."
_MOVE_WORDS = tuple(" ".join([*ACTIONS, *CHARACTERS, "challenge", "block"]).lower().split())


def situation(view: View[CoupState]) -> str:
    return _standing(view.state, view.seat)


def action(state: CoupState, seat: int) -> Decision:
    purse = state.coins[seat]
    must_coup = purse >= MUST_COUP
    options = tuple(
        f"{verb} {name(target)}" if target is not None else verb
        for verb, rule in ACTIONS.items()
        if rule.cost <= purse and (not must_coup or verb == "coup")
        for target in (state.after(seat) if rule.targeted else [None])
    )

    def spelled(option: str) -> Iterator[str]:
        return spellings.action(option, *read_action(option), must_coup=must_coup)

    prompt = f"{_standing(state, seat)}\nIt is your turn. Choose your action."
    return Decision(
        seat,
        "action",
        prompt,
        options,
        spellings=spelled,
        fillers=spellings.ACTING,
        move_words=_MOVE_WORDS,
    )


def read_action(option: str) -> tuple[str, int | None]:
    if option in ACTIONS:
        return option, None
    verb, target = option.split()
    return verb, seat_of(target)


def challenge(
    state: CoupState, seat: int, claimant: int, card: str, blocks: tuple[str, ...] = ()
) -> Decision:
    """Asks whether `seat` challenges a claim.

    If `blocks` names any cards, the same question also offers to block with them.
    """
    purpose = f"{'to block' if state.block else 'for'} {_deed(state, seat, claimant)}"
    question = "Do you challenge, block or pass?" if blocks else "Do you challenge or pass?"
    prompt = f"{name(claimant)} claims the {card} {purpose}. {question}"
    options = ("pass", "challenge", *(f"block {blocker}" for blocker in blocks))
    return _response(state, seat, "respond" if blocks else "challenge", prompt, options)


def block(state: CoupState, seat: int, verb: str) -> Decision:
    options = ("pass", *(f"block {card}" for card in ACTIONS[verb].blocked_by))
    return _response(state, seat, "block", f"Do you block {_deed(state, seat)} or pass?", options)


def prove(state: CoupState, seat: int, card: str) -> Decision:
    prompt = f"You are challenged. Show the {card}, or concede and lose a card."
    options = ("show", "concede") if card in state.hands[seat] else ("concede",)
    return _about_cards(seat, "prove", prompt, options, partial(spellings.proof, card=card))


def lose(state: CoupState, seat: int) -> Decision:
    options = tuple(f"lose {card}" for card in CHARACTERS if card in state.hands[seat])
    prompt = f"{_standing(state, seat)}\nYou must lose a card. Which one?"
    return _about_cards(seat, "lose", prompt, options, spellings.loss)


def keep(state: CoupState, seat: int) -> Decision:
    cards, count = sorted(state.hands[seat], key=CHARACTERS.index), state.influence(seat)
    options = dict.fromkeys(f"keep {' '.join(kept)}" for kept in combinations(cards, count))
    prompt = (
        f"{_standing(state, seat)}\nKeep {count} of your cards. The other two go into the deck."
    )
    return _about_cards(seat, "keep", prompt, tuple(options), spellings.kept)


def _deed(state: CoupState, seat: int, subject: int | None = None) -> str:
    """Names this turn's action for a sentence addressed to `seat`, such as "Bo's steal against
    you". `subject` is a seat that the sentence has already named.

    If that seat took the action, the result is "their steal against you".
    """
    declared = state.declared
    assert declared
    owner = {seat: "your", subject: "their"}.get(declared.seat, f"{name(declared.seat)}'s")
    deed = f"{owner} {spellings.noun(declared.action)}"
    if declared.target is None or declared.target == subject:
        return deed
    return f"{deed} against {'you' if declared.target == seat else name(declared.target)}"


def _standing(state: CoupState, seat: int) -> str:
    def lost(other: int) -> str:
        return f", and has lost {listing(state.lost[other])}" if state.lost[other] else ""

    lines = [
        f"You are {name(seat)}, with {coins(state.coins[seat])}.",
        f"You hold {listing(state.hands[seat])}.",
    ]
    if state.lost[seat]:
        lines.append(f"You have lost {listing(state.lost[seat])}.")
    for other in state.after(seat):
        cards = "2 hidden cards" if state.influence(other) == 2 else "1 hidden card"
        purse = coins(state.coins[other])
        lines.append(f"{name(other)} has {purse} and {cards}{lost(other)}.")
    lines += (f"{name(out)} is out{lost(out)}." for out in state.out if out != seat)
    return " ".join(lines)


def _response(
    state: CoupState, seat: int, kind: str, question: str, options: tuple[str, ...]
) -> Decision:
    declared, block = state.declared, state.block
    assert declared
    spelled = partial(
        spellings.response,
        offered=options,
        claimant=(block or declared).seat,
        card=block.card if block else ACTIONS[declared.action].claim,
        deed="block" if block else declared.action,
    )
    prompt = f"{_standing(state, seat)}\n{question}"
    return Decision(
        seat,
        kind,
        prompt,
        options,
        spellings=spelled,
        fillers=spellings.RESPONDING,
        move_words=_MOVE_WORDS,
    )


def _about_cards(
    seat: int,
    kind: str,
    prompt: str,
    options: tuple[str, ...],
    spelled: Callable[[str], Iterator[str]],
) -> Decision:
    """Builds a question about the seat's own cards.

    The question is marked secret, because its options, and even whether there is a choice at all,
    would reveal the seat's hand.
    """
    return Decision(
        seat,
        kind,
        prompt,
        options,
        secret=True,
        spellings=spelled,
        fillers=spellings.HANDLING,
        move_words=_MOVE_WORDS,
    )
