"""Catan's `bot/baseline`. It gives a whole turn's moves in one answer, as a careful model would."""

from kibitz.core import Chance, Decision, Event, View, name
from kibitz.games.catan import events as ev
from kibitz.games.catan import legal
from kibitz.games.catan.baseline import bargaining, opening, tactics
from kibitz.games.catan.baseline.spending import WON, Spender
from kibitz.games.catan.notation import End, Roll, write
from kibitz.games.catan.state import CatanState, Phase

_Answer = tuple[tuple[Event, ...], str]


def baseline(view: View[CatanState], decision: Decision, chance: Chance) -> str:
    if decision.options and decision.forced:
        return decision.options[0]
    moves, words = _answer(view.state, view.seat)
    return write(moves, words if view.state.options.talk else "")


def haggler(view: View[CatanState], decision: Decision, chance: Chance) -> str:
    """Plays like the baseline, but makes as many offers as the rules allow, each a random one to
    the whole table.
    """
    offers = [option for option in decision.options or () if option.startswith("offer")]
    if offers:
        return chance.pick(offers)
    # Only the choice of trade is kept. The rest of the baseline's answer would end the turn before
    # the haggler could offer again.
    if view.state.phase is Phase.PICK:
        moves, _ = _answer(view.state, view.seat)
        return write(moves[:1])
    return baseline(view, decision, chance)


def _answer(state: CatanState, seat: int) -> _Answer:
    if state.phase is Phase.OPENING:
        return opening.place(state, seat), ""
    if state.phase is Phase.ROLL and not tactics.knight_comes_first(state, seat):
        return (Roll(),), ""
    spender = Spender(state, seat)
    match state.phase:
        case Phase.ROLL | Phase.ROBBER:
            move = tactics.robbery(spender, knight=state.phase is Phase.ROLL)
            return (move,), _excuse(state, move)
        case Phase.DISCARD:
            return (tactics.discard(spender),), ""
        case Phase.ANSWER:
            reply, words = bargaining.answer(spender)
            return (reply,), words
        case Phase.PICK:
            picked, words = bargaining.pick(spender)
            moves, later_words = _going_on(state, seat, picked)
            return moves, f"{words} {later_words}".strip()
    return _turn(spender)


def _turn(spender: Spender) -> _Answer:
    state, seat = spender.state, spender.seat
    choice = spender.best(state.hands[seat])
    if choice.value < WON:
        match card := tactics.card_to_play(spender):
            case ev.RobberMoved():
                return (card,), _excuse(state, card)
            case ev.MonopolyPlayed():
                return (card,), ""
            case Event():
                return _going_on(state, seat, card)
        if legal.may_offer(state) and (made := bargaining.offer(spender)):
            return (made[0],), made[1]
    return (*choice.moves, End()), ""


def _going_on(state: CatanState, seat: int, move: Event) -> _Answer:
    """Answers with `move` followed by the rest of the turn.

    The rest can be worked out in advance only because `move` teaches the seat nothing new. It must
    not be a move such as buying a development card.
    """
    after = state.copy()
    after.apply(move)
    moves, words = _turn(Spender(after, seat))
    return (move, *moves), words


def _excuse(state: CatanState, move: ev.RobberMoved) -> str:
    if move.victim is None or not bargaining.refusal(state, move.victim):
        return ""
    return f"{name(move.victim)} is too close to winning. Let us all stop trading with them."
