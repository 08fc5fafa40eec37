"""The interface that a game implements to use the alpha-beta search. Its positions must fit in two
64-bit words.

The game defines a `NamedTuple` class with the methods of `Rules`, written in Numba's subset of
Python. The search is compiled once for each such class. Passing the functions themselves would be
simpler, but Numba cannot cache that.

`mine` is the 64-bit word for the player to move, and `theirs` is the word for the opponent. Scores
are from the point of view of the player to move.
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
"""`Rules.outcome` returns this when the position is not yet decided."""
FORCED = OPEN + 1
"""`Rules.outcome` returns this when the next move is forced or urgent.

The search then does not count that move against its depth.
"""
MOVE_BITS = 9
WEIGHT_BITS = 6


class Rules(Protocol):
    def outcome(self, mine: int, theirs: int) -> int:
        """The exact score if the game is over or plainly decided, else `OPEN` or `FORCED`."""

    def room(self, mine: int, theirs: int) -> int:
        """Returns a number of plies (moves by either side) within which the game is sure to end."""

    def evaluate(self, mine: int, theirs: int) -> int:
        """Estimates the score of an undecided position.

        The estimate must be much nearer to zero than `PROVED`, so that it is never taken for a
        proved win or loss.
        """

    def expand(self, mine: int, theirs: int, moves: Words, at: int) -> int:
        """Writes the moves worth trying into `moves` from index `at`, and returns the next free
        index.

        Each entry is `promise << MOVE_BITS | move`. Moves with a higher `promise` are tried first.
        """

    def play(self, mine: int, theirs: int, move: int) -> tuple[int, int, int]:
        """Makes `move`, and returns the new `mine` and `theirs` and the points that the move
        scored. A player who scores points moves again.
        """


def compiled_rules(kind: type[T]) -> type[T]:
    """A decorator for a game's `Rules` class, which adds the module to its name to make it unique.

    Numba names machine code after the types of its arguments. Two classes with the same name would
    therefore share one search once both were loaded from the cache, and the second game would be
    played by the first game's rules.
    """
    kind.__name__ = f"{kind.__module__}.{kind.__qualname__}"
    return kind


def _compiled(method: Callable[..., Any]) -> Callable[..., Any]:
    """Turns a method of `Rules` into a function that compiled code can call.

    The function takes a game's rules as its first argument, and runs that game's version of the
    method.
    """

    def call(rules: Rules, *args: Any) -> Any:
        raise NotImplementedError("Only compiled code can call this.")

    @overload(call, strict=False, jit_options=LEAN)
    def _(rules: Any, *args: Any) -> Any:
        if "." not in rules.instance_class.__name__:
            raise TypeError("Decorate the class of a game's rules with @compiled_rules.")
        return getattr(rules.instance_class, method.__name__)

    return call


outcome = _compiled(Rules.outcome)
room = _compiled(Rules.room)
evaluate = _compiled(Rules.evaluate)
expand = _compiled(Rules.expand)
play = _compiled(Rules.play)


@lean
def weigh(features: tuple[int, ...], weights: tuple[int, ...]) -> int:
    """The weighted sum of `features`, divided by 2 ** WEIGHT_BITS.

    It uses only whole numbers, so that every machine gets the same result.
    """
    total = 0
    for index in range(len(weights)):
        total += features[index] * weights[index]
    return total >> WEIGHT_BITS
