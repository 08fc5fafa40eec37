"""Ranks Hex moves by Shannon's method, which treats the board as an electric circuit between a
player's two edges. The cells that carry the most current are the best to play.
"""

from typing import Any

import numpy as np

from kibitz.games.hex.paths import SPAN
from kibitz.kit.search.bits import lowest, popcount
from kibitz.kit.search.jit import lean

_NEAR_EDGE, _FAR_EDGE = SPAN, SPAN + 1

CIRCUIT = np.dtype(
    [
        ("points", np.int64, SPAN),
        ("equations", np.float64, (SPAN, SPAN)),
        ("volts", np.float64, SPAN + 2),
    ],
    align=True,
)


@lean
def add_currents(work: Any, links: Any, own: int, empty: int, seat: int, currents: Any) -> None:
    """Adds the current through each cell to `currents`.

    The circuit has a voltage between one player's two edges, and a wire of equal resistance for
    each connection in `links`.
    """
    count = 0
    for point in range(SPAN):
        if links.partners[point]:
            work.points[count] = point
            count += 1
    for row in range(count):
        wires = links.partners[work.points[row]]
        for column in range(row):
            work.equations[row, column] = -(wires >> work.points[column] & 1)
        # The tiny extra term avoids dividing by zero for points that are cut off from both edges.
        work.equations[row, row] = popcount(wires) + 1e-9
        work.equations[count, row] = wires >> _NEAR_EDGE & 1
    # Solve for the voltages by Gaussian elimination. The matrix is symmetric, so only the half
    # below its diagonal is worked on.
    for pivot in range(count):
        scale = 1 / work.equations[pivot, pivot]
        for row in range(pivot + 1, count + 1):
            work.equations[pivot, row] = work.equations[row, pivot]
        for row in range(pivot + 1, count + 1):
            factor = work.equations[pivot, row] * scale
            if factor:
                for column in range(np.uint64(pivot + 1), np.uint64(row + 1)):
                    work.equations[row, column] -= factor * work.equations[pivot, column]
    work.volts[_NEAR_EDGE], work.volts[_FAR_EDGE] = 1, 0
    for row in range(count - 1, -1, -1):
        volts = work.equations[row, count]
        for column in range(row + 1, count):
            volts -= work.equations[row, column] * work.volts[work.points[column]]
        work.volts[work.points[row]] = volts / work.equations[row, row]
    for row in range(count):
        point = work.points[row]
        wires = links.partners[point]
        while wires:
            currents[point] += abs(work.volts[point] - work.volts[lowest(wires)])
            wires &= wires - 1
