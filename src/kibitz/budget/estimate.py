"""What an experiment will take, and how narrow its intervals will be, before it is played."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from kibitz.budget.costs import Costs
from kibitz.ratings.fit import ELO, Fit, Z
from kibitz.scheduling.base import Schedule

_UNEVEN = 1.6
"""How much wider intervals get when players differ by hundreds of points, or a side is favoured."""


class Range(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class GameEstimate:
    game: str
    matches: Range
    calls: Range
    prompt_tokens: Range
    output_tokens: Range
    cost: Range | None
    """None if some price is unknown."""
    margin: Range | None
    """Half the width of a typical interval, in Elo points. None if the game is not rated."""


@dataclass(frozen=True)
class Estimate:
    games: list[GameEstimate]
    """What is left to play, as far as the budget goes."""
    cost: Range | None
    """Of all that is left to play, were there no budget."""
    budget_left: float | None


def estimate(
    schedules: Mapping[str, Schedule],
    costs: Costs,
    budget_left: float | None,
) -> Estimate:
    wanted = {game: _matches_left(schedule) for game, schedule in schedules.items()}
    # By game and end of the range: matches, calls, prompt tokens, output tokens and dollars.
    totals = np.array(
        [
            [_totals(schedules[game], costs, wanted[game][high], high) for high in (False, True)]
            for game in schedules
        ]
    )
    cost = totals[:, :, -1].sum(axis=0)
    if budget_left is not None:
        totals *= np.minimum(1, (max(0, budget_left) + 1e-12) / (cost + 1e-12))[:, None]
    games = []
    for schedule, ends in zip(schedules.values(), totals, strict=True):
        matches, calls, prompt, output, dollars = (Range(*sorted(pair)) for pair in ends.T.tolist())
        best, worst = (margin(schedule, _finished(schedule) + count) for count in matches[::-1])
        margins = Range(best.low, worst.high) if best and worst else None
        if margins and (precision := schedule.experiment.precision):
            # Play stops at the precision, unless the matches or the money run out first.
            short = margin(schedule, _finished(schedule) + ends[1][0])
            margins = Range(max(margins.low, precision), max(short.high if short else 0, precision))
        known = None if math.isnan(dollars.low) else dollars
        games.append(
            GameEstimate(schedule.game.name, matches, calls, prompt, output, known, margins)
        )
    return Estimate(games, None if np.isnan(cost).any() else Range(*cost.tolist()), budget_left)


def _finished(schedule: Schedule) -> int:
    return schedule.matches - sum(block.size for block in schedule.open.values())


def _matches_left(schedule: Schedule) -> Range:
    most, precision = max(schedule.size(), schedule.matches), schedule.experiment.precision
    ends = [most, most]
    if precision and (at_most := margin(schedule, most)):
        ends = [min(most, math.ceil(most * (end / precision) ** 2)) for end in at_most]
    return Range(*(max(0, end - _finished(schedule)) for end in ends))


def _totals(schedule: Schedule, costs: Costs, matches: float, high: bool) -> list[float]:
    game, sums = schedule.game.name, np.zeros(4)
    seats = {name: share * matches for name, share in schedule.shares().items()}
    for counts, set_up in (
        (seats, False),
        ({} if schedule.matches else schedule.set_up_calls(), True),
    ):
        for name, times in counts.items():
            if (game, name) in costs.sizes:
                sums += times * np.array(costs.work(game, name, high=high, set_up=set_up))
    return [matches, *sums]


def margin(schedule: Schedule, matches: float) -> Range | None:
    sketch, players = schedule.sketch(), schedule.players
    if not sketch or not matches:
        return None
    fit = Fit([], schedule.ladder_ratings(), expected=sketch)
    if fit.pinned:  # Even matches, as the ladder seeks.
        least = Z * ELO * 2 / math.sqrt(matches / len(players))
        return Range(least, least * _UNEVEN)
    counts = np.full(len(sketch), matches / len(sketch))
    covariance = np.linalg.inv(fit.precision + fit.design(sketch).slopes(fit.theta, counts)[1])
    ratings = [fit.centred(player, side, players) for player in players for side in fit.sides]
    least = Z * ELO * math.sqrt(fmean(rating @ covariance @ rating for rating in ratings))
    return Range(least, least * _UNEVEN)
