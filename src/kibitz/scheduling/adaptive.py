"""A schedule that picks the matches expected to narrow the ratings most for each dollar."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kibitz.core import BadInput
from kibitz.journal.records import ScheduledBlock
from kibitz.ratings.fit import Fit
from kibitz.ratings.likelihood import Floats
from kibitz.ratings.threads import one_thread
from kibitz.scheduling.base import Schedule

_Candidate = tuple[tuple[str, ...], bool]
"""A block (a set of matches on one deal) that could be played next. It holds the players, and
whether each plays only against itself.
"""
_MOST_CANDIDATES = 120
_PRIOR_SD = 200.0
"""The standard deviation, in rating points, of the prior that is used to choose blocks.

It is smaller than the report's, so that a few lopsided early results do not rule out a pairing.
"""
_LEAST_COST = 0.01
"""This fraction of the dearest candidate's price in dollars is added to every candidate's price.

Without it, bots would take every match, because they are free.
"""


class Adaptive(Schedule):
    learns = True

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        if self.game.cooperative or len(self.players) < 2:
            raise BadInput(
                f"An adaptive schedule needs ratings to improve, and {self.game.name} with these "
                'players gives none. Use schedule = "balanced".'
            )
        self._fitted = -1
        self._fit: Fit
        self._weights: Floats
        """A matrix W such that trace(W @ covariance) is the sum of the ratings' variances."""

    @one_thread
    def _next(self) -> list[ScheduledBlock]:
        self._refit()
        known = np.pad(self._fit.precision, (0, 1))
        in_flight = Counter((block.lineup, block.apart) for block in self.open.values())
        for group, places, lessons in self._lessons(list(in_flight)):
            times = np.array([in_flight[each] for each in group])[:, None, None]
            np.add.at(known, (places[:, :, None], places[:, None, :]), times * lessons)
        covariance = np.pad(np.linalg.inv(known[:-1, :-1]), (0, 1))
        effect = covariance @ self._weights @ covariance
        gains: dict[_Candidate, float] = {}
        candidates = self._candidates(self.players)
        for group, places, lessons in self._lessons(candidates):
            # A candidate's matches affect few parameters, so Woodbury's identity gives the new
            # covariance without inverting the whole matrix.
            own = (places[:, :, None], places[:, None, :])
            shrunk = np.linalg.solve(np.eye(places.shape[1]) + lessons @ covariance[own], lessons)
            gains |= zip(group, np.sum(shrunk * effect[own], axis=(1, 2)), strict=True)
        seat_cost = {player: self.seat_cost(self.game.name, player) for player in self.players}
        costs = np.array([sum(seat_cost[player] for player in lineup) for lineup, _ in candidates])
        costs = costs + _LEAST_COST * costs.max() if costs.any() else costs + 1
        worth = np.array([gains[each] for each in candidates]) * costs.max() / costs
        # Rounding makes near ties exact, and the candidates' shuffled order breaks them.
        lineup, apart = candidates[int(np.argmax(worth.round(12)))]
        return self.rotating([(self.chance("order").shuffled(lineup), apart)])

    def _candidates(self, players: Sequence[str]) -> list[_Candidate]:
        width, chance = self.seating.width, self.chance("candidates")
        if math.comb(len(players), width) <= _MOST_CANDIDATES:
            lineups = chance.shuffled(combinations(players, width))
        else:
            lineups = []
            while len(lineups) < _MOST_CANDIDATES:
                order = chance.shuffled(players)
                starts = range(0, len(order) - width + 1, width)
                lineups += [tuple(order[at : at + width]) for at in starts]
        modes = (False, True) if self.needs_self_play else (False,)
        return [(lineup, apart) for lineup in lineups for apart in modes]

    def _refit(self) -> None:
        """Fits the ratings again, if the results have grown by 5% since the last fit."""
        count = len(self.results.matches)
        if count <= self._fitted * 1.05:
            return
        everyone = [result for p in self.players for result in self.seating.sketch([p], apart=True)]
        pinned = self.ladder_ratings()
        fit = Fit(
            self.results.matches,
            pinned,
            expected=everyone,
            prior_sd=_PRIOR_SD,
            copy_bias=self.knows_copies,
        )
        ratings = np.array(
            [
                fit.skill(player, side) if fit.pinned else fit.centred(player, side, self.players)
                for side in fit.sides
                for player in self.players
            ]
        )
        self._fit, self._fitted, self._weights = fit, count, np.pad(ratings.T @ ratings, (0, 1))

    def _lessons(
        self, candidates: Sequence[_Candidate]
    ) -> Iterator[tuple[list[_Candidate], NDArray[np.intp], Floats]]:
        """Yields the Fisher information that each candidate set of matches would add to the fit.

        Candidates are yielded in groups that have the same number of players and the same self-play
        flag. With each group come, for each candidate, the indices of the parameters that it
        affects, and its information matrix for those parameters.
        """
        for width, apart in sorted({(len(lineup), apart) for lineup, apart in candidates}):
            group = [each for each in candidates if (len(each[0]), each[1]) == (width, apart)]
            sketch = self.seating.sketch(list(map(str, range(width))), apart=apart)
            yield group, *self._fit.lessons(sketch, [lineup for lineup, _ in group])
