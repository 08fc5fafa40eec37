"""Generates random positions that can be solved exactly, and that have both good and bad moves."""

from itertools import count
from typing import Any

from kibitz.core import Chance
from kibitz.kit.board.game import BoardGame

PLIES = {
    "connect_four": (12, 18, 24, 32),
    "dots_and_boxes_3x3": (6, 10, 14, 19),
    "othello_6x6": (16, 20, 24, 29),
    "othello_8x8": (46, 50, 54, 57),
}
"""For each game, the numbers of moves played that bound its early, middle and late positions.

The oracle can solve positions exactly throughout these ranges.
"""
DEPTHS = ("deep", "middling", "shallow")


def draw_position(game: BoardGame, seed: str, number: int) -> dict[str, Any]:
    """Plays random moves until it finds a position with both good and bad moves, all solved."""
    band = number % len(DEPTHS)
    for attempt in count():
        chance = Chance(seed, f"position/{game.name}/{number}/{attempt}")
        position, moves = game.start, list[str]()
        for _ in range(chance.pick(range(*PLIES[game.name][band : band + 2]))):
            going_on = [move for move in position.moves() if position.after(move).result is None]
            if not going_on:
                break
            moves.append(chance.pick(going_on))
            position = position.after(moves[-1])
        else:
            # Only a late position may have a move that ends the game. In an early or middle
            # position, such a move would be found without looking ahead, and the puzzle would be no
            # harder than a late one.
            if band == len(DEPTHS) - 1 or not any(
                position.after(m).result for m in position.moves()
            ):
                grades = game.analyze(position)
                best = max(grade.value for grade in grades.values())
                keeping = [move for move, grade in grades.items() if grade.value == best]
                if all(grade.exact for grade in grades.values()) and len(keeping) < len(grades):
                    found = {"moves": moves, "seat": position.mover, "depth": DEPTHS[band]}
                    return found | {"keeping": keeping, "legal": len(grades)}
    raise AssertionError
