"""Grades the moves of a board game by their results against perfect play.

A game's `oracle` module is imported on first use, since it needs Numba. It has one function:

analyze(position) -> {move: Grade or score}

It gives each legal move of an unfinished game an exact grade, or else a score for the mover, in
which 100 is about one unit of log odds. Its limits are counts and never time, so a position gets
the same grades on any machine and in any thread.
"""

import math
from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import NamedTuple

from kibitz.core import BadInput, BadReply, Chance, Grade
from kibitz.kit.board.position import Position
from kibitz.kit.board.state import BoardOptions


class Calibration(NamedTuple):
    """Turns an engine's scores into expected results between 0 and 1. tools/calibrate.py fits the
    parameters.
    """

    intercept: float = 0.0
    slope: float = 1.0

    @staticmethod
    def damped(score: float) -> float:
        """Compresses a score, because doubling a large one says little more about who wins."""
        return math.asinh(score / 100)

    def estimate(self, score: float) -> Grade:
        value = 1 / (1 + math.exp(-self.intercept - self.slope * self.damped(score)))
        return Grade(min(max(round(value, 3), 0.001), 0.999), False)


def solved(lead: int, distance: int | None = None, margin: int | None = None) -> Grade:
    """Makes an exact grade: a win if `lead` is above 0, a draw at 0, and otherwise a loss."""
    return Grade(0.5 if lead == 0 else float(lead > 0), True, distance, margin)


def reached(options: type[BoardOptions], moves: str | Iterable[str]) -> Position:
    """The position after moves that a person has typed."""
    position = options.start
    for number, typed in enumerate(moves.split() if isinstance(moves, str) else moves, 1):
        shown = f"Move {number}, {str(typed)[:20]!r},"
        if position.result is not None:
            raise BadInput(f"{shown} comes after the game is over ({position.result.reason}).")
        try:
            position = position.after(options.asking(position).read(str(typed)))
        except BadReply:
            some = ", ".join(position.moves()[:7])
            raise BadInput(f"{shown} is not legal there. Legal moves include {some}.") from None
    return position


def analyze(package: str, calibration: Calibration, position: Position) -> dict[str, Grade]:
    if position.result is not None:
        raise BadInput(f"The game is over ({position.result.reason}), so no move is left to grade.")
    found: Mapping[str, Grade | float] = import_module(f"{package}.oracle").analyze(position)
    return {
        move: known if isinstance(known := found[move], Grade) else calibration.estimate(known)
        for move in position.moves()
    }


def perfect_move(package: str, position: Position, chance: Chance) -> str:
    """Picks one of the best moves at random, so that matches differ."""
    grades = analyze(package, Calibration(), position)
    best = max(grade.merit for grade in grades.values())
    return chance.pick([move for move, grade in grades.items() if grade.merit == best])
