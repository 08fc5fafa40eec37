"""Defines the baseline bot of the board games. It is plain Python, so it needs no compiling."""

from collections.abc import Callable
from typing import Any

from kibitz.core import Bot, Chance, Decision, View
from kibitz.kit.board.position import Position
from kibitz.kit.board.state import BoardState
from kibitz.kit.bots import random_bot


def baseline(appeal: Callable[[Any, str], float]) -> Bot[BoardState]:
    """Returns a bot that wins at once if it can.

    Otherwise the bot plays the move that `appeal` scores highest, among the moves that do not let
    the opponent win at once.
    """

    def bot(view: View[BoardState], decision: Decision, chance: Chance) -> str:
        if decision.options is None:
            return random_bot(view, decision, chance)
        position = view.state.position
        moves = sorted(chance.shuffled(decision.options), key=lambda move: -appeal(position, move))
        wins = (move for move in moves if _won(position.after(move), view.seat))
        safe = (move for move in moves if not _open_to(position.after(move), 1 - view.seat))
        return next(wins, None) or next(safe, moves[0])

    return bot


def _won(position: Position, seat: int) -> bool:
    return position.result is not None and position.result.winner == seat


def _open_to(position: Position, seat: int) -> bool:
    """Whether `seat` has won, or can win with the next move."""
    replies = position.moves() if position.mover == seat else ()
    return _won(position, seat) or any(_won(position.after(move), seat) for move in replies)
