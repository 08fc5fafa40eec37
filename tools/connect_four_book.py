"""Write Connect Four's opening book, by minimax back from a database of 12-disc positions.

    pip install bitbully-databases==0.0.2
    python -m tools.connect_four_book

That database is Markus Thill's, under the MIT licence.
"""

import lzma
from importlib.resources import files
from pathlib import Path

import numpy as np
from bitbully_databases import BitBullyDatabases

from kibitz.games.connect_four import book, engine
from kibitz.games.connect_four.position import COLUMNS, ROWS, STRIDE

# The kernels' plain Python works on whole arrays.
playable, threats = engine.playable.py_func, engine.threats.py_func
SHIFTS = range(0, COLUMNS * STRIDE, STRIDE)


def key(mine: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """A number that a position shares only with its mirror image."""
    plain = mine + (mine | theirs)
    mirrored = sum((plain >> shift & 127) << SHIFTS[-1] - shift for shift in SHIFTS)
    return np.minimum(plain, mirrored)


def database() -> tuple[np.ndarray, np.ndarray]:
    """Sorted keys, and each one's result for X, who is to move: -1, 0 or 1."""
    path = BitBullyDatabases.get_database_path("12-ply-dist")
    records = np.fromfile(path, dtype=[("code", ">u4"), ("score", "i1")])
    # From the top bit: 10 is an X disc, 11 an O disc, and 0 ends a column.
    code = records["code"].astype(np.int64)
    x, o, cell = (np.zeros_like(code) for _ in range(3))
    for _ in range(12 + COLUMNS):
        disc, second = code >> 31 & 1, code >> 30 & 1
        x |= (disc & ~second) << cell
        o |= (disc & second) << cell
        cell = np.where(disc, cell + 1, cell - cell % STRIDE + STRIDE)
        code <<= 1 + disc
    keys, order = np.unique(key(x, o), return_index=True)
    return keys, np.sign(records["score"])[order]


def moves(mine: np.ndarray, theirs: np.ndarray) -> list[np.ndarray]:
    """For each column, the cell that a disc would take, or 0 if it is full or would win."""
    cells = playable(mine, theirs) & ~threats(mine, theirs)
    return [cells & (1 << ROWS) - 1 << shift for shift in SHIFTS]


def wins_at_once(mine: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    return playable(mine, theirs) & threats(mine, theirs) != 0


def main() -> None:
    layers = [np.zeros((2, 1), np.int64)]
    while len(layers) < 12:
        mine, theirs = layers[-1]
        steps = [np.stack([theirs, mine | cell])[:, cell != 0] for cell in moves(mine, theirs)]
        reached = np.concatenate(steps, axis=1)
        layers.append(reached[:, np.unique(key(*reached), return_index=True)[1]])

    table = bytearray(book.first_place(book.PLIES + 1))
    keys, values = database()
    for ply, (mine, theirs) in reversed(list(enumerate(layers))):
        best = np.where(wins_at_once(mine, theirs), 1, -1)
        for cell in moves(mine, theirs):
            # The database leaves out the positions whose mover wins at once.
            wanted = (best < 1) & (cell != 0) & ~wins_at_once(theirs, mine | cell)
            sought = key(theirs, mine | cell)[wanted]
            found = np.searchsorted(keys, sought)
            assert (keys[found] == sought).all()
            best[wanted] = np.maximum(best[wanted], -values[found])
        keys, values = key(mine, theirs), best
        if ply <= book.PLIES:
            x, o = (theirs, mine) if ply % 2 else (mine, theirs)
            for *discs, value in zip(x.tolist(), o.tolist(), values.tolist(), strict=True):
                table[book.place(*discs)] = book.DRAWN + value
    Path(str(files(book.__package__))).joinpath("book.xz").write_bytes(lzma.compress(table))


if __name__ == "__main__":
    main()
