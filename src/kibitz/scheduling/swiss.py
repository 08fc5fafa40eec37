"""Schedules a Swiss tournament.

Each round prefers to pair players who have not met. Among such pairs, it prefers those closest in
rating.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from kibitz.core import BadInput
from kibitz.core.state import ALL
from kibitz.journal.records import Block, ScheduledBlock
from kibitz.ratings.fit import ELO, Fit
from kibitz.scheduling.base import Schedule

Pair = tuple[str, str]
Cost = tuple[int, ...]
_ERRORS = 3
"""Two players count as equal unless their gap is more than this many standard errors.

A 95% interval uses two standard errors. Using three lets equal players meet even when luck has
pulled their ratings apart.
"""


class Swiss(Schedule):
    learns = True

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.round = 0
        self._last_met: dict[frozenset[str], int] = {}
        if self.game.cooperative or self.seating.width != 2 or len(self.players) < 2:
            raise BadInput(
                f"A Swiss schedule needs two or more players, and a two-sided game. "
                f'For {self.game.name} with these players, use schedule = "balanced".'
            )

    @property
    def target(self) -> int:
        games = len(self.players) // 2 * self.experiment.swiss_games + 2 * self.needs_self_play
        asked = self.experiment.matches.get(self.game.name)
        return games * (math.ceil(asked / games) if asked else self.experiment.swiss_rounds)

    def stages(self, matches: float) -> float:
        return math.ceil(matches / (len(self.players) // 2 * self.experiment.swiss_games))

    def target_with(self, newcomers: int) -> int | None:
        if self.matches < self.target and not self.experiment.precision:
            raise BadInput("Finish the Swiss rounds before adding a player.")
        return super().target_with(newcomers)

    def scheduled(self, block: Block) -> None:
        super().scheduled(block)
        self.round = self._last_met[frozenset(block.lineup)] = block.round

    def _next(self) -> list[ScheduledBlock]:
        if self.open:
            return []
        fit = Fit(self.results.matches, self.results.pinned, copy_bias=self.knows_copies)
        skill = dict.fromkeys(self.players, 0.0)
        skill |= {p: round(float(fit.skill(p, ALL) @ fit.theta), 6) for p in fit.players}
        field = sorted(self.chance("swiss").shuffled(self.players), key=lambda p: -skill[p])
        if len(field) % 2:  # The bye goes to the lowest rated of those who have played most.
            field.remove(max(reversed(field), key=lambda player: self.appearances[player]))
        covariance = np.linalg.inv(fit.precision)

        @cache
        def cost(pair: Pair) -> Cost:
            """Returns a sort key that is lower for a better pairing.

            The key is how recently the two players met, then their gap in rating, then how often
            they met.

            A gap within its margin of error counts as zero. Otherwise two equal players whom luck
            had separated would never meet, and the false gap would remain.
            """
            error = 0.0
            if set(pair) <= set(fit.players):
                contrast = fit.skill(pair[0], ALL) - fit.skill(pair[1], ALL)
                error = _ERRORS * math.sqrt(contrast @ covariance @ contrast)
            gap = max(0.0, abs(skill[pair[0]] - skill[pair[1]]) - error)
            return self._staleness(pair), round(gap * ELO), self.meetings[pair]

        pairs = _pair_off(field, cost)
        lineups = [(pair, False) for _ in range(self.experiment.swiss_games // 2) for pair in pairs]
        lineups += [(pairs[0], True)] * self.needs_self_play
        return self.rotating(lineups, round=self.round + 1)

    def _staleness(self, pair: Pair) -> int:
        """Returns a penalty for a repeat: 0 if the pair has never met, 1 if it has, and the number
        of players if it met in the latest round.

        A pair that met in every round would never be compared with the other players.
        """
        last = self._last_met.get(frozenset(pair))
        return 0 if last is None else 1 if last < self.round else len(self.players)


def _pair_off(field: Sequence[str], cost: Callable[[Pair], Cost]) -> list[Pair]:
    """Pairs off the players in `field`, starting with the highest rated.

    Partners are then swapped for as long as that lowers the total `cost`, which is a penalty for
    poor pairings.
    """

    def total(pairs: Sequence[Pair]) -> Cost:
        return tuple(map(sum, zip(*map(cost, pairs), strict=True)))

    left, pairs = list(field), list[Pair]()
    while left:
        top = left.pop(0)
        pairs.append(min(((top, other) for other in left), key=cost))
        left.remove(pairs[-1][1])
    while True:
        traded = [
            [pair for pair in pairs if pair not in ((a, b), (c, d))] + trade
            for (a, b), (c, d) in combinations(pairs, 2)
            for trade in ([(a, c), (b, d)], [(a, d), (b, c)])
        ]
        if (best := min([pairs, *traded], key=total)) is pairs:
            return pairs
        pairs = best
