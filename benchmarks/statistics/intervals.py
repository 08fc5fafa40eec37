"""How often 95% intervals hold the true rating.

`python -m benchmarks.statistics.intervals [STUDIES]`
"""

import sys
from collections import defaultdict
from statistics import fmean

from support.simulated import STRENGTHS, World, field, finished

import kibitz

TWO = (1570, 1430)
CASES = {
    "Coup, 2 players": ("coup", TWO, {"matches": 70}),
    "Coup, 6 players": ("coup", STRENGTHS, {"matches": 70}),
    "One Night, 2 players": ("onuw", TWO, {"matches": 250}),
    "One Night, 6 players": ("onuw", STRENGTHS, {"matches": 250}),
}


def coverage(game, strengths, settings, studies, luck=0.5):
    """By side, the share of intervals that cover."""
    covered = defaultdict(list)
    for seed in range(studies):
        world = World(game, field(game, strengths, split=60), seed, luck)
        for row in kibitz.rate(finished(world, **settings)):
            truth = world.truth(row["player"], row["side"])
            covered[row["side"]].append(row["low"] <= truth <= row["high"])
    return {side: fmean(hits) for side, hits in covered.items()}


if __name__ == "__main__":
    studies, missed = int(sys.argv[1]) if sys.argv[1:] else 1000, False
    for name, case in CASES.items():
        for luck in (0.0, 0.7):
            shares = coverage(*case, studies, luck)
            missed |= not all(0.93 <= share <= 0.97 for share in shares.values())
            found = ", ".join(f"{side} {share:.1%}" for side, share in shares.items())
            print(f"{name}, luck {luck}: {found}", flush=True)
    sys.exit(missed)
