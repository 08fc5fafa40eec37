"""What alpha-beta asks of a game whose positions fit in two 64-bit words.

A game answers with a `NamedTuple` class whose methods have these names and signatures, and are
written in Numba's subset of Python. The search is compiled once for each such class. Passing the
functions themselves would be simpler, but Numba cannot cache that.

`mine` and `theirs` always describe a position from its mover's side, as do scores.
"""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

import numpy as np
from numba.extending import overload
from numpy.typing import NDArray

from kibitz.kit.search.jit import LEAN, lean

T = TypeVar("T")
Words = NDArray[np.int64]

OPEN = 1 << 20
"""From `settle`: nothing is decided."""
FORCED = OPEN + 1
"""From `settle`: the next move is forced or urgent, so it costs no depth."""
MOVE_BITS = 9
WEIGHT_BITS = 6


class Rules(Protocol):
    def settle(self, mine: int, theirs: int) -> int:
        """The exact score if the game is over or plainly decided, else `OPEN` or `FORCED`."""

    def room(self, mine: int, theirs: int) -> int:
        """A depth that is sure to reach the end of the game."""

    def evaluate(self, mine: int, theirs: int) -> int:
        """An estimate for an `OPEN` position, well inside `PROVED`."""

    def expand(self, mine: int, theirs: int, moves: Words, at: int) -> int:
        """Write the moves worth trying from `moves[at]` on, and return where they end.

        Each is `promise << MOVE_BITS | move`, and the most promising is tried first.
        """

    def play(self, mine: int, theirs: int, move: int) -> tuple[int, int, int]:
        """The next position, and the points that any legal move earns. Points earn another move."""


def compiled_rules(kind: type[T]) -> type[T]:
    """Marks a game's class, by giving it a name that no other has.

    Numba names machine code after its argument types. Two classes called alike would therefore
    share one search once both came from the cache, and the second game would play by the first's
    rules.
    """
    kind.__name__ = f"{kind.__module__}.{kind.__qualname__}"
    return kind


def _compiled(method: Callable[..., Any]) -> Callable[..., Any]:
    """A function that compiled code can call in place of `method`, with the rules first."""

    def call(rules: Rules, *args: Any) -> Any:
        raise NotImplementedError("Only compiled code can call this.")

    @overload(call, strict=False, jit_options=LEAN)
    def _(rules: Any, *args: Any) -> Any:
        if "." not in rules.instance_class.__name__:
            raise TypeError("Decorate the class of a game's rules with @compiled_rules.")
        return getattr(rules.instance_class, method.__name__)

    return call


settle = _compiled(Rules.settle)
room = _compiled(Rules.room)
evaluate = _compiled(Rules.evaluate)
expand = _compiled(Rules.expand)
play = _compiled(Rules.play)


@lean
def weigh(features: tuple[int, ...], weights: tuple[int, ...]) -> int:
    """A linear evaluation. Whole numbers give the same result on every machine."""
    total = 0
    for index in range(len(weights)):
        total += features[index] * weights[index]
    return total >> WEIGHT_BITS
