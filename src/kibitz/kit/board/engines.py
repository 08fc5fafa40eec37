"""Lets a board game's search engine take a seat.

A game's `engine` module is imported on first use, since it needs Numba. It has one function:

think(position, level, seed) -> (move, score)

`think` searches within `level` and scores from the mover's side. It may use `seed`, a whole
number below 2**62, to break ties and draw noise, and must depend on nothing else. It is called
from many threads at once, so it keeps nothing between calls.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from kibitz.core import Bot, Chance, Decision, View
from kibitz.kit.board.position import Position
from kibitz.kit.board.state import BoardState
from kibitz.kit.bots import random_bot

WIN = 100_000
"""The score of a proved win is this number minus the plies (moves by either side) that the win
takes.
"""
PROVED = WIN // 2
"""Only a proved result scores more than this."""
MAX_FIXED_DEPTH = 12


@dataclass(frozen=True)
class Level:
    """The settings that fix how strongly an engine plays.

    Its limits count moves and positions, and never time, so that a match replays exactly on any
    machine.
    """

    depth: int = 64
    """The most plies (moves by either side) that the engine looks ahead."""
    nodes: int = 1_000_000
    """The number of positions or playouts (random games) after which the search stops."""
    noise: int = 0
    """The largest random error added to the engine's score for a move, in its own score units."""
    slips: float = 0.0
    """The share of its moves that the engine picks at random, without searching."""


Think = Callable[[Position, Level, int], tuple[str, int]]


def thinker(package: str) -> Think:
    def think(position: Position, level: Level, seed: int) -> tuple[str, int]:
        if position.result is not None:
            raise ValueError("The game is over, so there is nothing to search.")
        found: tuple[str, int] = import_module(f"{package}.engine").think(position, level, seed)
        return found

    return think


def choose(think: Think, level: Level, position: Position, chance: Chance) -> str:
    """The move that an engine of this level plays."""
    moves = position.moves()
    if len(moves) == 1 or chance.fraction() < level.slips:
        return chance.pick(moves)
    return think(position, level, chance.below(2**62))[0]


def engine(move: Callable[[Position, Chance], str]) -> Bot[BoardState]:
    def bot(view: View[BoardState], decision: Decision, chance: Chance) -> str:
        if decision.options is None:
            return random_bot(view, decision, chance)
        return move(view.state.position, chance)

    return bot
