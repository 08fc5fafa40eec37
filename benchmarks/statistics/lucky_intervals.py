"""Whether intervals that allow for luck still cover the truth, and how much narrower they are.

Results follow the ratings' model. Each seat's stated luck explains 30% of its noise, and
stays with the seat through a block, as Catan's dice partly do.
"""

import random
import sys
from math import log
from statistics import NormalDist, fmean

import kibitz
from kibitz.ratings.fit import ELO

SKILLS = {"a": 1650, "b": 1530, "c": 1470, "d": 1350}
EXPLAINED = 0.3
KEPT = 0.5
"""The correlation of a seat's luck between the matches of a block."""


def study(rng, blocks):
    players = list(SKILLS)
    for block in range(blocks):
        shared = [rng.gauss() for _ in players]
        for turn in range(len(players)):
            seated = players[turn:] + players[:turn]
            luck = [KEPT**0.5 * own + (1 - KEPT) ** 0.5 * rng.gauss() for own in shared]
            noise = [EXPLAINED**0.5 * own + (1 - EXPLAINED) ** 0.5 * rng.gauss() for own in luck]
            shown = [
                SKILLS[player] / ELO - log(-log(NormalDist().cdf(own)))
                for player, own in zip(seated, noise, strict=True)
            ]
            seats = [
                {"player": player, "score": sum(own > other for other in shown) / 3}
                for player, own in zip(seated, shown, strict=True)
            ]
            luck = [own - fmean(luck) for own in luck]
            yield {"game": "lucky", "block": block, "seats": seats, "luck": luck}


def measure(blocks, studies, *, stated=True):
    """The share of intervals that cover, and their mean width."""
    rows = [
        row
        for seed in range(studies)
        for row in kibitz.rate(
            match if stated else match | {"luck": []}
            for match in study(random.Random(seed), blocks)
        )
    ]
    covered = fmean(row["low"] <= SKILLS[row["player"]] <= row["high"] for row in rows)
    return covered, fmean(row["high"] - row["low"] for row in rows)


if __name__ == "__main__":
    met = []
    for blocks in (3, 10, 40):
        (covered, width), (_, plain) = (measure(blocks, 400, stated=each) for each in (True, False))
        print(
            f"{4 * blocks} matches: {covered:.1%} covered, {1 - width / plain:.0%} narrower",
            flush=True,
        )
        met.append(0.93 <= covered <= 0.97)
    sys.exit(not all(met))
