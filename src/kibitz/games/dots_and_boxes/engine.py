"""The rules and evaluation of Dots and Boxes for the alpha-beta search.

Boxes that are already taken do not affect the best play, so a position is just its drawn lines. A
score is the mover's lead among the boxes that are still open, at 100 for each box. A move is the
bit number of a line.
"""

from typing import NamedTuple

from kibitz.games.dots_and_boxes.position import ALL_LINES, BOXES, LINES, DotsAndBoxes
from kibitz.kit.board import Level
from kibitz.kit.search.alphabeta import best_move, deepen
from kibitz.kit.search.bits import lowest, popcount
from kibitz.kit.search.jit import kernel, lean
from kibitz.kit.search.rules import FORCED, MOVE_BITS, OPEN, Words, compiled_rules

BOX = 100
_BOXES = sum(1 << box for box in BOXES)
# The two outer lines of each corner box. Drawing either has the same effect on the game, so the
# search treats them as interchangeable.
_CORNERS = tuple(
    (LINES[f"H{1 + 3 * down},{1 + 2 * across}"], LINES[f"V{1 + 2 * down},{1 + 3 * across}"])
    for down in (0, 1)
    for across in (0, 1)
)


@lean
def _boxes(lines: int) -> tuple[int, int, int]:
    """Returns three bit masks: the boxes with exactly two, exactly three and four sides drawn."""
    top, bottom, left, right = lines, lines >> 4, lines >> 16, lines >> 17
    four = top & bottom & left & right
    two_or_more = top & bottom | left & right | (top | bottom) & (left | right)
    odd = top ^ bottom ^ left ^ right
    return two_or_more & ~odd & ~four & _BOXES, two_or_more & odd & _BOXES, four & _BOXES


@lean
def _around(boxes: int, lines: int) -> int:
    """The undrawn sides of `boxes`."""
    return (boxes | boxes << 4 | boxes << 16 | boxes << 17) & ~lines


@lean
def _safe(lines: int) -> int:
    """The undrawn lines that would not give any box its third side."""
    return ALL_LINES & ~lines & ~_around(_boxes(lines)[0], lines)


@lean
def _worth_trying(lines: int) -> int:
    two, three, _ = _boxes(lines)
    if three == 0:
        return ALL_LINES & ~lines
    captures = _around(three, lines)
    # If taking a box gives no other box its third side, taking it is always best, so only that move
    # is tried.
    free = captures & ~_around(two, lines)
    if free:
        return free & -free
    # In a chain of boxes only two moves are sensible: take the next box, or leave it to the
    # opponent by drawing the far side of the box after it.
    following = (captures | captures >> 4 | captures >> 16 | captures >> 17) & two
    return captures | _around(following, lines)


@lean
def _tidied(lines: int) -> int:
    for one, other in _CORNERS:
        if lines >> other & ~lines >> one & 1:
            lines ^= 1 << one | 1 << other
    return lines


@compiled_rules
class Rules(NamedTuple):
    box: int = BOX

    def outcome(self, mine: int, theirs: int) -> int:
        if mine == ALL_LINES:
            return 0
        return FORCED if _boxes(mine)[1] else OPEN

    def room(self, mine: int, theirs: int) -> int:
        return popcount(ALL_LINES & ~mine)

    def evaluate(self, mine: int, theirs: int) -> int:
        """Estimates the score by drawing safe lines in turn until none is left.

        The player who must then give boxes away is behind, by less if it took many lines to get
        there.
        """
        lines, side = mine, 1
        while _safe(lines):
            safe = _safe(lines)
            lines, side = lines | safe & -safe, -side
        unsure = 1 + popcount(lines ^ mine)
        return -side * (self.box // unsure)

    def expand(self, mine: int, theirs: int, moves: Words, at: int) -> int:
        two, three, _ = _boxes(mine)
        captures, gifts = _around(three, mine), _around(two, mine)
        lines = _worth_trying(mine)
        while lines:
            line = lowest(lines)
            moves[at] = (40 * (captures >> line & 1) - 8 * (gifts >> line & 1)) << MOVE_BITS | line
            lines &= lines - 1
            at += 1
        return at

    def play(self, mine: int, theirs: int, move: int) -> tuple[int, int, int]:
        lines = mine | 1 << move
        return _tidied(lines), 0, self.box * popcount(_boxes(lines)[2] ^ _boxes(mine)[2])


@kernel
def search(mine: int, theirs: int, depth: int, memory: Words) -> tuple[int, int]:
    return deepen(Rules(BOX), mine, theirs, depth, memory)


def encode(position: DotsAndBoxes) -> tuple[int, int]:
    return position.lines, 0


def numbered(position: DotsAndBoxes) -> dict[int, str]:
    return {LINES[move]: move for move in position.moves()}


def think(position: DotsAndBoxes, level: Level, seed: int) -> tuple[str, int]:
    """Chooses a move.

    The score returned with it is the lead that the mover expects at the end of the game, counting
    the boxes already taken.
    """
    move, score = best_move(search, encode(position), numbered(position), level, seed)
    mine, theirs = position.boxes[position.mover], position.boxes[1 - position.mover]
    return move, score + BOX * (mine.bit_count() - theirs.bit_count())
