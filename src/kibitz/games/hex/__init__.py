"""Hex: join your two sides of the board with a chain of stones."""

from kibitz.games.hex.appeal import appeal
from kibitz.games.hex.position import Hex
from kibitz.kit.board import Level, board_game

_LEVELS = (
    Level(nodes=30, slips=0.87),
    Level(nodes=30, slips=0.6),
    Level(nodes=30, slips=0.33),
    Level(nodes=50, slips=0.12),
    Level(nodes=150),
    Level(nodes=1_000),
    Level(nodes=10_000),
    Level(nodes=600_000),
)

GAMES = [
    board_game(
        __name__,
        name="hex_7x7",
        title="Hex 7x7",
        summary="Join your two sides of the board with a chain of stones.",
        version=1,
        start=Hex(),
        goals=(
            "You win by joining rank 1 (top) to rank 7 (bottom) with a chain of X stones.",
            "You win by joining file a (left) to file g (right) with a chain of O stones.",
        ),
        fillers=("cell", "hex", "stone"),
        appeal=appeal,
        levels=_LEVELS,
        fixed_nodes=1_000_000,
    )
]
