"""Shortens players' names for tables and figures, where there is little room."""

import re
from collections import Counter
from collections.abc import Iterable

from kibitz.providers.table import PROVIDERS

_SHORT_ENOUGH = 24
_ADDRESS = re.compile(r"(?!bot/|engine/|judge:)(?:[\w.:@+-]+/)+(?=[\w.:@+-]+(?:#\d+| \(.*\))?$)")


def _tail(player: str) -> str:
    """Drops the provider and publisher from a name.

    A short name that does not start with a known provider was chosen by the user, and is unchanged.
    """
    own = len(player) <= _SHORT_ENOUGH and player.partition("/")[0] not in PROVIDERS
    return player[found.end() :] if not own and (found := _ADDRESS.match(player)) else player


class ShortNames:
    """Drops a model's provider and publisher, unless two players would then look the same."""

    def __init__(self, players: Iterable[str]) -> None:
        tails = {player: _tail(player) for player in players}
        counts = Counter(tails.values())
        self.of = {p: tail if counts[tail] == 1 else p for p, tail in tails.items()}
        longest_first = sorted(self.of, key=len, reverse=True)
        self._names = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def __call__(self, text: str) -> str:
        """Returns `text` with every player's name in it shortened."""
        return self._names.sub(lambda found: self.of[found[0]], text)
