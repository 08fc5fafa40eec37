"""Defines the statistical model behind the ratings.

The model treats a result as a random choice of a winner among rivals, in which a more skilled rival
is more likely to be chosen.

A finishing order is a sequence of such choices (the Plackett-Luce model). A team game is one choice
among its teams. A team's strength is the mean skill of its seats, plus an advantage for playing
that side.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.core.state import ALL

ELO = 400 / math.log(10)
"""Rating points for each unit of log-odds."""
Floats = NDArray[np.float64]
Rival = tuple[tuple[Hashable, float], ...]
"""The strength of one player or team in a match, as pairs of a parameter's key and its weight."""


class Seat(NamedTuple):
    player: str
    side: str
    team: str
    score: float


class Finish(NamedTuple):
    """Holds the facts about one match that the ratings use. Equal results are fitted together."""

    seats: tuple[Seat, ...]
    footing: str = ""
    swayed_by: tuple[str, ...] = ()
    """The players that could have changed this result by recognising the other seats that they
    fill, for example from their writing style.
    """

    @property
    def teams(self) -> tuple[str, ...]:
        return tuple(sorted({seat.team for seat in self.seats}))

    @property
    def kind(self) -> tuple[str, tuple[str, ...]]:
        """The kind of deal: its label for unusual odds (`footing`), and its teams.

        The fit estimates each team's advantage separately for each kind of deal.
        """
        return self.footing, self.teams


class Choice(NamedTuple):
    rivals: list[Rival]
    wins: list[float]


def choices(result: Finish, nobody_can_win: bool) -> Iterator[Choice]:
    """Breaks a result into choices, each of which picks one winner among some players or teams.

    `nobody_can_win` says that the match could end with no winner. That outcome is then added as one
    more rival to the teams.
    """
    if result.teams == (ALL,):
        yield from _placements(result.seats)
        return
    rivals: list[Rival] = []
    scores = []
    contested = len(result.teams) > 1 and not nobody_can_win
    for team in result.teams:
        members = [seat for seat in result.seats if seat.team == team]
        skill = tuple(((seat.player, seat.side), 1 / len(members)) for seat in members)
        advantage = (("advantage", result.kind, team), 1.0)
        rivals.append((*skill, advantage))
        scores.append(sum(seat.score for seat in members) / len(members))
    if not contested:
        rivals.append(())
        scores.append(max(0.0, 1 - sum(scores)))
    yield Choice(rivals, [score / sum(scores) for score in scores])


def _placements(seats: Sequence[Seat]) -> Iterator[Choice]:
    ranked = sorted(seats, key=lambda seat: -seat.score)
    below = [seat.player for seat in ranked]
    for _, group in groupby(ranked, lambda seat: seat.score):
        tied = [seat.player for seat in group]
        below = below[len(tied) :]
        # A tie counts as an equal mix of finishing orders: every rotation of the tied players,
        # forwards and backwards.
        orders = [tied[at:] + tied[:at] for at in range(len(tied))]
        orders += [order[::-1] for order in orders if len(tied) > 2]
        for order in orders:
            for place in range(len(order) - (not below)):
                left = order[place:] + below
                rivals: list[Rival] = [(((player, ALL), 1.0),) for player in left]
                yield Choice(rivals, [1 / len(orders)] + [0.0] * (len(left) - 1))


