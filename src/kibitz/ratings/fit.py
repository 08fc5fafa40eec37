"""Fits ratings to all of a game's matches at once, with intervals that allow for shared deals."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.core.state import ALL
from kibitz.ratings.copy_bias import CopyBias
from kibitz.ratings.likelihood import ELO as ELO
from kibitz.ratings.likelihood import Design, Finish, Floats, choices
from kibitz.ratings.objective import Objective
from kibitz.ratings.proportions import Z as Z
from kibitz.ratings.threads import one_thread

CENTRE = 1500.0
PRIOR_SD = 500.0
SIDE_PRIOR_SD = 300.0
"""The prior for team games is narrower, because luck and teammates keep their ratings closer
together, and each side's rating rests on only half of the matches.
"""
_PRIOR_BLOCKS = 6
"""Matches that share a deal (a block) scale the ratings' variance by a measured factor. That factor
is pulled towards 1, as if there were this many more blocks with a factor of 1.
"""
_LEAST_EFFECT = 0.25
_TOLERATED_EFFECT = 2
_PRIOR_MATCHES = 12
"""The measured effect of luck on results is pulled towards 0, as if there were this many more
matches that showed none.
"""


class Interval(NamedTuple):
    value: float
    low: float
    high: float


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
        copy_bias: Mapping[str, CopyBias] | None = None,
    ) -> None:
        """Fits ratings to `matches`, which are pairs of a block's id and a match's result.

        A block is a set of matches on one deal. `pinned` players are held at the given ratings.
        `expected` results get parameters in the fit, but count as no evidence. `luck` gives, by a
        match's index, each seat's player and what chance added to its score.
        """
        times = Counter(result for _, result in matches)
        self._matches = matches
        # Results are sorted so that the order in which they were played cannot change any rounding.
        self._results = sorted(times)
        self._worth = _worth_of_swayed(times, copy_bias or {})
        counts = self._weighed({result: times[result] for result in self._results})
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
        prior = np.diag([(ELO / spread) ** 2 for spread in spreads])
        self._design = self.design(self._results)
        self._means: dict[tuple[str, ...], Floats] = {}
        self._luck = np.zeros((0, len(keys)))
        self._objective = Objective(self._design, counts, prior, np.zeros(len(keys)))
        self.theta, _, self.precision, _ = self._objective.peak(np.zeros(len(keys)))
        if luck:
            self._allow_for(luck)
        self._allow_for_repeats()

    def _weighed(self, times: Mapping[Finish, int]) -> Floats:
        """Returns the weight of each result, given how many `times` it happened."""
        worth = (min((self._worth.get(p, 1.0) for p in r.swayed_by), default=1.0) for r in times)
        return np.array([n * each for n, each in zip(times.values(), worth, strict=True)], float)

    def _allow_for_repeats(self) -> None:
        """Fits again with less weight on each match, if matches on one deal tend to end alike.

        The intervals always allow for this likeness. When it is extreme, the ratings have to allow
        for it too, or a player that won every match would sit at the very end of its own interval.
        """
        sizes = Counter(block for block, _ in self._matches)
        if max(sizes.values(), default=0) <= _TOLERATED_EFFECT:
            return
        among = [self.centred(player, ALL, self.players) for player in self.players]
        if (excess := self.block_effect(among) / _TOLERATED_EFFECT) > 1:
            self.theta, _, self.precision, _ = self._discounted(excess).peak(self.theta)

    def _allow_for(self, luck: Mapping[int, Iterable[tuple[str, float]]]) -> None:
        """Fits again after subtracting the part of each result that luck explains.

        This is a control variate, and the matches themselves show how much a unit of luck is worth.
        Luck counts between two players only as far as their order is in doubt. A player that comes
        last whatever the dice do has no luck in its results, so subtracting any would add noise.
        """
        lucky = np.zeros((len(self._matches), len(self._index)))
        level = {
            player: self._fixed.get((player, ALL), 0) + float(self.skill(player, ALL) @ self.theta)
            for player in self.players
        }
        for match, seats in luck.items():
            for (player, own), (rival, theirs) in permutations(seats, 2):
                if (place := self._index.get((player, ALL))) is not None:
                    doubt = 1 - math.tanh((level[player] - level[rival]) / 2) ** 2
                    lucky[match, place] += doubt * (own - theirs)
        if spread := float(np.sum(lucky**2)):
            slope = max(0.0, float(np.sum(self._evidence() * lucky)) / spread)
            self._luck = lucky * slope * len(luck) / (len(luck) + _PRIOR_MATCHES)
            self._objective = replace(self._objective, luck=self._luck.sum(axis=0))
            self.theta, _, self.precision, _ = self._objective.peak(self.theta)

    def _evidence(self, projection: Floats | None = None) -> Floats:
        """Returns the gradient of each match's log-likelihood, times `projection` if given."""
        row = {result: at for at, result in enumerate(self._results)}
        each = self._design.gradients(self.theta, len(row))
        each *= self._weighed(dict.fromkeys(row, 1))[:, None]
        each = each if projection is None else each @ projection
        return each[[row[result] for _, result in self._matches]]

    def _discounted(self, effect: float) -> Objective:
        """Returns the function that the fit maximises, with each match's weight divided by
        `effect`.
        """
        whole = self._objective
        return replace(whole, counts=whole.counts / effect, luck=whole.luck / effect)

    def design(self, results: Iterable[Finish]) -> Design:
        made = [list(choices(result, result.kind in self._unwon)) for result in results]
        return Design.of(made, self._index, self._fixed)

    def lessons(
        self, results: Sequence[Finish], lineups: Sequence[Sequence[str]]
    ) -> tuple[NDArray[np.intp], Floats]:
        """Works out how much each line-up of players would tell us about the ratings.

        `results` are made-up results whose players are named "0", "1" and so on, and each line-up
        fills those places. Returns, for each line-up, the indexes of the parameters involved and
        the information matrix on them. A player with a fixed rating has no parameter, and gets the
        index after the last.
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
        """Returns weights whose dot product with the parameters is a player's skill on one side.

        For the side `all`, they give the mean of its skills on every side.
        """
        weights = np.zeros(len(self._index))
        sides = self.sides if side == ALL else [side]
        if player not in self.pinned:
            weights[[self._index[player, each] for each in sides]] = 1 / len(sides)
        return weights

    def centred(self, player: str, side: str, field: Iterable[str]) -> Floats:
        """Returns the weights for a player's skill minus the mean skill of `field`."""
        if (key := (side, *field)) not in self._means:
            self._means[key] = np.mean([self.skill(other, side) for other in key[1:]], axis=0)
        return self.skill(player, side) - self._means[key]

    @one_thread
    def estimates(self, contrasts: Sequence[Floats], effect: float, z: float = Z) -> list[Interval]:
        """Returns each contrast in Elo points, with an interval of `z` standard errors.

        A contrast is a vector of weights on the parameters, such as one player's skill minus
        another's. The intervals come from the profile likelihood, which stays right when a player
        wins every match. `effect` is the result of `block_effect`.
        """
        objective = self._discounted(effect)
        peak, found = objective.peak(self.theta), []
        for contrast in contrasts:
            value = float(contrast @ self.theta)
            low, high = objective.interval(contrast, peak, value, z)
            found.append(Interval(value * ELO, low * ELO, high * ELO))
        return found

    @one_thread
    def extremes(
        self,
        contrasts: Sequence[Floats],
        effect: float,
        unfinished: Sequence[Finish],
        finished: Sequence[Finish],
        z: float = Z,
    ) -> list[tuple[float, float]]:
        """Returns the lowest and highest that each interval could reach, however `unfinished` ends.

        `unfinished` are the matches in play. `finished` are matches that have ended but do not
        count yet, because another match on their deal is in play. Both kinds must have been passed
        to the constructor as `expected`.
        """
        tables, objective = Counter(unfinished), self._discounted(effect)

        def upper(contrast: Floats) -> float:
            pull, more = (
                np.asarray(np.linalg.solve(self.precision, contrast), float),
                Counter(finished),
            )
            for table, count in tables.items():
                more[self._best_ending(table, pull)] += count
            longer = replace(
                objective,
                design=self._design.then(self.design(more), len(self._results)),
                counts=np.append(objective.counts, self._weighed(more) / effect),
            )
            return ELO * longer.end(contrast, longer.peak(self.theta), z)

        return [(-upper(-contrast), upper(contrast)) for contrast in contrasts]

    def _best_ending(self, table: Finish, pull: Floats) -> Finish:
        """Returns the ending of an unfinished match that would raise a contrast the most.

        A contrast is a weighted sum of the parameters, such as one player's rating. `pull` says how
        much the contrast rises with evidence in favour of each parameter.
        """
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
        """Returns the factor by which shared deals scale the variance of the ratings in
        `contrasts`.

        A block is a set of matches on one deal. The factor is below 1 if luck cancels out within a
        block, and above 1 if a block's matches tend to end alike.
        """
        numbers: dict[Hashable, int] = {}
        block_of = [numbers.setdefault(block, len(numbers)) for block, _ in self._matches]
        pulls = np.asarray(np.linalg.solve(self.precision, np.transpose(contrasts)), float)
        by_match = self._evidence(pulls)
        by_block = np.zeros((len(numbers), len(contrasts)))
        np.add.at(by_block, block_of, by_match - (self._luck @ pulls if len(self._luck) else 0))
        if (alone := float(np.sum(by_match**2))) < 1e-12:
            return 1.0
        blocks, matches = len(numbers), len(block_of)
        # Fitting absorbs more of the spread between blocks than of that between matches, so each is
        # corrected for the degrees of freedom that were used.
        used = min(len(self.sides) * (len(self.players) - 1), blocks / 2)
        effect = float(np.sum(by_block**2)) / alone * (1 - used / matches) / (1 - used / blocks)
        effect = (blocks * effect + _PRIOR_BLOCKS) / (blocks + _PRIOR_BLOCKS)
        # A block carries at least as much evidence as one match, so the factor is capped at the
        # size of the largest block.
        return min(max(_LEAST_EFFECT, effect), max(Counter(block_of).values()))


def _worth_of_swayed(
    times: Mapping[Finish, int], copy_bias: Mapping[str, CopyBias]
) -> dict[str, float]:
    """Returns, by player, a reduced weight for matches that its bias could have changed.

    The bias is a player's tendency to favour the other seats that it fills. The same unknown bias
    affects all those matches, so playing more cannot average it away. The weight therefore falls as
    their number grows, which keeps the rating at least as uncertain as the bias is.
    """
    worth = {}
    for player, own in copy_bias.items():
        if own.allowance:
            swayed = sum(count for result, count in times.items() if player in result.swayed_by)
            worth[player] = 1 / (1 + swayed * (own.allowance / ELO) ** 2 / 4)
    return worth
