"""Breakthrough: get one piece across the board."""

from kibitz.games.breakthrough.position import SIZE, Breakthrough, ends
from kibitz.kit.board import Level, board_game

_LEVELS = (
    Level(depth=1, noise=300, slips=0.86),
    Level(depth=1, noise=300, slips=0.45),
    Level(depth=1, noise=200, slips=0.12),
    Level(depth=2, noise=130, slips=0.02),
    Level(depth=4, noise=70, slips=0.025),
    Level(nodes=90_000, noise=20, slips=0.005),
    Level(nodes=700_000),
    Level(nodes=10_000_000),
)


def _appeal(position: Breakthrough, move: str) -> float:
    """Scores a move for the baseline bot, which likes to capture, to avoid squares where it could
    be captured, and to advance.
    """
    _, target = ends(move)
    theirs = position.pieces[1 - position.mover]
    ahead = target + (-8 if position.mover else 8)
    exposed = ahead >= 0 and bool(theirs & 0b101 << ahead >> 1)
    advance = SIZE - 1 - target // 8 if position.mover else target // 8
    return 10 * (theirs >> target & 1) - 8 * exposed + advance


GAMES = [
    board_game(
        __name__,
        name="breakthrough_6x6",
        title="Breakthrough 6x6",
        summary="Race a piece to the far rank, capturing on the diagonal.",
        version=1,
        start=Breakthrough(),
        goals=(
            "Your pieces move up the board, and you win by reaching rank 6.",
            "Your pieces move down the board, and you win by reaching rank 1.",
        ),
        spellings=lambda move: [move.replace("-", "x"), move.replace("-", " x ")],
        move_words=tuple(f"x{file}" for file in "abcdef"),
        fillers=("from", "piece", "takes", "captures"),
        appeal=_appeal,
        levels=_LEVELS,
    )
]