@dataclass(frozen=True)
class Design:
    """Holds match results as arrays, for computing their likelihood.

    Each result is broken into choices of one winner among rivals (players or teams). The arrays
    have one row for each rival in each choice.
    """

    features: Floats
    offsets: Floats
    wins: Floats
    starts: NDArray[np.intp]
    """The first row of each choice."""
    choice: NDArray[np.intp]
    result: NDArray[np.intp]

    @classmethod
    def of(
        cls,
        results: Sequence[Sequence[Choice]],
        index: Mapping[Hashable, int],
        fixed: Mapping[Hashable, float],
    ) -> "Design":
        rows = [
            (number, which, rival, win)
            for number, made in enumerate(results)
            for which, choice in enumerate(made)
            for rival, win in zip(*choice, strict=True)
        ]
        cells: defaultdict[tuple[int, int], float] = defaultdict(float)
        offsets = np.zeros(len(rows))
        for row, (_, _, rival, _) in enumerate(rows):
            for key, weight in rival:
                if key in fixed:
                    offsets[row] += weight * fixed[key]
                elif key in index:
                    cells[row, index[key]] += weight
        features = np.zeros((len(rows), len(index)))
        if cells:
            features[tuple(zip(*cells, strict=True))] = list(cells.values())
        first = np.array([at == 0 or row[:2] != rows[at - 1][:2] for at, row in enumerate(rows)])
        return cls(
            features,
            offsets,
            np.array([row[3] for row in rows]),
            np.flatnonzero(first),
            np.cumsum(first, dtype=np.intp) - 1,
            np.array([row[0] for row in rows], dtype=np.intp),
        )

    def then(self, more: "Design", results: int) -> "Design":
        """Returns a design with the rows of `more` appended. `results` counts the results in
        `self`.
        """
        return Design(
            np.vstack([self.features, more.features]),
            np.append(self.offsets, more.offsets),
            np.append(self.wins, more.wins),
            np.append(self.starts, more.starts + len(self.wins)),
            np.append(self.choice, more.choice + len(self.starts)),
            np.append(self.result, more.result + results),
        )

    @cached_property
    def _cells(self) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
        """The rows, columns and values of the non-zero features.

        With many players, most features are zero.
        """
        rows, columns = np.nonzero(self.features)
        return rows, columns, self.features[rows, columns]

    @cached_property
    def _pairs(self) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp], Floats] | None:
        """Lists each pair of non-zero features within a choice, to compute `information` sparsely.

        The arrays hold the first feature's row, the second's row, the pair's index in the flattened
        matrix, and the product of the two features. The result is None when there are few players,
        because dense matrices are then faster.
        """
        rows, columns, values = self._cells
        choice = self.choice[rows]
        sizes = np.bincount(choice)[choice]
        if sizes.sum() >= self.features.size:
            return None
        one = np.repeat(np.arange(len(rows)), sizes)
        place_in_choice = np.arange(len(one)) - (np.cumsum(sizes) - sizes)[one]
        other = np.searchsorted(choice, choice)[one] + place_in_choice
        places = columns[one] * self.features.shape[1] + columns[other]
        return rows[one], rows[other], places, values[one] * values[other]

    def _log_chances(self, theta: Floats) -> Floats:
        """Returns each rival's log chance of winning, for one `theta` or for a stack of them."""
        if theta.ndim == 1:
            rows, columns, values = self._cells
            strength = np.bincount(rows, values * theta[columns], len(self.wins)) + self.offsets
        else:
            strength = theta @ self.features.T + self.offsets
        strength -= np.maximum.reduceat(strength, self.starts, axis=-1)[..., self.choice]
        totals = np.add.reduceat(np.exp(strength), self.starts, axis=-1)
        return np.asarray(strength - np.log(totals)[..., self.choice])

    def value(self, theta: Floats, counts: Floats) -> float:
        """The log-likelihood, with each result counted `counts` times."""
        return float(counts[self.result] * self.wins @ self._log_chances(theta))

    def gradient(self, theta: Floats, counts: Floats) -> Floats:
        rows, columns, values = self._cells
        wins = counts[self.result] * self.wins
        weights = np.add.reduceat(wins, self.starts)[self.choice]
        surprise = wins - weights * np.exp(self._log_chances(theta))
        return np.asarray(np.bincount(columns, values * surprise[rows], len(theta)), float)

    def information(self, theta: Floats, counts: Floats) -> Floats:
        """Returns the Fisher information matrix, or one for each vector if `theta` is a stack."""
        chances = np.exp(self._log_chances(theta))
        weights = np.add.reduceat(counts[self.result] * self.wins, self.starts)
        if theta.ndim == 1 and self._pairs:
            first, second, places, products = self._pairs
            shared = chances[first] * ((first == second) - chances[second])
            amounts = products * shared * weights[self.choice][first]
            sums = np.bincount(places, amounts, len(theta) ** 2)
            return np.asarray(sums, float).reshape(len(theta), -1)
        weighted = self.features * chances[..., None]
        means = np.add.reduceat(weighted, self.starts, axis=-2)
        spread = (weighted.mT * weights[self.choice]) @ self.features
        return np.asarray(spread - (means.mT * weights) @ means)

    def gradients(self, theta: Floats, results: int) -> Floats:
        """Returns the gradient of the log-likelihood of each result separately."""
        weights = np.add.reduceat(self.wins, self.starts)[self.choice]
        surprise = self.wins - weights * np.exp(self._log_chances(theta))
        each = np.zeros((results, len(theta)))
        np.add.at(each, self.result, self.features * surprise[:, None])
        return each
