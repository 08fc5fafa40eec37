"""What the scheduler and the fit buy, in simulation: `python benchmarks/schedules.py [STUDIES]`."""

import math
import sys
from statistics import fmean

from simulated import STRENGTHS, World, field, finished, study

import kibitz
from kibitz.analysis.fit import ELO
from kibitz.analysis.ratings import standings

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


def mafiabench_error(seed):
    """Its published protocol: 15 Swiss rounds of 10 games a pairing, Elo summed with K = 32."""
    rng, true = world(seed).rng, {f"p{at}": elo for at, elo in enumerate(STRENGTHS)}
    ratings, met = dict.fromkeys(rng.sample(list(true), 6), 1500.0), set()

    def odds(elo, one, other):
        return 1 / (1 + 10 ** (max(-800, min(800, elo[other] - elo[one])) / 400))

    for _ in range(15):
        left, before = sorted(ratings, key=ratings.get, reverse=True), dict(ratings)
        while left:
            top = left.pop(0)
            other = next((p for p in left if frozenset((top, p)) not in met), left[0])
            left.remove(other)
            met.add(frozenset((top, other)))
            wins = sum(rng.random() < odds(true, top, other) for _ in range(10))
            change = 32 * (wins - 10 * odds(before, top, other))
            ratings[top] += change
            ratings[other] -= change
    return squared_error(ratings)


def an_eighth(studies):
    theirs = math.sqrt(fmean(map(mafiabench_error, range(studies * 10))))
    for schedule in ("balanced", "adaptive"):
        runs = (finished(world(s), schedule=schedule, matches=450 // 8) for s in range(studies))
        ours = math.sqrt(fmean(map(our_error, runs)))
        print(f"RMSE: MafiaBench, 450 games, {theirs:.0f}; {schedule}, 56 games, {ours:.0f}")
        yield ours <= theirs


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
    met = list(an_eighth(studies))
    for name, prices, target in (("50-fold", PRICES, 0.75), ("equal", (1,) * 6, 1.10)):
        ratio = cost_ratio(studies, prices)
        print(f"Adaptive's cost for balanced's error, {name} prices: {ratio:.0%}", flush=True)
        met.append(ratio <= target)
    met.append(adaptive_coverage(studies))
    sys.exit(not all(met))
