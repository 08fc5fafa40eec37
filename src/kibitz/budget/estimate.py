"""Estimates an experiment's cost, its duration and the precision of its ratings, before it is
played.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from kibitz.budget.costs import Costs, Forecast
from kibitz.budget.waits import calls_in_a_row
from kibitz.players.settings import PlayerSettings
from kibitz.ratings.fit import ELO, Fit, Z
from kibitz.ratings.threads import one_thread
from kibitz.scheduling.base import Schedule

_NINE_IN_TEN = 1.645
_UNEVEN = 1.6
"""The factor by which ratings' intervals widen when players differ by hundreds of Elo points, or
when the game favours one side.
"""
_TOKENS_A_SECOND = 70
_WAITS = {"standard": (0, 0, 0), "flex": (60, 240, 900), "batch": (300, 1_800, 3_600)}
"""The short, likely and long waits for a reply on each pricing tier, in seconds, based on the
providers' descriptions.
"""
_LONG_WAIT = 7 * 86_400


class Range(NamedTuple):
    """A likely figure, and the range that should hold the true one nine times in ten."""

    low: float
    likely: float
    high: float

    @classmethod
    def around(cls, likely: float, doubt: float) -> "Range":
        """Builds the range around `likely`.

        `doubt` is the standard deviation of the figure's logarithm.
        """
        return cls(*(likely * math.exp(side * _NINE_IN_TEN * doubt) for side in (-1, 0, 1)))


@dataclass(frozen=True)
class GameEstimate:
    game: str
    matches: Range
    calls: Range
    prompt_tokens: Range
    output_tokens: Range
    cost: Range | None
    """The cost in dollars, or None if no player's price is known."""
    margin: Range | None
    """Half the width of a typical rating's interval, in Elo points.

    It is None if the game is not rated.
    """


@dataclass(frozen=True)
class TierEstimate:
    cost: Range | None
    seconds: Range
    waves: Range | None
    """How many waves (sets of batches that are sent together) are needed, one after another.

    It is None if no player is on the batch tier.
    """


@dataclass(frozen=True)
class Estimate:
    games: list[GameEstimate]
    """The estimate for each game, covering only as much of the remaining play as the budget will
    buy.
    """
    cost: Range | None
    """The cost in dollars of all the remaining play, ignoring the budget.

    It leaves out the `unpriced` players.
    """
    budget_left: float | None
    tiers: dict[str, TierEstimate]
    """The cost and time at different pricing tiers. The key "chosen" is for the tiers that the
    players are set to, and "standard" and "cheapest" are for comparison.
    """
    unpriced: list[str]
    replies: dict[str, int]
    """For each model, how many measured replies the estimate is based on.

    If there are none, the length of its replies is a guess.
    """

    @property
    def takes_weeks(self) -> bool:
        """Whether a cheaper, slower tier has been chosen, and the experiment may take over a week
        on it.
        """
        chosen, standard = self.tiers["chosen"].seconds, self.tiers["standard"].seconds
        return chosen.high > _LONG_WAIT and chosen != standard


class _Seats(NamedTuple):
    """How many seats one player has yet to fill in one game's matches, and a forecast for each."""

    seats: float
    each: Forecast
    spread: float
    """How much the length of a match varies, as the standard deviation of its logarithm."""
    matches: float


def estimate(
    schedules: Mapping[str, Schedule], costs: Costs, budget_left: float | None
) -> Estimate:
    """Estimates the cost, time and precision of what the schedules have left to play."""
    wanted = {game: _matches_left(schedule) for game, schedule in schedules.items()}
    seats = _seats(schedules, wanted, costs, costs.players)
    cost = _dollars([each for own in seats.values() for each in own])
    # These are the shares of the experiment that the budget will buy, at the low, the likely and
    # the high cost.
    bought = [_share_bought(end, budget_left) for end in cost or (0, 0, 0)]
    games = [_game(schedules[game], wanted[game], seats[game], bought) for game in schedules]
    tiers = {
        tier: _at_tier(schedules, wanted, costs, tier, budget_left)
        for tier in ("chosen", "standard", "cheapest")
    }
    forecasts = {name: [costs.seat(game, name) for game in schedules] for name in costs.players}
    unpriced = [name for name, own in forecasts.items() if own[0].dollars is None]
    replies = {
        name: min(each.replies for each in own)
        for name, own in forecasts.items()
        if costs.players[name].is_model
    }
    return Estimate(games, cost, budget_left, tiers, unpriced, replies)


def _share_bought(dollars: float, budget_left: float | None) -> float:
    return 1 if budget_left is None or dollars <= budget_left else budget_left / dollars


def _seats(
    schedules: Mapping[str, Schedule],
    wanted: Mapping[str, Range],
    costs: Costs,
    players: Mapping[str, PlayerSettings],
) -> dict[str, list[_Seats]]:
    """Returns, for each game, how many seats each player has left to play, and their cost."""

    def of_game(game: str, schedule: Schedule) -> Iterator[_Seats]:
        matches, set_up = wanted[game].likely, {} if schedule.matches else schedule.set_up_calls()
        for name, share in schedule.shares().items():
            if name in players:
                each, spread = costs.forecast(game, name, players[name]), costs.spread(game)
                yield _Seats(share * matches, each, spread, matches)
                if calls := set_up.get(name):
                    yield _Seats(
                        calls, costs.forecast(game, name, players[name], set_up=True), 0, 1
                    )

    return {game: list(of_game(game, schedule)) for game, schedule in schedules.items()}


