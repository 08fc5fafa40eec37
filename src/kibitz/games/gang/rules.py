"""The rules of The Gang, in a turn-based version that deals all five shared cards at once."""

from collections import Counter
from math import factorial, prod

from kibitz.core import EVERYONE, Outcome, Table
from kibitz.games.gang import asks
from kibitz.games.gang import events as ev
from kibitz.games.gang.cards import DECK, GangOptions, kind_of, strength
from kibitz.games.gang.state import GangState

GangTable = Table[GangOptions, GangState]


async def play(table: GangTable) -> Outcome:
    deck = table.chance("deal").shuffled(DECK)
    table.tell(ev.BoardDealt(tuple(deck[:5])), to=EVERYONE)
    for seat in table.seats:
        table.tell(ev.Dealt(seat, tuple(deck[5 + 2 * seat : 7 + 2 * seat])), to=seat)
    for number in range(1, table.options.rounds + 1):
        if number > 1:
            # A round's end is announced only when another round follows. The announcement makes
            # players rewrite their notes, which after the last round would cost a model call for
            # nothing.
            table.tell(ev.RoundEnded(), to=EVERYONE)
        table.tell(ev.RoundBegan(number), to=EVERYONE)
        for seat in table.seats:
            action = await table.ask(asks.turn(table.state, seat))
            table.tell(move(table.state, seat, action), to=EVERYONE)
            if None not in table.state.tokens:
                return _showdown(table)
    return _showdown(table)


def move(state: GangState, seat: int, action: str) -> ev.Passed | ev.Returned | ev.Took:
    held = state.tokens[seat]
    if action == "pass":
        return ev.Passed(seat)
    if action == "return" and held is not None:
        return ev.Returned(seat, held)
    token = asks.token_in(action)
    return ev.Took(seat, token, state.holder(token), held)


def _showdown(table: GangTable) -> Outcome:
    state = table.state
    strengths = [strength(state.board, hand) for hand in state.hands]
    ranked, ties = sorted(strengths), Counter(strengths)
    won = True
    for seat, own in enumerate(strengths):
        weaker, token = ranked.index(own), state.tokens[seat]
        correct = tuple(range(weaker, weaker + ties[own]))
        won &= token in correct
        table.tell(ev.Showed(seat, state.hands[seat], kind_of(own), token, correct), to=EVERYONE)
    timed_out = None in state.tokens
    chance_win = prod(map(factorial, ties.values())) / factorial(state.seats)
    table.tell(ev.Ended(won, timed_out, chance_win), to=EVERYONE)
    reason = "right order" if won else "round limit" if timed_out else "wrong order"
    return Outcome((float(won),) * state.seats, reason, rounds=state.round)
