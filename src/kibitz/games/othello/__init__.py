"""Othello: bracket discs to flip them, and hold the most at the end."""

from collections.abc import Sequence

from kibitz.core import listing
from kibitz.games.othello.position import PASS, Othello
from kibitz.kit.board import BoardGame, Level, board_game
from kibitz.kit.board.squares import FILES, NAMES, NUMBERS, members

_LEVELS_6 = (
    Level(depth=1, noise=300, slips=0.55),
    Level(depth=1, noise=150, slips=0.12),
    Level(depth=2, noise=100),
    Level(depth=3, noise=50),
    Level(depth=5, noise=40),
    Level(nodes=12_000, noise=20),
    Level(nodes=250_000),
    Level(nodes=6_000_000),
)
_LEVELS_8 = (
    Level(depth=1, noise=100, slips=0.62),
    Level(depth=1, noise=100, slips=0.22),
    Level(depth=2, noise=50, slips=0.13),
    Level(depth=3, noise=30, slips=0.045),
    Level(depth=5, noise=20, slips=0.03),
    Level(nodes=25_000, noise=10, slips=0.005),
    Level(nodes=300_000),
    Level(nodes=4_000_000),
)
_GOAL = "You win by having more {} discs than there are {} discs when the game ends."
# The value of a square to the baseline bot, keyed by its distances from the two nearest edges.
_WORTH = {(0, 0): 10, (0, 1): -3, (1, 1): -6, (0, 2): 2, (0, 3): 1}


def _appeal(position: Othello, move: str) -> float:
    """Scores a move for the baseline bot, which likes corners and avoids the squares next
    to them.
    """
    if move == PASS:
        return 0
    near, far = sorted(min(line, position.size - 1 - line) for line in divmod(NUMBERS[move], 8))
    return _WORTH.get((near, far), 0)


def _game(size: int, levels: Sequence[Level]) -> BoardGame:
    start = Othello.start(size)
    x, o = (listing(NAMES[square] for square in members(discs)) for discs in start.discs)
    return board_game(
        __name__,
        name=f"othello_{size}x{size}",
        title=f"Othello {size}x{size}",
        summary="Bracket the opponent's discs to flip them, and end with the most.",
        version=1,
        start=start,
        goals=(_GOAL.format("X", "O"), _GOAL.format("O", "X")),
        fillers=("disc", "square"),
        appeal=_appeal,
        levels=levels,
        rulebook_values={"size": size, "last": FILES[size - 1], "x": x, "o": o},
    )


GAMES = [
    _game(6, _LEVELS_6),
    _game(8, _LEVELS_8),
]
