"""What an experiment will take, and how narrow its intervals will be, before it is played."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from kibitz.budget.costs import Costs
from kibitz.ratings.fit import ELO, Fit, Z
from kibitz.ratings.threads import one_thread
from kibitz.scheduling.base import Schedule

_UNEVEN = 1.6
"""How much wider intervals get when players differ by hundreds of points, or a side is favoured."""
_TOKENS_A_SECOND = 70
_WAITS = {"standard": (0, 0), "flex": (60, 900), "batch": (300, 3_600)}
"""The seconds that a call usually waits on each tier, as providers describe them."""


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
class TierEstimate:
    cost: Range | None
    seconds: Range


@dataclass(frozen=True)
class Estimate:
    games: list[GameEstimate]
    """What is left to play, as far as the budget goes."""
    cost: Range | None
    """Of all that is left to play, were there no budget."""
    budget_left: float | None
    tiers: dict[str, TierEstimate]
    """All that is left to play, at `standard` and at `cheapest`. Empty if no model plays."""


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
    tiers = {
        tier: _at_tier(schedules, wanted, costs.at_tier(tier))
        for tier in ("standard", "cheapest")
        if costs.sizes
    }
    return Estimate(games, _known(cost.tolist()), budget_left, tiers)


def _known(dollars: Sequence[float]) -> Range | None:
    return None if any(map(math.isnan, dollars)) else Range(*dollars)


def _at_tier(
    schedules: Mapping[str, Schedule], wanted: Mapping[str, Range], costs: Costs
) -> TierEstimate:
    tiers = {costs.players[player].served_tier for _, player in costs.sizes}
    dollars, seconds = [], []
    for high in (False, True):
        totals = [
            _totals(each, costs, wanted[game][high], high) for game, each in schedules.items()
        ]
        _, calls, _, output, cost = np.sum(totals, axis=0).tolist()
        each_call = 1 + output / (calls or 1) / _TOKENS_A_SECOND
        each_step = each_call + max(_WAITS[tier][high] for tier in tiers)
        longest = max(costs.steps(high=high).values()) * each_step
        at_once = next(iter(schedules.values())).experiment.concurrency
        queued = calls * each_call / at_once if tiers == {"standard"} else 0
        dollars.append(cost)
        seconds.append(max(longest, queued) if calls else 0)
    return TierEstimate(_known(dollars), Range(*sorted(seconds)))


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


@one_thread
def margin(schedule: Schedule, matches: float) -> Range | None:
    sketch, players = schedule.sketch(), schedule.players
    if not sketch or not matches:
        return None
    fit = Fit([], schedule.ladder_ratings(), expected=sketch)
    if fit.pinned:  # Even matches, as the ladder seeks.
        least = Z * ELO * 2 / math.sqrt(matches / len(players))
        return Range(least, least * _UNEVEN)
    counts = np.full(len(sketch), matches / len(sketch))
    covariance = np.linalg.inv(fit.precision + fit.design(sketch).information(fit.theta, counts))
    ratings = [fit.centred(player, side, players) for player in players for side in fit.sides]
    least = Z * ELO * math.sqrt(fmean(rating @ covariance @ rating for rating in ratings))
    return Range(least, least * _UNEVEN)
