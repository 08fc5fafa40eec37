"""What coup-onuw costs for the same rating error.

`python -m benchmarks.money.half_price [STUDIES]`

The study is played at each tier against the fake provider, whose bill gives the price of a seat.
A fake has no skill, so the errors come from simulated players at those prices.
"""

import random
import sys
from collections import Counter
from itertools import combinations, cycle
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np

from support.billing import MODELS, Billing
from support.commands import verdict
from support.fake_provider import FakeProvider
from support.simulated import STRENGTHS, World, field

import kibitz
from kibitz.experiment.schedules import schedules_of
from kibitz.experiment.settings import Experiment
from kibitz.ratings.fit import ELO
from kibitz.ratings.standings import standings

MATCHES = {"coup": 70, "onuw": 250}
REPLY_TOKENS = 1_000
LENGTHS = (0.7, 1, 1.4, 2)
"""Of a study, as multiples of the preset's."""
FIRST_STAGE = 128
"""The matches that a run on a cheaper tier schedules before it has seen any result."""


def seat_prices(game, tier):
    """What a match would cost with one model in every seat, and the most batches of a model."""
    billing = Billing(REPLY_TOKENS)
    with FakeProvider(keep=False) as fake, TemporaryDirectory() as folder:
        players = billing.players(fake, tier=tier)
        run = kibitz.run(
            games=[game], players=players, matches=MATCHES[game], seed="price", out=folder
        )
        matches = list(run.export("matches"))
        booked = sum(row["cost_usd"] for row in run.report()["usage"])
        seats = Counter(seat["player"] for match in matches for seat in match["seats"])
        batches = Counter(next(iter(b.requests.values()))["model"] for b in fake.batches.made)
    billed = {name: billing.dollars[name].total() for name in MODELS}
    most = max(batches.values(), default=0)
    print(
        f"{game} at {tier}: billed ${sum(billed.values()):.2f}, booked ${booked:.2f}, "
        f"at most {most} batches for a model",
        flush=True,
    )
    table = seats.total() / len(matches)
    return {name: billed[name] / seats[name] * table for name in MODELS}, most


def errors_and_spends(game, prices, method, seed):
    """At each of `LENGTHS`. Price is unrelated to strength, and no deal has luck to cancel."""
    world = World(game, field(game, STRENGTHS[:5]), seed, luck=0)
    priced = dict(
        zip(world.skill, random.Random(seed).sample(list(prices.values()), 5), strict=True)
    )
    experiment = Experiment.of(
        {"games": [game], "players": dict.fromkeys(priced, "bot/random"), "seed": str(seed)}
        | {"matches": 10**6, "schedule": "adaptive" if method == "adaptive" else "balanced"}
    )
    (schedule,) = schedules_of(experiment, lambda _, player: priced[player]).values()
    lineups = cycle(combinations(priced, schedule.seating.width))
    rows, waiting, spent = [], [], 0.0
    for length in LENGTHS:
        while schedule.matches < length * MATCHES[game]:
            if schedule.matches - len(rows) >= max(FIRST_STAGE, 2 * len(rows)):
                for proposal, played in waiting:
                    schedule.finished(proposal.block.id, played)
                    rows += played
                waiting = []
            in_turn = method == "round robin"
            for proposal in (
                schedule.rotating([(next(lineups), False)]) if in_turn else schedule.propose()
            ):
                schedule.scheduled(proposal.block)
                waiting.append((proposal, world.play(proposal)))
                spent += proposal.block.size * fmean(
                    priced[player] for player in proposal.block.lineup
                )
        fit = standings([*rows, *(row for _, played in waiting for row in played)])[0].fit
        misses = [
            1500 + ELO * fit.centred(p, "all", priced) @ fit.theta - world.truth(p, "all")
            if p in fit.players and len(fit.players) == len(priced)
            else 1500 - world.truth(p, "all")
            for p in priced
        ]
        yield fmean(miss**2 for miss in misses), spent


def dollars_needed(game, prices, studies):
    """For the error that a round robin has at the preset's length."""
    curves = {
        method: np.mean(
            [list(errors_and_spends(game, prices[tier], method, seed)) for seed in range(studies)],
            axis=0,
        )
        for method, tier in METHODS.values()
    }
    lines = {m: np.polyfit(*np.log(curve).T, 1) for m, curve in curves.items()}
    error = np.log(curves["round robin"][LENGTHS.index(1), 0])
    return {name: np.exp(np.polyval(lines[method], error)) for name, (method, _) in METHODS.items()}


METHODS = {
    "A round robin at standard prices": ("round robin", "standard"),
    "Our defaults": ("balanced", "standard"),
    "--tier cheapest, adaptive": ("adaptive", "cheapest"),
}

if __name__ == "__main__":
    studies, needed, batches = int(sys.argv[1]) if sys.argv[1:] else 200, Counter(), {}
    for game in MATCHES:
        prices = {}
        for tier in ("standard", "cheapest"):
            prices[tier], batches[game] = seat_prices(game, tier)
        needed.update(dollars_needed(game, prices, studies))
    for name, dollars in needed.items():
        print(f"{name}: ${dollars:.2f}")
    plain, _, cheapest = needed.values()
    met = [verdict("Cost", cheapest / plain, most=0.45)]
    met.append(batches["onuw"] <= 30)
    sys.exit(not all(met))
