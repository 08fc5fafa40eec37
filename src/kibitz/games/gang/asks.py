"""The question that The Gang asks a seat on each turn, and the accepted forms of answer."""

from collections.abc import Iterator
from functools import partial

from kibitz.core import Decision, View, listing, name
from kibitz.games.gang.cards import spoken
from kibitz.games.gang.state import GangState, Tokens

_FILLERS = ("token", "number", "it", "this", "turn", "action")
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five")


def situation(view: View[GangState]) -> str:
    return _standing(view.state, view.seat)


def turn(state: GangState, seat: int) -> Decision:
    held = state.tokens[seat]
    options = ["pass", *(f"take {token}" for token in range(state.seats) if token != held)]
    if held is not None:
        options.append("return")
    prompt = "It is your turn. Choose your action."
    # The summary of cards and tokens is left out in the first round, because the seat has only just
    # been told all of it.
    if state.round > 1:
        prompt = f"{_standing(state, seat)}\n{prompt}"
    spellings = partial(_spellings, state.tokens, seat)
    return Decision(seat, "turn", prompt, tuple(options), spellings=spellings, fillers=_FILLERS)


def hints(view: View[GangState], decision: Decision) -> dict[str, str]:
    """Returns a note on each option for a human player, such as what taking a token signals."""
    state, top = view.state, view.state.seats - 1
    held = state.tokens[view.seat]
    found = {"pass": "stay without a token" if held is None else f"keep token {held}"}
    found["return"] = "put your token back in the pool"
    for token in range(state.seats):
        rank = {0: "is the weakest", top: "is the strongest"}.get(token, f"beats {token} of {top}")
        found[f"take {token}"] = f"says that your hand {rank}; from {_holder(state.tokens, token)}"
    return found


def _holder(tokens: Tokens, token: int) -> str:
    return name(tokens.index(token)) if token in tokens else "the pool"


def token_in(option: str) -> int:
    return int(option.removeprefix("take "))


def to_hold(state: GangState, seat: int, token: int | None) -> str:
    """Returns the option that leaves `seat` holding `token`, or nothing if `token` is None."""
    if token == state.tokens[seat]:
        return "pass"
    return "return" if token is None else f"take {token}"


def _standing(state: GangState, seat: int) -> str:
    holdings = (
        f"{'You hold' if other == seat else f'{name(other)} holds'} "
        f"{'no token' if token is None else f'token {token}'}."
        for other, token in enumerate(state.tokens)
    )
    pool = listing(f"token {token}" for token in state.pool) or "nothing"
    return (
        f"You are {name(seat)}. This is round {state.round} of at most {state.last_round}.\n"
        f"Your hidden cards: {spoken(state.hands[seat])}. The board: {spoken(state.board)}.\n"
        f"{' '.join(holdings)} In the pool: {pool}."
    )


def _spellings(tokens: Tokens, seat: int, option: str) -> Iterator[str]:
    """Yields the other wordings that are accepted for `option`, such as "steal 2" for "take 2".

    A wording may say where a token comes from, or which token the seat holds, but only correctly.
    "take 2 from Bo" is not accepted if Cy holds token 2, because the player's intent is unclear.
    """
    held = tokens[seat]
    if option == "pass":
        yield from ("wait", "skip", "do nothing")
        if held is not None:
            yield from ("keep", f"keep {held}", f"hold {held}", f"pass and keep {held}")
    elif option == "return":
        for what in ("", held):
            for verb in ("return", "drop", "put back"):
                yield from (f"{verb} {what}", f"{verb} {what} to pool")
            yield f"put {what} back"
    else:
        token = token_in(option)
        source = name(tokens.index(token)) if token in tokens else "pool"
        for verb in ("", "take", "steal", "grab"):
            for what in (token, _NUMBER_WORDS[token], f"{token} from {source}"):
                yield f"{verb} {what}"
        if token in tokens:
            yield from (f"take {source}'s token", f"take {source}'s token {token}")
