"""How often Avalon's bots win, by side: python -m benchmarks.bots.avalon_bots"""

from itertools import product
from time import process_time

from kibitz.core import Match
from kibitz.games import find
from kibitz.games.avalon.events import Named
from kibitz.testing import steps, with_bots

DEALS = 1_000
EVERYTHING = dict.fromkeys(("percival", "morgana", "mordred", "oberon", "lady"), True)
TABLES = {
    "5 seats": {},
    "7 seats, Percival and Morgana": {"seats": 7, "percival": True, "morgana": True},
    "10 seats, every role and the Lady": {"seats": 10, **EVERYTHING},
}


def share(hits: int, chances: int) -> str:
    """With a 95% interval."""
    rate = hits / max(chances, 1)
    return f"{rate:.0%} \u00b1{1.96 * (rate * (1 - rate) / max(chances, 1)) ** 0.5:.0%}"


def measure(options: dict[str, object], bots: dict[str, str]) -> str:
    wins = tries = decisions = 0
    start = process_time()
    for seed in map(str, range(DEALS)):
        match = Match(find("avalon"), seed, options)
        decisions += sum(1 for _ in steps(match, with_bots(seed, lambda m, s: bots[m.sides[s]])))
        assert match.outcome is not None
        wins += int(match.outcome.scores[match.sides.index("good")])
        tries += any(isinstance(told.event, Named) for told in match.log)
    cost = (process_time() - start) / decisions * 1e3
    return (
        f"{bots['good']:>8} good, {bots['evil']:>8} evil: good wins {share(wins, DEALS)}, "
        f"Merlin is found {share(tries - wins, tries)} of {tries} tries, {cost:.2f} ms a decision"
    )


if __name__ == "__main__":
    for title, table in TABLES.items():
        print(title)
        for good, evil in product(("random", "baseline"), repeat=2):
            print(measure(table, {"good": good, "evil": evil}), flush=True)
