"""What blocks are likely to cost, learnt as matches finish."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean

from kibitz.journal.records import Fixture
from kibitz.players.settings import PlayerSettings
from kibitz.providers import prices
from kibitz.runner.estimate import Load


class Forecast:
    def __init__(
        self,
        players: Mapping[str, PlayerSettings],
        loads: Mapping[tuple[str, str], tuple[Load, Load]],
    ) -> None:
        self._guess = {
            key: [load.cost(players[key[1]], cached=not at) or 0.0 for at, load in enumerate(ends)]
            for key, ends in loads.items()
        }
        self._worst_call = {
            key: prices.worst_case(players[key[1]], dear.longest) or 0.0
            for key, (_, dear) in loads.items()
        }
        self._seen: defaultdict[tuple[str, str], list[float]] = defaultdict(lambda: [0, 0.0])
        """Matches, and the sum of their costs for one seat."""

    def learn(self, fixture: Fixture, costs: Mapping[str, float]) -> None:
        for player, seats in Counter(fixture.players).items():
            seen = self._seen[fixture.game, player]
            seen[0] += 1
            seen[1] += costs.get(player, 0.0) / seats

    def seat(self, game: str, player: str) -> float:
        """The likely cost of one seat in one match."""
        count, total = self._seen[game, player]
        return (
            total / count if count else math.sqrt(math.prod(self._guess.get((game, player), [0])))
        )

    def match(self, fixture: Fixture, *, hopeful: bool = False) -> float:
        """A cautious figure, unless `hopeful`. The first matches to finish are the short ones."""

        def seat(player: str) -> float:
            count, total = self._seen[fixture.game, player]
            low, high = self._guess.get((fixture.game, player), (0.0, 0.0))
            if not count:
                return low if hopeful else high
            return total / count * (1.15 if hopeful else 1.2 + 2 / math.sqrt(count))

        return len(fixture.players) * fmean(map(seat, fixture.players))

    def headroom(self, fixtures: Iterable[Fixture]) -> float:
        """Even a block's last call needs room for its worst case."""
        return max(self._worst_call.get((f.game, p), 0.0) for f in fixtures for p in f.players)
