"""Chance as a hash of (seed, stream, counter): the same on every machine and Python version."""

import json
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from secrets import token_hex
from typing import TypeVar

T = TypeVar("T")


def fresh_seed() -> str:
    """Too long to be found by trying seeds against the cards that a seat has seen."""
    return token_hex(16)


class Chance:
    """One stream of draws. It keeps only a digest, so a player that holds it learns no seed."""

    def __init__(self, seed: str, stream: str) -> None:
        self._key = blake2b(json.dumps([seed, stream]).encode(), digest_size=32).digest()
        self._counter = 0

    def below(self, limit: int) -> int:
        """A whole number from 0 to `limit - 1`."""
        digest = blake2b(self._key + self._counter.to_bytes(8, "big"), digest_size=32).digest()
        self._counter += 1
        return int.from_bytes(digest, "big") % limit

    def fraction(self) -> float:
        """A number from 0 up to, but not including, 1."""
        return self.below(2**53) / 2**53

    def token(self) -> str:
        """128 bits as text, to seed something else."""
        return f"{self.below(2**128):032x}"

    def pick(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        pile = list(items)
        for top in range(len(pile) - 1, 0, -1):
            other = self.below(top + 1)
            pile[top], pile[other] = pile[other], pile[top]
        return pile
