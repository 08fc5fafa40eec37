"""The rules of Dots and Boxes with 3x3 boxes."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import product

from kibitz.kit.board import MARKS, Position, Result

SIZE = 3
# Counting rows and columns from 0, bit 4 * row + column stands for a box and also for its top line.
# The bit of the box's left line is 16 higher.
LINES = {
    f"{kind}{row + 1},{column + 1}": offset + 4 * row + column
    for kind, offset, rows, columns in (("H", 0, SIZE + 1, SIZE), ("V", 16, SIZE, SIZE + 1))
    for row, column in product(range(rows), range(columns))
}
BOXES = tuple(4 * row + column for row, column in product(range(SIZE), repeat=2))
ALL_LINES = sum(1 << line for line in LINES.values())
SIDES = 1 | 1 << 4 | 1 << 16 | 1 << 17
"""The bits of the four lines around box 0. Shifting them left by a box's number gives its lines."""


@dataclass(frozen=True)
class DotsAndBoxes(Position):
    lines: int = 0
    boxes: tuple[int, int] = (0, 0)
    """Each seat's completed boxes, as an integer with one bit for each box."""
    mover: int = 0

    def sides_beside(self, move: str) -> list[int]:
        """For each box next to the line `move`, how many of the box's sides are already drawn."""
        beside = (SIDES << box for box in BOXES if SIDES << box >> LINES[move] & 1)
        return [(self.lines & sides).bit_count() for sides in beside]

    def text(self) -> str:
        def line(label: str, drawn: str) -> str:
            return drawn if self.lines >> LINES[label] & 1 else label

        def owner(box: int) -> str:
            return next((MARKS[seat] for seat in (0, 1) if self.boxes[seat] >> box & 1), " ")

        rows = []
        for row in range(1, SIZE + 2):
            tops = (line(f"H{row},{column}", "-" * 8) for column in range(1, SIZE + 1))
            rows.append(" +" + "".join(f"{top:^8}+" for top in tops))
            if row <= SIZE:
                sides = (line(f"V{row},{column}", " |  ") for column in range(1, SIZE + 2))
                owners = [owner(4 * (row - 1) + column) for column in range(SIZE)] + [""]
                cells = (f"{side}  {mark}  " for side, mark in zip(sides, owners, strict=True))
                rows.append("".join(cells).rstrip())
        x, o = (boxes.bit_count() for boxes in self.boxes)
        return "\n".join([*rows, f"Boxes: X {x}, O {o}."])

    def canonical(self) -> Hashable:
        # Each drawn line is represented by its midpoint, measured in half boxes from the centre of
        # the board, so that the position is easy to rotate and reflect.
        points = [
            (2 * (line % 16 // 4) + (line >= 16) - SIZE, 2 * (line % 4) + (line < 16) - SIZE)
            for line in LINES.values()
            if self.lines >> line & 1
        ]
        images = (
            tuple(sorted((down * y, across * x)[::turn] for y, x in points))
            for down, across, turn in product((1, -1), repeat=3)
        )
        return self.mover, self.boxes[0].bit_count(), min(images)

    def _find_result(self) -> Result | None:
        if self.lines != ALL_LINES:
            return None
        x, o = (boxes.bit_count() for boxes in self.boxes)
        return Result(int(o > x), f"{max(x, o)} boxes to {min(x, o)}")

    def _offer(self) -> Iterable[str]:
        return (label for label, line in LINES.items() if not self.lines >> line & 1)

    def _play(self, move: str) -> "DotsAndBoxes":
        lines, (x, o) = self.lines | 1 << LINES[move], self.boxes
        closed = sum(1 << box for box in BOXES if lines >> box & SIDES == SIDES) & ~(x | o)
        boxes = (x, o | closed) if self.mover else (x | closed, o)
        return DotsAndBoxes(lines, boxes, self.mover if closed else 1 - self.mover)
