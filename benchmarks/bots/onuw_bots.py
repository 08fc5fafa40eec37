"""How often One Night's bots win, by side: python -m benchmarks.bots.onuw_bots"""

from itertools import product
from statistics import mean, stdev
from time import process_time

from kibitz.core import Match
from kibitz.games import find
from kibitz.testing import steps, with_bots

DEALS = 1_000
NO_VILLAGER = (
    "Doppelganger,Werewolf,Werewolf,Minion,Mason,Mason,Seer,Robber,Troublemaker,Drunk,Insomniac,"
    "Hunter,Tanner"
)
TABLES = {"3 seats": {"seats": 3}, "5 seats": {}, "10 seats, no Villager": {"deck": NO_VILLAGER}}


def measure(options: dict[str, object], bots: dict[str, str]) -> str:
    """Each side's mean score over the deals in which it has a seat, with a 95% interval."""
    rates: dict[str, list[float]] = {side: [] for side in bots}
    decisions, start = 0, process_time()
    for seed in map(str, range(DEALS)):
        match = Match(find("onuw"), seed, options)
        decisions += sum(1 for _ in steps(match, with_bots(seed, lambda m, s: bots[m.sides[s]])))
        assert match.outcome is not None
        seats = list(zip(match.sides, match.outcome.scores, strict=True))
        for side in dict.fromkeys(match.sides):
            rates[side].append(mean(score for start_side, score in seats if start_side == side))
    cost = (process_time() - start) / decisions * 1e3
    cells = [
        f"{bots[side]:>8} {side} {mean(won):.0%} \u00b1{1.96 * stdev(won) / len(won) ** 0.5:.0%}"
        for side, won in rates.items()
    ]
    return f"{'  '.join(cells)}  {cost:.2f} ms a decision"


if __name__ == "__main__":
    for title, table in TABLES.items():
        print(title)
        for village, wolf in product(("random", "baseline"), repeat=2):
            print(measure(table, {"village": village, "wolf": wolf}), flush=True)
