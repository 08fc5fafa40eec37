"""How the baseline bot ranks moves."""

from kibitz.games.hex.position import BOARD, CELLS, EDGES, SIZE, STRIDE, Hex, around, chain


def appeal(position: Hex, move: str) -> float:
    """Scores a move for the baseline bot.

    A move is better if it shortens the mover's shortest path between its edges, or lengthens the
    opponent's. Ties go to the more central cell.
    """
    after, seat = position.after(move), position.mover
    rank, file = (place - SIZE // 2 for place in divmod(CELLS[move], STRIDE))
    off_centre = max(abs(rank), abs(file), abs(rank + file))
    return _stones_needed(after, 1 - seat) - _stones_needed(after, seat) - off_centre / 10


def _stones_needed(position: Hex, seat: int) -> int:
    own, (near, far) = position.stones[seat], EDGES[seat]
    free = BOARD & ~position.stones[1 - seat]
    reached = chain(near, own)
    for stones in range(len(CELLS)):
        if reached & far:
            return stones
        reached |= (near | around(reached)) & free
        reached |= chain(around(reached), own)
    return len(CELLS)
