"""Six equal models under the mafiabench preset.

`python -m benchmarks.statistics.equal_models [STUDIES]`
"""

import sys
from statistics import fmean, median

from support.simulated import World, field, finished

from kibitz.ratings.standings import standings


def equal_models(studies):
    """The share of pairs that are wrongly separated, and the median spread of the ratings."""
    apart, spreads = [], []
    for seed in range(studies):
        world = World("mafia", field("mafia", [1500] * 6), seed, luck=0)
        rows = finished(world, schedule="swiss", mixed_tables=False)
        (game,) = standings(rows)
        pairs = [game.level(f"p{n}", "all", [f"p{m}"]) for n in range(6) for m in range(n)]
        gaps = game.estimates(pairs)
        apart += [not gap.low <= 1500 <= gap.high for gap in gaps]
        spreads.append(max(abs(gap.value - 1500) for gap in gaps))
    return fmean(apart), median(spreads)


if __name__ == "__main__":
    apart, spread = equal_models(int(sys.argv[1]) if sys.argv[1:] else 300)
    print(f"{apart:.1%} of pairs are separated; the median spread is {spread:.0f} points.")
    sys.exit(not 0.03 <= apart <= 0.07)
