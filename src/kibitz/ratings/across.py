"""Compares ratings across games: their correlations, and players who stand out in one game."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from statistics import NormalDist, StatisticsError, correlation, fmean, variance
from typing import TypedDict

from kibitz.core.state import ALL
from kibitz.ratings.fit import CENTRE, Interval, Z
from kibitz.ratings.proportions import Gap
from kibitz.ratings.standings import Standings, combine, common_contrasts

ENOUGH_PLAYERS = 5
OUTSIDE = "outside score"


class Correlation(TypedDict):
    between: list[str]
    players: int
    r: float | None
    low: float | None
    high: float | None


class Standout(Gap):
    game: str
    player: str


class Across(TypedDict):
    players: int
    enough_players: bool
    correlations: list[Correlation]
    standouts: list[Standout]


def across_games(games: Sequence[Standings], outside: Mapping[str, float]) -> Across:
    rated = {
        game.game: {
            player: float(game.fit.skill(player, ALL) @ game.fit.theta)
            for player in game.groups[0]
            if player not in game.pinned
        }
        for game in games
    }
    columns = rated | ({OUTSIDE: dict(outside)} if outside else {})
    levels = max(common_contrasts(games), key=len, default={})
    by_game = [
        dict(zip(levels, game.estimates([own[at] for own in levels.values()]), strict=True))
        for at, game in enumerate(games if len(levels) >= ENOUGH_PLAYERS else ())
    ]
    return {
        "players": len(levels),
        "enough_players": len(levels) >= ENOUGH_PLAYERS,
        "correlations": [_correlation(pair, columns) for pair in combinations(columns, 2)],
        "standouts": list(_standouts([game.game for game in games], by_game)),
    }


def _correlation(pair: tuple[str, str], columns: Mapping[str, Mapping[str, float]]) -> Correlation:
    first, second = (columns[name] for name in pair)
    players = [player for player in first if player in second]
    row: Correlation = {
        "between": list(pair),
        "players": len(players),
        "r": None,
        "low": None,
        "high": None,
    }
    if len(players) < ENOUGH_PLAYERS:
        return row
    try:
        r = correlation([first[p] for p in players], [second[p] for p in players])
    except StatisticsError:  # One column is constant.
        return row
    middle, half = math.atanh(max(-0.999999, min(0.999999, r))), Z / math.sqrt(len(players) - 3)
    low, high = (round(math.tanh(middle + sign * half), 2) for sign in (-1, 1))
    return {**row, "r": round(r, 2), "low": low, "high": high}


def _standouts(
    names: Sequence[str], by_game: Sequence[Mapping[str, Interval]]
) -> Iterator[Standout]:
    """Yields each player that does clearly better or worse in a game than its other games predict.

    The prediction is rescaled, because ratings spread more widely in some games than in others.
    """
    for at, here in enumerate(by_game):
        others = [game for other, game in enumerate(by_game) if other != at]
        elsewhere = {
            p: combine([g[p] for g in others], [1 / len(others)] * len(others)) for p in here
        }
        scale = _spread(here) / _spread(elsewhere)
        # Every player is tested in every game, and each test is another chance of a fluke. So the
        # intervals are widened for the number of tests (Bonferroni's correction).
        stretch = NormalDist().inv_cdf(1 - 0.025 / (len(here) * len(by_game))) / Z
        means = [fmean(each.value for each in ratings.values()) for ratings in (here, elsewhere)]
        for player, rating in here.items():
            gap = combine([rating, elsewhere[player]], [1, -scale])
            by = gap.value - means[0] + scale * means[1]
            low, high = (by + (end - gap.value) * stretch for end in (gap.low, gap.high))
            if low > 0 or high < 0:
                by, low, high = (round(part, 1) for part in (by, low, high))
                yield {"game": names[at], "player": player, "by": by, "low": low, "high": high}


def _spread(ratings: Mapping[str, Interval]) -> float:
    """Returns the standard deviation of the ratings, after taking out their measurement noise."""
    noise = fmean(((each.high - each.low) / (2 * Z)) ** 2 for each in ratings.values())
    seen = variance(each.value - CENTRE for each in ratings.values())
    return math.sqrt(max(seen - noise, noise))
