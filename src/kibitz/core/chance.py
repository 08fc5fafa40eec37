"""Repeatable random numbers.

Each draw is a hash of a seed, a stream's name and a counter, so it is the same on every machine and
Python version.
"""

import json
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from secrets import token_hex
from typing import TypeVar

T = TypeVar("T")


def fresh_seed() -> str:
    """Returns a new random seed.

    It has 128 bits, so that a player cannot find it by trying seeds until one deals the cards that
    it has seen.
    """
    return token_hex(16)


class Chance:
    """One stream of repeatable random draws.

    It keeps only a hash of the seed, so a player that is handed a stream cannot learn the seed.
    """

    def __init__(self, seed: str, stream: str) -> None:
        self._key = blake2b(json.dumps([seed, stream]).encode(), digest_size=32).digest()
        self._counter = 0

    def below(self, limit: int) -> int:
        """Draws a whole number from 0 to `limit - 1`."""
        digest = blake2b(self._key + self._counter.to_bytes(8, "big"), digest_size=32).digest()
        self._counter += 1
        return int.from_bytes(digest, "big") % limit

    def fraction(self) -> float:
        """Draws a number from 0 up to, but not including, 1."""
        return self.below(2**53) / 2**53

    def token(self) -> str:
        """Draws 128 random bits as hexadecimal text, for use as a seed or an id."""
        return f"{self.below(2**128):032x}"

    def pick(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        pile = list(items)
        for top in range(len(pile) - 1, 0, -1):
            other = self.below(top + 1)
            pile[top], pile[other] = pile[other], pile[top]
        return pile
