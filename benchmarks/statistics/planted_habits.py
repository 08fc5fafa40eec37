"""Checks every habit of every game against players that have it at 10%, 50% and 90%.

`python -m benchmarks.statistics.planted_habits [CHANCES] [PART OF A NAME]`
"""

import sys

from support.habits.planting import measure
from support.habits.plants import PLANTS

RATES = (0.1, 0.5, 0.9)

if __name__ == "__main__":
    chances = int(sys.argv[1]) if sys.argv[1:] else 1000
    wanted, misses, gaps = "".join(sys.argv[2:3]), 0, []
    print("Counted (and expected) rates. A star marks an outcome, which the table brought about.")
    for plant in (plant for plant in PLANTS if wanted in str(plant)):
        for row in zip(*(measure(plant, rate, chances) for rate in RATES), strict=True):
            tracks = all(each.tracks(chances) for each in row)
            misses += not tracks
            gaps += [abs(each.rate - each.expected) for each in row]
            label = f"{plant.game} {row[0].habit}{'*' if plant.outcome else ''}"
            rates = "  ".join(f"{each.rate:6.1%} ({each.expected:3.0%})" for each in row)
            print(f"{label:<38}{rates}  {'' if tracks else 'MISSED'}", flush=True)
    print(f"{misses} missed. The largest gap in {len(gaps)} rates is {100 * max(gaps):.1f} points.")
    sys.exit(misses > 0)
