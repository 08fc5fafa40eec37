"""What blocks are likely to cost, learnt as matches finish."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from statistics import fmean

from kibitz.journal.records import Fixture
from kibitz.players.settings import PlayerSettings
from kibitz.providers import prices
from kibitz.providers.caps import first_span
from kibitz.runner.rehearsal import Load

_ENOUGH_REPLIES = 4


class Forecast:
    def __init__(
        self,
        players: Mapping[str, PlayerSettings],
        loads: Mapping[tuple[str, str], tuple[Load, Load]],
    ) -> None:
        self._players, self._loads = players, loads
        self._replies: defaultdict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0])
        """Replies, and their output tokens."""
        self._guess = {
            key: [load.cost(players[key[1]], cached=not at) or 0.0 for at, load in enumerate(ends)]
            for key, ends in loads.items()
        }
        self._worst_call = {
            key: prices.worst_case(players[key[1]], dear.longest, first_span(players[key[1]]).least)
            or 0.0
            for key, (_, dear) in loads.items()
        }
        self._seen: defaultdict[tuple[str, str], list[float]] = defaultdict(lambda: [0, 0.0])
        """Matches, and the sum of their costs for one seat."""

    def hear(self, game: str, player: str, replies: int, output_tokens: int) -> int:
        """Learn how long a model's replies are. Returns how many it has given."""
        heard = self._replies[game, player]
        heard[0] += replies
        heard[1] += output_tokens
        return heard[0]

    def _before_any_match(self, game: str, player: str, *, hopeful: bool) -> float:
        """Until a model has shown how long it thinks, its every reply may reach the cap."""
        if (game, player) not in self._loads:
            return 0.0
        load, settings = self._loads[game, player][not hopeful], self._players[player]
        replies, tokens = self._replies[game, player]
        each = tokens / (replies or 1)
        if not hopeful:
            each = first_span(settings).wanted if replies < _ENOUGH_REPLIES else each * 1.5
        guess = replace(load, output=max(load.output, each * load.calls))
        return guess.cost(settings, cached=hopeful) or 0.0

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
            if not count:
                return self._before_any_match(fixture.game, player, hopeful=hopeful)
            return total / count * (1.15 if hopeful else 1.2 + 2 / math.sqrt(count))

        return len(fixture.players) * fmean(map(seat, fixture.players))

    def headroom(self, fixtures: Iterable[Fixture]) -> float:
        """Even a block's last call needs room for its worst case."""
        return max(self._worst_call.get((f.game, p), 0.0) for f in fixtures for p in f.players)
