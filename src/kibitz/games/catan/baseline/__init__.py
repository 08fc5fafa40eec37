"""`bot/baseline`. It answers with a whole turn at a time, as a careful model would."""

from kibitz.core import Chance, Decision, Event, View, name
from kibitz.games.catan import events as ev
from kibitz.games.catan import legal
from kibitz.games.catan.baseline import bargaining, opening, tactics
from kibitz.games.catan.baseline.planning import WON, Planner
from kibitz.games.catan.notation import End, Roll, write
from kibitz.games.catan.state import CatanState, Phase

_Answer = tuple[tuple[Event, ...], str]


def baseline(view: View[CatanState], decision: Decision, chance: Chance) -> str:
    if decision.options and decision.forced:
        return decision.options[0]
    moves, words = _answer(view.state, view.seat)
    return write(moves, words if view.state.options.talk else "")


def haggler(view: View[CatanState], decision: Decision, chance: Chance) -> str:
    """The baseline, but it puts every offer that it is allowed to the whole table."""
    offers = [option for option in decision.options or () if option.startswith("offer")]
    if offers:
        return chance.pick(offers)
    if view.state.phase is Phase.PICK:  # The rest of the baseline's answer would end the turn.
        moves, _ = _answer(view.state, view.seat)
        return write(moves[:1])
    return baseline(view, decision, chance)


def _answer(state: CatanState, seat: int) -> _Answer:
    if state.phase is Phase.OPENING:
        return opening.place(state, seat), ""
    if state.phase is Phase.ROLL and not tactics.knight_comes_first(state, seat):
        return (Roll(),), ""
    planner = Planner(state, seat)
    match state.phase:
        case Phase.ROLL | Phase.ROBBER:
            move = tactics.robbery(planner, knight=state.phase is Phase.ROLL)
            return (move,), _excuse(state, move)
        case Phase.DISCARD:
            return (tactics.discard(planner),), ""
        case Phase.ANSWER:
            reply, words = bargaining.answer(planner)
            return (reply,), words
        case Phase.PICK:
            picked, words = bargaining.pick(planner)
            moves, later_words = _going_on(state, seat, picked)
            return moves, f"{words} {later_words}".strip()
    return _turn(planner)


def _turn(planner: Planner) -> _Answer:
    state, seat = planner.state, planner.seat
    plan = planner.best(state.hands[seat])
    if plan.value < WON:
        match card := tactics.card_to_play(planner):
            case ev.RobberMoved():
                return (card,), _excuse(state, card)
            case ev.MonopolyPlayed():
                return (card,), ""
            case Event():
                return _going_on(state, seat, card)
        if legal.may_offer(state) and (made := bargaining.offer(planner)):
            return (made[0],), made[1]
    return (*plan.moves, End()), ""


def _going_on(state: CatanState, seat: int, move: Event) -> _Answer:
    """A move that brings no news, and the rest of the turn in the same answer."""
    after = state.copy()
    after.apply(move)
    moves, words = _turn(Planner(after, seat))
    return (move, *moves), words


def _excuse(state: CatanState, move: ev.RobberMoved) -> str:
    if move.victim is None or not bargaining.refusal(state, move.victim):
        return ""
    return f"{name(move.victim)} is too close to winning. Let us all stop trading with them."
