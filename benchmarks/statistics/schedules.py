"""What the scheduler and the fit buy, in simulation.

`python -m benchmarks.statistics.schedules [STUDIES]`
"""

import math
import sys
from itertools import combinations, cycle, islice
from statistics import fmean

import choix

from support.simulated import STRENGTHS, World, field, finished, study

import kibitz
from kibitz.ratings.fit import ELO, SIDE_PRIOR_SD
from kibitz.ratings.standings import standings

PRICES = (50, 25, 10, 5, 2, 1)
BALANCED_MATCHES = 180
IN_FLIGHT = 4


def world(seed):
    """Even sides, as MafiaBench found them, and no luck for paired deals to cancel."""
    return World("mafia", field("mafia", STRENGTHS), seed, luck=0, wolf_advantage=0)


def squared_error(ratings):
    return fmean((ratings[f"p{at}"] - true) ** 2 for at, true in enumerate(STRENGTHS))


def our_error(rows):
    fit = standings(rows)[0].fit
    return squared_error(
        {p: 1500 + ELO * fit.centred(p, "all", fit.players) @ fit.theta for p in fit.players}
    )


def round_robin_error(seed, matches):
    """Every pair in turn, fitted by `choix` with the same prior on a rating as ours."""
    rng = world(seed).rng
    pairs = rng.sample(list(combinations(range(6), 2)), 15)
    results = [
        (one, two)
        if rng.random() < 1 / (1 + 10 ** ((STRENGTHS[two] - STRENGTHS[one]) / 400))
        else (two, one)
        for one, two in islice(cycle(pairs), matches)
    ]
    skills = choix.opt_pairwise(6, results, alpha=(ELO / SIDE_PRIOR_SD) ** 2)
    return squared_error({f"p{at}": 1500 + ELO * skill for at, skill in enumerate(skills)})


def against_a_round_robin(studies):
    """At equal prices we claim only to be level with it, within a tenth."""
    for matches in (56, 150, 450):
        theirs = math.sqrt(fmean(round_robin_error(seed, matches) for seed in range(studies)))
        runs = (finished(world(seed), matches=matches) for seed in range(studies))
        ours = math.sqrt(fmean(map(our_error, runs)))
        print(f"RMSE at {matches} games: round robin {theirs:.0f}, ours {ours:.0f}", flush=True)
        yield ours <= 1.1 * theirs


def cost_ratio(studies, prices):
    """Error falls as one over the spend, so at equal spend the ratio of errors is that of costs."""
    errors = {"balanced": [], "adaptive": []}
    for seed in range(studies):
        # Price is unrelated to strength.
        priced = dict(zip(world(seed).skill, world(seed).rng.sample(prices, 6), strict=True))
        budget = BALANCED_MATCHES * fmean(prices)
        for schedule, found in errors.items():
            blocks = study(world(seed), priced, IN_FLIGHT, schedule=schedule, matches=10**6)
            rows, spent = next((rows, spent) for rows, spent in blocks if spent >= budget)
            found.append(our_error(rows) * spent / budget)
    return fmean(errors["adaptive"]) / fmean(errors["balanced"])


def adaptive_coverage(studies):
    covered, lengths = [], []
    for seed in range(studies):
        simulated = World("coup", field("coup", STRENGTHS), seed)
        priced = dict(zip(simulated.skill, simulated.rng.sample(PRICES, 6), strict=True))
        *_, (rows, _) = study(simulated, priced, IN_FLIGHT, schedule="adaptive", precision=80)
        lengths.append(len(rows))
        covered += [
            row["low"] <= simulated.truth(row["player"], "all") <= row["high"]
            for row in kibitz.rate(rows)
        ]
    print(f"Adaptive, stopping at ±80: {fmean(covered):.1%} covered, {fmean(lengths):.0f} matches")
    return 0.93 <= fmean(covered) <= 0.97


if __name__ == "__main__":
    studies = int(sys.argv[1]) if sys.argv[1:] else 300
    met = list(against_a_round_robin(studies))
    for name, prices, target in (("50-fold", PRICES, 0.75), ("equal", (1,) * 6, 1.10)):
        ratio = cost_ratio(studies, prices)
        print(f"Adaptive's cost for balanced's error, {name} prices: {ratio:.0%}", flush=True)
        met.append(ratio <= target)
    met.append(adaptive_coverage(studies))
    sys.exit(not all(met))
