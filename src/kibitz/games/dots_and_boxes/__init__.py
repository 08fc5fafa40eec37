"""Dots and Boxes: draw lines, and close more boxes than the opponent."""

from kibitz.games.dots_and_boxes.position import DotsAndBoxes
from kibitz.kit.board import Level, board_game

_LEVELS = (
    Level(depth=1, noise=50, slips=0.62),
    Level(depth=1, noise=50, slips=0.3),
    Level(depth=1, noise=50, slips=0.12),
    Level(depth=2, noise=50, slips=0.04),
    Level(depth=3, noise=50),
    Level(nodes=6_000),
    Level(nodes=100_000),
    Level(nodes=30_000_000),
)
_GOAL = "You win by completing at least 5 of the 9 boxes. Yours are marked {}."


def _spellings(move: str) -> list[str]:
    word = "horizontal" if move[0] == "H" else "vertical"
    return [word + move[1:], move.replace(",", "")]


def _appeal(position: DotsAndBoxes, move: str) -> float:
    """Scores a move for the baseline bot, which likes to close a box, and avoids drawing a box's
    third side.
    """
    sides = position.sides_beside(move)
    return 3 * sides.count(3) - sides.count(2)


GAMES = [
    board_game(
        __name__,
        name="dots_and_boxes_3x3",
        title="Dots and Boxes 3x3",
        summary="Draw lines between dots; closing a box scores it and earns another move.",
        version=1,
        start=DotsAndBoxes(),
        goals=(_GOAL.format("X"), _GOAL.format("O")),
        spellings=_spellings,
        fillers=("draw", "line", "edge"),
        move_words=("h", "v", "horizontal", "vertical"),
        appeal=_appeal,
        levels=_LEVELS,
        solved=True,
    )
]
