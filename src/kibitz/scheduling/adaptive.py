"""Plays the block that is expected to shrink the ratings' variance most for each dollar."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from kibitz.core import BadInput
from kibitz.journal.records import Plan
from kibitz.ratings.fit import Fit
from kibitz.ratings.likelihood import Floats
from kibitz.scheduling.base import Schedule

_Candidate = tuple[tuple[str, ...], bool]
_MOST_CANDIDATES = 120
_PLANNING_SD = 200.0
"""Tighter than the ratings' prior, so that a few early results do not rule a pairing out."""
_LEAST_COST = 0.01
"""As a share of the dearest block. Without it, free bots would take every match."""


class Adaptive(Schedule):
    learns = True

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        if self.game.cooperative or len(self.players) < 2:
            raise BadInput(
                f"An adaptive schedule sharpens ratings, and {self.game.name} with these players "
                'has none. Use schedule = "balanced".'
            )
        self._fitted = -1
        self._fit: Fit
        self._lessons: dict[_Candidate, Floats] = {}

    def _next(self) -> list[Plan]:
        candidates = self._candidates(self.players)
        fit = self._refit()
        in_flight = [(block.lineup, block.apart) for block in self.open.values()]
        known = fit.precision + sum(map(self._lesson, in_flight))
        ratings = np.array(
            [
                fit.skill(player, side) if fit.pinned else fit.centred(player, side, self.players)
                for side in fit.sides
                for player in self.players
            ]
        )
        after = known + np.array([np.zeros_like(known), *map(self._lesson, candidates)])
        variance = np.einsum("ij,njk,ik->n", ratings, np.linalg.inv(after), ratings)
        costs = np.array(
            [sum(self.seat_cost(self.game.name, p) for p in lineup) for lineup, _ in candidates]
        )
        costs = costs + _LEAST_COST * costs.max() if costs.any() else costs + 1
        worth = (variance[0] - variance[1:]) * costs.max() / costs
        lineup, apart = candidates[int(np.argmax(worth.round(12)))]  # Ties go by the shuffle.
        return self.rotating([(self.chance("order").shuffled(lineup), apart)])

    def _candidates(self, players: Sequence[str]) -> list[_Candidate]:
        width, chance = self.seating.width, self.chance("candidates")
        if math.comb(len(players), width) <= _MOST_CANDIDATES:
            lineups = chance.shuffled(combinations(players, width))
        else:
            lineups = [tuple(chance.shuffled(players)[:width]) for _ in range(_MOST_CANDIDATES)]
        modes = (False, True) if self.needs_self_play else (False,)
        return [(lineup, apart) for lineup in lineups for apart in modes]

    def _refit(self) -> Fit:
        count = len(self.results.matches)
        if count > self._fitted * 1.05:
            everyone = [
                result for p in self.players for result in self.seating.sketch([p], apart=True)
            ]
            pinned = self.ladder_ratings()
            self._fit = Fit(self.results.matches, pinned, expected=everyone, prior_sd=_PLANNING_SD)
            self._fitted, self._lessons = count, {}
        return self._fit

    def _lesson(self, candidate: _Candidate) -> Floats:
        """The information that a block is expected to bring."""
        if candidate not in self._lessons:
            sketch = self.seating.sketch(candidate[0], apart=candidate[1])
            slopes = self._fit.design(sketch).slopes(self._fit.theta, np.ones(len(sketch)))
            self._lessons[candidate] = slopes[1]
        return self._lessons[candidate]
