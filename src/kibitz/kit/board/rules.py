"""Plays the turns of a board game, and writes what a seat is shown on its turn."""

from collections.abc import Sequence

from kibitz.core import EVERYONE, Outcome, Table, View
from kibitz.kit.board.position import MARKS, Result
from kibitz.kit.board.state import BoardOptions, BoardState, Ended, Moved, player
from kibitz.kit.talk import talk


async def play(table: Table[BoardOptions, BoardState]) -> Outcome:
    state = table.state
    for move in table.options.opening:
        table.tell(Moved(state.position.mover, move, opening=True), to=EVERYONE)
    while (result := state.position.result) is None:
        if len(state.moves) - len(table.options.opening) == table.options.plies:
            result = Result(None, "the move limit")
            break
        seat = state.position.mover
        if table.options.talk:
            await talk(table, [seat], "Say something to your opponent.", to=EVERYONE)
        move = await table.ask(table.options.asking(state.position))
        table.tell(Moved(seat, move), to=EVERYONE)
    table.tell(Ended(*result), to=EVERYONE)
    return Outcome(result.scores, result.reason, rounds=len(state.moves))


def situation(goals: Sequence[str], view: View[BoardState]) -> str:
    """Writes all that a seat needs besides the rulebook, so earlier turns need not be sent."""
    state = view.state
    lines = [f"You are {player(view.seat)}, playing {player(1 - view.seat)}. {goals[view.seat]}"]
    given = [move for move in state.moves if move.opening]
    chosen = state.moves[len(given) :]
    if given:
        lines.append(f"Opening, set by the referee: {_listed(given)}")
    lines.append(f"Moves {'since' if given else 'so far'}: {_listed(chosen) or 'none'}")
    return "\n".join([*lines, "", "The board now:", state.position.text()])


def _listed(moves: Sequence[Moved]) -> str:
    # Moves are separated by semicolons, because some moves contain commas.
    return "; ".join([f"{MARKS[move.seat]} {move.move}" for move in moves])
