"""Fits all the matches of one game at once, and finds intervals that respect blocks."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from copy import copy
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.core.state import ALL
from kibitz.ratings.likelihood import Design, Finish, Floats, choices
from kibitz.ratings.threads import one_thread

ELO = 400 / math.log(10)
CENTRE = 1500.0
PRIOR_SD = 500.0
SIDE_PRIOR_SD = 300.0
"""Luck and teammates keep a team game's ratings closer, and each side has half the matches."""
Z = 1.959964
_PRIOR_BLOCKS = 6
"""With few blocks, their effect is pulled towards none, as if this many had shown none."""
_LEAST_EFFECT = 0.25
_PRIOR_MATCHES = 12
"""With few matches, the weight of luck is pulled towards none in the same way."""


class Interval(NamedTuple):
    value: float
    low: float
    high: float


class _Maximum(NamedTuple):
    """What all the bounds of one fit start from."""

    theta: Floats
    value: float
    covariance: Floats


class Fit:
    @one_thread
    def __init__(
        self,
        matches: Sequence[tuple[Hashable, Finish]],
        pinned: Mapping[str, float] | None = None,
        *,
        expected: Iterable[Finish] = (),
        prior_sd: float | None = None,
        luck: Mapping[int, Iterable[tuple[str, float]]] | None = None,
    ) -> None:
        """`matches` are (block, result). `expected` results add parameters but no evidence."""
        tally = Counter(result for _, result in matches)
        self._matches = matches
        self._results = sorted(tally)  # So that the order of play changes no rounding.
        self._counts = np.array([tally[result] for result in self._results], dtype=float)
        known = [*self._results, *expected]
        self.players = sorted({seat.player for result in known for seat in result.seats})
        self.sides = sorted({seat.side for result in known for seat in result.seats})
        self.pinned = {name: elo for name, elo in (pinned or {}).items() if name in self.players}
        self.origin = fmean(self.pinned.values()) if self.pinned else CENTRE
        self._fixed: dict[Hashable, float] = {
            (name, ALL): (elo - self.origin) / ELO for name, elo in self.pinned.items()
        }
        self._unwon = {r.kind for r in self._results if not any(seat.score for seat in r.seats)}
        keys: list[Hashable] = [
            (player, side)
            for player in self.players
            if player not in self.pinned
            for side in self.sides
        ]
        kinds = sorted({result.kind for result in known if result.teams != (ALL,)})
        keys += [("advantage", kind, team) for kind in kinds for team in kind[1]]
        self._index = {key: at for at, key in enumerate(keys)}
        skill_sd = prior_sd or (PRIOR_SD if self.sides == [ALL] else SIDE_PRIOR_SD)
        skills = (len(self.players) - len(self.pinned)) * len(self.sides)
        spreads = [skill_sd] * skills + [PRIOR_SD] * (len(keys) - skills)
        self._prior = np.diag([(ELO / spread) ** 2 for spread in spreads])
        self._design = self.design(self._results)
        self._means: dict[tuple[str, ...], Floats] = {}
        self._luck, self._all_luck = np.zeros((0, len(keys))), np.zeros(len(keys))
        self.theta, self.precision = self._peak(np.zeros(len(keys)), self._counts)
        if luck:
            self._allow_for(luck)

    def _allow_for(self, luck: Mapping[int, Iterable[tuple[str, float]]]) -> None:
        """Take from each match's evidence the part that luck explains, as a control variate.

        How much that is comes from the matches: between unequal players luck decides little.
        """
        lucky = np.zeros((len(self._matches), len(self._index)))
        for match, seats in luck.items():
            for player, amount in seats:
                if (place := self._index.get((player, ALL))) is not None:
                    lucky[match, place] += amount
        if spread := float(np.sum(lucky**2)):
            slope = max(0.0, float(np.sum(self._evidence() * lucky)) / spread)
            self._luck = lucky * slope * len(luck) / (len(luck) + _PRIOR_MATCHES)
            self._all_luck = self._luck.sum(axis=0)
            self.theta, self.precision = self._peak(self.theta, self._counts)

    def _evidence(self, projection: Floats | None = None) -> Floats:
        """The gradient of each match's likelihood, times `projection`."""
        row = {result: at for at, result in enumerate(self._results)}
        each = self._design.gradients(self.theta, len(row))
        each = each if projection is None else each @ projection
        return each[[row[result] for _, result in self._matches]]

    def _correction(self, counts: Floats) -> Floats:
        """Evidence and luck are discounted alike."""
        return self._all_luck * (counts[0] / self._counts[0] if len(self._luck) else 0)

    def design(self, results: Iterable[Finish]) -> Design:
        made = [list(choices(result, result.kind in self._unwon)) for result in results]
        return Design.of(made, self._index, self._fixed)

    def lessons(
        self, results: Sequence[Finish], lineups: Sequence[Sequence[str]]
    ) -> tuple[NDArray[np.intp], Floats]:
        """What `results` would teach with each line-up in the places of players "0", "1", ...

        Gives the parameters that each touches and its information on them. A pinned player's is
        the one after the last.
        """
        made = [list(choices(result, result.kind in self._unwon)) for result in results]
        rivals = (rival for each in made for choice in each for rival in choice.rivals)
        keys: list[Any] = list(dict.fromkeys(key for rival in rivals for key, _ in rival))
        design = Design.of(made, {key: at for at, key in enumerate(keys)}, {})
        named = [
            [key if key[0] == "advantage" else (lineup[int(key[0])], key[1]) for key in keys]
            for lineup in lineups
        ]
        places = np.array(
            [[self._index.get(key, len(self._index)) for key in each] for each in named]
        )
        fixed = np.array([[self._fixed.get(key, 0) for key in each] for each in named])
        theta = np.append(self.theta, 0)[places] + fixed
        return places, design.information(theta, np.ones(len(results)))

    def skill(self, player: str, side: str) -> Floats:
        """The weights that pick a skill out of the parameters. Side `all` is the sides' mean."""
        weights = np.zeros(len(self._index))
        sides = self.sides if side == ALL else [side]
        if player not in self.pinned:
            weights[[self._index[player, each] for each in sides]] = 1 / len(sides)
        return weights

    def centred(self, player: str, side: str, field: Iterable[str]) -> Floats:
        if (key := (side, *field)) not in self._means:
            self._means[key] = np.mean([self.skill(other, side) for other in key[1:]], axis=0)
        return self.skill(player, side) - self._means[key]

    @one_thread
    def estimates(self, contrasts: Sequence[Floats], effect: float) -> list[Interval]:
        """In Elo points, with profile-likelihood intervals: these stay right for a clean sweep."""
        counts = self._counts / effect
        maximum, found = self._maximum(counts), []
        for contrast in contrasts:
            value = float(contrast @ self.theta)
            low, high = (sign * self._bound(sign * contrast, maximum, counts) for sign in (-1, 1))
            found.append(Interval(value * ELO, min(low, value) * ELO, max(high, value) * ELO))
        return found

    @one_thread
    def extremes(
        self,
        contrasts: Sequence[Floats],
        effect: float,
        unfinished: Sequence[Finish],
        finished: Sequence[Finish],
    ) -> list[tuple[float, float]]:
        """The ends of each interval if every `unfinished` match went against it, or for it.

        Both kinds of match have to have been `expected`.
        """
        tables = Counter(unfinished)

        def upper(contrast: Floats) -> float:
            pull, more = (
                np.asarray(np.linalg.solve(self.precision, contrast), float),
                Counter(finished),
            )
            for table, count in tables.items():
                more[self._best_ending(table, pull)] += count
            longer = copy(self)
            longer._design = self._design.then(self.design(more), len(self._results))
            counts = np.append(self._counts, list(more.values())) / effect
            return ELO * longer._bound(contrast, longer._maximum(counts), counts)

        return [(-upper(-contrast), upper(contrast)) for contrast in contrasts]

    def _best_ending(self, table: Finish, pull: Floats) -> Finish:
        """`pull` is how much a rise in each parameter's evidence raises the contrast."""
        gains = [float(pull @ self.skill(seat.player, seat.side)) for seat in table.seats]
        if table.teams == (ALL,):
            order = sorted(range(len(gains)), key=gains.__getitem__)
            scores = [order.index(at) / (len(order) - 1) for at in range(len(order))]
        else:
            by_team = {
                team: pull[self._index["advantage", table.kind, team]]
                + fmean(g for g, seat in zip(gains, table.seats, strict=True) if seat.team == team)
                for team in table.teams
            }
            if len(by_team) == 1:
                by_team["nobody"] = 0
            winner = max(by_team, key=by_team.__getitem__)
            scores = [float(seat.team == winner) for seat in table.seats]
        seats = (seat._replace(score=s) for seat, s in zip(table.seats, scores, strict=True))
        return table._replace(seats=tuple(seats))

    @one_thread
    def block_effect(self, contrasts: Sequence[Floats]) -> float:
        """How much sharing a deal scales the variance of `contrasts`: below 1 if luck cancels."""
        numbers: dict[Hashable, int] = {}
        block_of = [numbers.setdefault(block, len(numbers)) for block, _ in self._matches]
        pulls = np.asarray(np.linalg.solve(self.precision, np.transpose(contrasts)), float)
        by_match = self._evidence(pulls)
        by_block = np.zeros((len(numbers), len(contrasts)))
        np.add.at(by_block, block_of, by_match - (self._luck @ pulls if len(self._luck) else 0))
        if (alone := float(np.sum(by_match**2))) < 1e-12:
            return 1.0
        blocks, matches = len(numbers), len(block_of)
        # Fitting hides more of the blocks' spread than of the matches'.
        used = min(len(self.sides) * (len(self.players) - 1), blocks / 2)
        effect = float(np.sum(by_block**2)) / alone * (1 - used / matches) / (1 - used / blocks)
        return max(_LEAST_EFFECT, (blocks * effect + _PRIOR_BLOCKS) / (blocks + _PRIOR_BLOCKS))

    def _value(self, theta: Floats, counts: Floats) -> float:
        fit = self._design.value(theta, counts) if len(self._design.wins) else 0.0
        return fit - float(theta @ (self._prior @ theta / 2 + self._correction(counts)))

    def _peak(
        self, theta: Floats, counts: Floats, held: Floats | None = None, near: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Newton's method from `theta`, leaving `held @ theta` as it is.

        `near` is the covariance at a point close by. It serves for as long as steps shrink fast.
        """
        precision, allowed = self._prior, 0.1
        for _ in range(100 if len(self._design.wins) and len(theta) else 0):
            gradient = self._design.gradient(theta, counts) - self._prior @ theta
            gradient -= self._correction(counts)
            pulls = np.transpose([gradient] if held is None else [gradient, held])
            if near is None:
                precision = self._precision(theta, counts)
            moves = np.linalg.solve(precision, pulls) if near is None else near @ pulls
            step, across = moves[:, 0], moves[:, -1]
            if held is not None:
                step -= across * (held @ step) / (held @ across)
            gain = float(step @ gradient)
            if near is not None and gain > allowed:
                near = None
                continue
            if gain > 0.1:  # Far from the peak, a whole step can overshoot.
                here = self._value(theta, counts)
                while self._value(theta + step, counts) < here:
                    step /= 2
            theta, allowed = theta + step, gain / 10
            if gain < (1e-10 if held is None else 1e-3):
                break
        return theta, precision

    def _precision(self, theta: Floats, counts: Floats) -> Floats:
        return self._design.information(theta, counts) + self._prior

    def _maximum(self, counts: Floats) -> _Maximum:
        peak, precision = self._peak(self.theta, counts)
        return _Maximum(
            peak, self._value(peak, counts), np.asarray(np.linalg.inv(precision), float)
        )

    def _bound(self, contrast: Floats, maximum: _Maximum, counts: Floats) -> float:
        """The largest `contrast @ theta` that the matches do not reject."""
        peak, top, covariance = maximum
        across, theta = covariance @ contrast, peak
        if (variance := float(contrast @ across)) < 1e-12:
            return float(contrast @ peak)
        # The root of the fall in likelihood is nearly linear in the distance, so secants are quick.
        at, root, distance = 0.0, 0.0, Z * math.sqrt(variance)
        for _ in range(30):
            start = theta + across * (distance - at) / variance
            theta, _ = self._peak(start, counts, contrast, covariance)
            reached = math.sqrt(2 * max(top - self._value(theta, counts), 0.0))
            slope = (reached - root) / (distance - at)
            at, root = distance, reached
            distance = max(at / 4, at + (Z - root) / slope)
            if abs(Z - root) < 0.01:
                break
        return float(contrast @ peak) + distance
