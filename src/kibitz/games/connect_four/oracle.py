"""Grades Connect Four moves exactly.

The solver uses Markus Thill's database of the positions after 12 moves to speed up the opening.
"""

from functools import cache
from typing import Any

import numpy as np
from bitbully_databases import BitBullyDatabases

from kibitz.core import Grade
from kibitz.games.connect_four.engine import encode
from kibitz.games.connect_four.position import ConnectFour
from kibitz.games.connect_four.solver import BOOK_PLIES, BOOK_SIZE, CELLS, MEMORY, solve
from kibitz.kit.board.grades import solved

_MOST = CELLS // 2 + 1


def analyze(position: ConnectFour) -> dict[str, Grade]:
    return {move: _grade(position.after(move)) for move in position.moves()}


def score(position: ConnectFour) -> int:
    """The exact score of an unfinished game for the player to move.

    It is 0 for a draw, positive for a win and negative for a loss, and further from 0 the sooner
    the game is won.
    """
    return solve(_memory(), *encode(position))


def _grade(after: ConnectFour) -> Grade:
    if after.result is not None:
        return solved(after.result.winner is not None, 1)
    lead = -score(after)
    o_wins = (lead > 0) == (after.mover == 0)
    last_ply = 2 * (_MOST - abs(lead)) - (not o_wins) if lead else CELLS
    return solved(lead, last_ply + 1 - (after.discs[0] | after.discs[1]).bit_count())


@cache
def _memory() -> Any:
    path = BitBullyDatabases.get_database_path("12-ply-dist")
    book = np.fromfile(path, [("code", ">i4"), ("value", "i1")])
    # The book stores a win as 100 minus the number of plies that it takes.
    winners_discs = (BOOK_PLIES + 101 - np.abs(book["value"])) // 2
    memories = np.zeros(1, MEMORY)
    memories["booked"], memories["codes"] = BOOK_SIZE, book["code"]
    memories["scores"] = np.sign(book["value"]) * (_MOST - winners_discs)
    return memories
