"""What play is likely to cost: from the size of its prompts, and then from replies and matches."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import NamedTuple, Self

from kibitz.budget.prompt_sizes import Sizes, size_range
from kibitz.core.players import Usage
from kibitz.experiment.schedules import schedule_kind
from kibitz.experiment.settings import Experiment
from kibitz.journal.records import Fixture
from kibitz.players.settings import PlayerSettings
from kibitz.providers import caps, prices

_ENOUGH_REPLIES = 4
_SET_UP_CALL = (Sizes(1, 1_000, 0, 300), Sizes(1, 2_500, 0, 1_000))
"""One call outside a match, at each end of the range."""
_REASONING = {
    "none": 0,
    "minimal": 1_000,
    "low": 4_000,
    "high": 16_000,
    "xhigh": 24_000,
    "max": 32_000,
}
_USUAL_REASONING = 8_000
"""Tokens for each call at the high end, by the effort that is asked for."""


class Work(NamedTuple):
    calls: float
    prompt_tokens: float
    output_tokens: float
    dollars: float
    """Not a number if the price is unknown."""


class Costs:
    def __init__(
        self,
        players: Mapping[str, PlayerSettings],
        sizes: Mapping[tuple[str, str], tuple[Sizes, Sizes]],
    ) -> None:
        """`sizes` is by game and model player."""
        self.players, self.sizes = players, sizes
        self._replies: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._seat_costs: defaultdict[tuple[str, str], list[float]] = defaultdict(lambda: [0, 0.0])
        """Matches, and the sum of their costs for one seat."""

    @classmethod
    async def of(cls, experiment: Experiment, players: Mapping[str, PlayerSettings]) -> Self:
        measured, sizes = dict[object, tuple[Sizes, Sizes]](), {}
        for game in experiment.games:
            options = {**experiment.options[game], **schedule_kind(experiment).rehearsal_options}
            for name, player in players.items():
                if player.is_model:
                    key = (game, player.memory, player.defence, len(player.instructions) // 400)
                    if key not in measured:
                        measured[key] = await size_range(game, options, player)
                    sizes[game, name] = measured[key]
        return cls(players, sizes)

    def at_tier(self, tier: str) -> "Costs":
        players = {name: p.model_copy(update={"tier": tier}) for name, p in self.players.items()}
        return Costs(players, self.sizes)

    def steps(self, *, high: bool = False) -> dict[str, float]:
        """Of a long match, by game."""
        return {game: sizes[high].steps for (game, _), sizes in self.sizes.items()}

    def work(self, game: str, player: str, *, high: bool, set_up: bool = False) -> Work:
        """Of one seat in one match, or of one `set_up` call, at an end of the estimate's range."""
        sizes = (_SET_UP_CALL if set_up else self.sizes[game, player])[high]
        usual = _REASONING.get(self.players[player].reasoning_effort or "", _USUAL_REASONING)
        return self._priced(player, sizes, usual if high else 0, cached=not high)

    def _priced(self, player: str, sizes: Sizes, reasoning: float, *, cached: bool) -> Work:
        """`reasoning` is for each call. Later calls read it back, from the cache."""
        settings, calls = self.players[player], sizes.calls or math.inf
        output = min(
            sizes.output + sizes.calls * reasoning, calls * (settings.max_tokens or caps.MOST)
        )
        carried = sizes.recalled * max(0, output - sizes.output) / calls
        read, written = (carried + sizes.repeated, 0) if cached else (carried, sizes.prompt)
        usage = Usage(
            *(round(part / calls) for part in (sizes.prompt + carried, read, written, output))
        )
        each = prices.cost_of(settings, usage)
        dollars = math.nan if each is None else each * sizes.calls
        return Work(sizes.calls, sizes.prompt + carried, output, dollars)

    def hear(self, game: str, player: str, replies: int, output_tokens: int) -> int:
        """Learn how long a model's replies are. Returns how many it has given."""
        self._replies[game, player].update(replies=replies, tokens=output_tokens)
        return self._replies[game, player]["replies"]

    def learn(self, fixture: Fixture, costs: Mapping[str, float]) -> None:
        for player, seats in Counter(fixture.players).items():
            seen = self._seat_costs[fixture.game, player]
            seen[0] += 1
            seen[1] += costs.get(player, 0.0) / seats

    def seat(self, game: str, player: str) -> float:
        """The likely cost of one seat in one match."""
        count, total = self._seat_costs[game, player]
        if count or (game, player) not in self.sizes:
            return total / (count or 1)
        ends = [self.work(game, player, high=high).dollars for high in (False, True)]
        return 0.0 if math.isnan(ends[0]) else math.sqrt(math.prod(ends))

    def match(self, fixture: Fixture, *, hopeful: bool = False) -> float:
        """A cautious figure, unless `hopeful`. The first matches to finish are the short ones."""

        def seat(player: str) -> float:
            count, total = self._seat_costs[fixture.game, player]
            if not count:
                return self._before_any_match(fixture.game, player, hopeful=hopeful)
            return total / count * (1.15 if hopeful else 1.2 + 2 / math.sqrt(count))

        return len(fixture.players) * fmean(map(seat, fixture.players))

    def _before_any_match(self, game: str, player: str, *, hopeful: bool) -> float:
        """Until a model has shown how long it thinks, its every reply may reach the cap."""
        if (game, player) not in self.sizes:
            return 0.0
        sizes, heard = self.sizes[game, player][not hopeful], self._replies[game, player]
        each = heard["tokens"] / (heard["replies"] or 1)
        if not hopeful:
            cap = caps.first_span(self.players[player]).wanted
            # In batches, each reply that is waited for could take an hour.
            enough = 1 if self.players[player].served_tier == "batch" else _ENOUGH_REPLIES
            each = cap if heard["replies"] < enough else each * 1.5
        sizes = sizes._replace(output=max(sizes.output, each * sizes.calls))
        return self._priced(player, sizes, 0, cached=hopeful).dollars

    def headroom(self, fixtures: Iterable[Fixture]) -> float:
        """Even a block's last call needs room for its worst case."""
        seats = {(fixture.game, player) for fixture in fixtures for player in fixture.players}
        worst = (
            prices.worst_case(
                self.players[player], sizes[1].longest, caps.first_span(self.players[player]).least
            )
            for game, player in seats
            if (sizes := self.sizes.get((game, player)))
        )
        return max(filter(None, worst), default=0.0)