def _total(seats: Sequence[_Seats], figure: str) -> Range:
    """Adds up one `figure` of the seats' forecasts, such as "calls" or "dollars", as a range.

    Low ends are added to low ends and high ends to high ends. That assumes that the forecasts all
    err in the same direction, as they do if every model is wordier than expected.
    """
    parts = []
    for each in seats:
        forecast, luck = each.each, each.spread / math.sqrt(max(1, each.matches))
        doubt = math.hypot(forecast.length_doubt if figure == "calls" else forecast.doubt, luck)
        parts.append(Range.around(each.seats * (getattr(forecast, figure) or 0), doubt))
    return Range(*map(sum, zip((0, 0, 0), *parts, strict=True)))


def _dollars(seats: Sequence[_Seats]) -> Range | None:
    is_unknown = seats and all(each.each.dollars is None for each in seats)
    return None if is_unknown else _total(seats, "dollars")


def _game(
    schedule: Schedule, wanted: Range, seats: Sequence[_Seats], bought: Sequence[float]
) -> GameEstimate:
    """Builds one game's estimate.

    `bought` is the share of the experiment that the budget will buy at the low, the likely and the
    high cost.
    """

    def within_budget(whole: Range) -> Range:
        low, likely, high = (end * share for end, share in zip(whole, bought, strict=True))
        return Range(min(low, likely, high), likely, max(low, likely, high))

    width = schedule.seating.width
    ends = (end * share for end, share in zip(wanted, reversed(bought), strict=True))
    matches = Range(*(end if end in wanted else end // width * width for end in ends))
    margins = [margin(schedule, schedule.done + count) for count in reversed(matches)]
    least, cost = schedule.experiment.precision or 0, _dollars(seats)
    widths = [
        max(least, (each or math.inf) * uneven)
        for each, uneven in zip(margins, (1, math.sqrt(_UNEVEN), _UNEVEN), strict=True)
    ]
    return GameEstimate(
        schedule.game.name,
        matches,
        calls=within_budget(_total(seats, "calls")),
        prompt_tokens=within_budget(_total(seats, "prompt_tokens")),
        output_tokens=within_budget(_total(seats, "output_tokens")),
        cost=within_budget(cost) if cost else None,
        margin=Range(*widths) if margins[1] else None,
    )


def _at_tier(
    schedules: Mapping[str, Schedule],
    wanted: Mapping[str, Range],
    costs: Costs,
    tier: str,
    budget_left: float | None,
) -> TierEstimate:
    """Estimates the cost and time with every model on one pricing `tier`, such as "standard".

    The value "chosen" keeps each model's own tier.
    """
    players = {
        name: own.model_copy(update={"tier": tier}) if own.is_model and tier != "chosen" else own
        for name, own in costs.players.items()
    }
    seats = [each for own in _seats(schedules, wanted, costs, players).values() for each in own]
    cost, calls = _dollars(seats), _total(seats, "calls")
    bought = _share_bought(cost.likely if cost else 0, budget_left)
    share = cost.likely / budget_left if cost and budget_left else 0
    tiers = {name: own.served_tier if own.is_model else "standard" for name, own in players.items()}
    slowest = max(tiers.values(), key=_WAITS.__getitem__, default="standard")
    waiting = [name for name in players if tiers[name] == slowest]
    in_a_row = max(
        Range.around(*calls_in_a_row(each, costs, waiting, wanted[game].likely * bought, share))
        for game, each in schedules.items()
    )
    writing = 1 + _total(seats, "output_tokens").likely / (calls.likely or 1) / _TOKENS_A_SECOND
    at_once = next(iter(schedules.values())).experiment.concurrency
    queued = calls.likely * bought * writing / at_once if slowest == "standard" else 0
    ends = zip(in_a_row, _WAITS[slowest], strict=True)
    seconds = Range(*(max(queued, count * (writing + wait)) for count, wait in ends))
    return TierEstimate(cost, seconds, in_a_row if slowest == "batch" else None)


def _matches_left(schedule: Schedule) -> Range:
    """Estimates how many more matches the schedule will play.

    That is a range if the run stops on reaching a precision.
    """
    most, precision = max(schedule.size(), schedule.matches), schedule.experiment.precision
    ends = [most] * 3
    if precision and (at_most := margin(schedule, most)):
        even = most * (at_most / precision) ** 2
        ends = [min(most, math.ceil(even * uneven)) for uneven in (1, _UNEVEN, _UNEVEN**2)]
    return Range(*(max(0, end - schedule.done) for end in ends))


@one_thread
def margin(schedule: Schedule, matches: float) -> float | None:
    """Returns half the width of a typical rating's interval, in Elo points, after `matches` matches
    between equally strong players. Returns None if nothing would be rated.
    """
    repeats, players = Counter(schedule.sketch()), schedule.players
    sketch = list(repeats)
    if not sketch or not matches:
        return None
    fit = Fit([], schedule.ladder_ratings(), expected=sketch)
    # When players are rated against engines of fixed rating, each meets engines of about its own
    # strength. Every match is therefore treated as an even contest against a known rating.
    if fit.pinned:
        return Z * ELO * 2 / math.sqrt(matches / len(players))
    counts = np.array([*repeats.values()]) * matches / repeats.total()
    covariance = np.linalg.inv(fit.precision + fit.design(sketch).information(fit.theta, counts))
    ratings = [fit.centred(player, side, players) for player in players for side in fit.sides]
    return Z * ELO * math.sqrt(fmean(rating @ covariance @ rating for rating in ratings))
