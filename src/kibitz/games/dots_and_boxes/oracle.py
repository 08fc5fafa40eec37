"""Grades Dots and Boxes moves exactly, from a table with an entry for every set of drawn lines.

Boxes that are already taken do not affect the best play, so each entry is the mover's lead among
the remaining boxes, with perfect play.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile

import numpy as np

from kibitz.core import Grade
from kibitz.games.dots_and_boxes.position import BOXES, LINES, SIDES, DotsAndBoxes
from kibitz.kit.board.grades import solved
from kibitz.kit.search.bits import lowest
from kibitz.kit.search.jit import cache_folder, kernel

_ALL = (1 << len(LINES)) - 1


def analyze(position: DotsAndBoxes) -> dict[str, Grade]:
    def grade(after: DotsAndBoxes) -> Grade:
        taken = after.boxes[seat].bit_count() - after.boxes[1 - seat].bit_count()
        rest = int(_table()[_packed(after.lines)])
        margin = taken + rest if after.mover == seat else taken - rest
        return solved(margin, len(position.moves()), margin)

    seat = position.mover
    return {move: grade(position.after(move)) for move in position.moves()}


def _packed(lines: int) -> int:
    """Converts a position's bit mask of lines to an index in the table, by removing the bits that
    stand for no line.
    """
    return sum((lines >> line & 1) << place for place, line in enumerate(LINES.values()))


@cache
def _table() -> Any:
    folder = cache_folder(Path(__file__).parent)
    if folder is None:
        return _built()
    # An .npz archive has a checksum, so a damaged file fails to load and the table is rebuilt.
    path = folder / "leads.npz"
    with suppress(OSError, EOFError, ValueError, KeyError, BadZipFile), path.open("rb") as file:
        return np.load(file)["leads"]
    leads = _built()
    with suppress(OSError), TemporaryDirectory(dir=folder) as draft:
        np.savez(Path(draft, path.name), leads=leads)
        Path(draft, path.name).replace(path)
    return leads


def _built() -> Any:
    boxes = [_packed(SIDES << box) for box in BOXES]
    # Each line needs two boxes in this array, but a line on the edge borders only one. Its second
    # is a dummy box that can never be closed.
    beside = [
        [*(box for box in boxes if box >> line & 1), _ALL + 1][:2] for line in range(len(LINES))
    ]
    leads = np.zeros(_ALL + 1, np.int8)
    _fill(leads, np.array(beside))
    return leads


@kernel
def _fill(leads: Any, beside: Any) -> None:
    for lines in range(_ALL - 1, -1, -1):
        best, undrawn = -len(BOXES), _ALL & ~lines
        while undrawn:
            line = lowest(undrawn)
            undrawn &= undrawn - 1
            after = lines | 1 << line
            closed = (beside[line, 0] & ~after == 0) + (beside[line, 1] & ~after == 0)
            best = max(best, closed + leads[after] if closed else -leads[after])
        leads[lines] = best
