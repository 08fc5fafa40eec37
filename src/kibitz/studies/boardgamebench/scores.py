"""Computes BoardGameBench's scores: the points for one game, and the BRI index over all games.

A quick win earns more points than a slow one, and a slow loss more than a quick one.
"""

import math
import random
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from statistics import fmean, quantiles
from typing import NamedTuple

from kibitz.core import Outcome
from kibitz.journal.records import Fixture


class Course(NamedTuple):
    depth: int
    """How many moves ahead the opposing engine searches, counting both sides' moves."""
    horizon: int
    """The number of moves against which speed and survival are measured."""
    weight: float
    nominal_rounds: int


CURRICULUM = {
    "connect_four": Course(6, 42, 1.10, 4),
    "gomoku_19x19": Course(2, 361, 1.20, 2),
    "breakthrough_6x6": Course(4, 80, 1.10, 4),
    "dots_and_boxes_3x3": Course(4, 24, 1.25, 4),
    "othello_6x6": Course(4, 38, 1.00, 4),
    "othello_8x8": Course(3, 66, 1.30, 2),
    "hex_7x7": Course(2, 49, 1.25, 2),
}


class Score(NamedTuple):
    points: float
    survival_ratio: float
    speed_ratio: float
    formula: str


def score(result: float | None, moves: int, opening: int, horizon: int) -> Score:
    """Scores a game of `moves` moves. `result` is 1, 0.5 or 0, or None for a forfeit.

    The first `opening` moves were set by the schedule, so they do not count as moves survived.
    `horizon` is the length of game against which speed and survival are measured.
    """
    survival = min(1.0, (moves - opening) / horizon)
    speed = 1 - min(1.0, max(0, moves - 1) / (horizon - 1))
    points, formula = {
        1: (0.75 + 0.25 * speed, "win_speed_bonus"),
        0.5: (0.5, "draw"),
        0: (0.35 * survival, "loss_survival_credit"),
        None: (0.0, "llm_forfeit"),
    }[result]
    return Score(round(points, 4), round(survival, 4), round(speed, 4), formula)


def score_of(fixture: Fixture, outcome: Outcome, seat: int, moves: int) -> Score:
    forfeited = outcome.reason == "forfeit" and not outcome.scores[seat]
    horizon, opening = CURRICULUM[fixture.game].horizon, len(fixture.options["opening"])
    return score(None if forfeited else outcome.scores[seat], moves, opening, horizon)


def bri(mean_points: Mapping[str, float]) -> float:
    """Returns BoardGameBench's index (BRI), from 0 to 1000, given the mean points in each game."""
    weights = [CURRICULUM[game].weight if game in CURRICULUM else 1.0 for game in mean_points]
    terms = [
        (weight / sum(weights), min(1, max(0, points)))
        for weight, points in zip(weights, mean_points.values(), strict=True)
    ]
    mean = sum(weight * points for weight, points in terms)
    geometric = math.exp(sum(weight * math.log(max(points, 0.05)) for weight, points in terms))
    evenness = 1 - math.sqrt(sum(weight * (points - mean) ** 2 for weight, points in terms))
    return round(min(1000, 1000 * (0.70 * mean + 0.30 * geometric + 0.05 * evenness)), 1)


def intervals(games: Iterable[tuple[str, Hashable, float]]) -> dict[str, list[float]] | None:
    """Returns 95% bootstrap intervals for the normalized score and for BoardGameBench's index
    (BRI).

    `games` holds a (game, opening, points) for each match. Returns None if a game has fewer than
    three openings. The set of games is fixed, so only each game's openings are resampled. Each
    resample draws one opening fewer than the game has, which keeps the variance right in small
    samples.
    """
    points: defaultdict[str, defaultdict[Hashable, list[float]]]
    points = defaultdict(lambda: defaultdict(list))
    for game, opening, earned in games:
        points[game][opening].append(earned)
    means = {game: sorted(map(fmean, points[game].values())) for game in sorted(points)}
    if not means or min(map(len, means.values())) < 3:
        return None
    rng = random.Random(0)
    draws = [
        {game: fmean(rng.choices(own, k=len(own) - 1)) for game, own in means.items()}
        for _ in range(2000)
    ]
    figures = {
        "normalized_score": [100 * fmean(draw.values()) for draw in draws],
        "bri": [bri(draw) for draw in draws],
    }
    return {
        name: [round(end, 1) for end in quantiles(values, n=40)[::38]]
        for name, values in figures.items()
    }
