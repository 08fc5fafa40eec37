"""How often a report on equal players has a false finding.

`python -m benchmarks.statistics.false_findings [STUDIES]`. Copies of one bot play real matches
under several names, on the real schedules, and each run gets the real report. The hard cases for
habits, which no bot gives, are simulated: rare hits, and whole blocks that go one way.
"""

import random
import sys
from tempfile import TemporaryDirectory

from support.simulated import World, field, finished

import kibitz
from kibitz.ratings.differences import ByBlock, comparisons, outliers
from kibitz.ratings.standings import ratings, standings
from kibitz.reports.findings import FALSE_HABITS, rating_findings

TARGET = 0.05
PLAYED = {
    "Coup, 2 players, 30 matches": (2, {"coup": 30}),
    "Coup and One Night, 5 players, 60 matches each": (5, {"coup": 60, "onuw": 60}),
}
RATED = [("coup", 2, 30), ("coup", 6, 120), ("onuw", 2, 70), ("onuw", 6, 250)]


def claims_something(finding):
    return finding["kind"] in ("habit", "trust") or bool(finding["figures"]["ahead_of"])


def played(players, matches, seed):
    with TemporaryDirectory() as folder:
        run = kibitz.run(
            players={f"p{at}": "bot/baseline" for at in range(players)},
            games=list(matches),
            matches=matches,
            options={"onuw": {"rounds": 1}},
            seed=f"equal {seed}",
            out=folder,
        )
        return any(map(claims_something, run.report()["findings"]))


def rated(game, players, matches, seed):
    games = standings(finished(World(game, field(game, [1500] * players), seed), matches=matches))
    return any(map(claims_something, rating_findings(games, ratings(games))))


def habits(players, blocks, seed, count=30):
    """Habits of all rates and clusterings. In some, one player's hit is the other's miss."""
    rng, level = random.Random(seed), FALSE_HABITS / (count * comparisons(players))
    for _ in range(count):
        rate, size = rng.choice((0.02, 0.1, 0.3, 0.5)), rng.choice((1, 4, 20))
        likeness, opposed = rng.choice((0.01, 0.2, 0.9)), rng.random() < 0.25
        counts, weight = {f"p{at}": ByBlock() for at in range(players)}, 1 / likeness - 1
        for block in range(blocks):
            own = rng.betavariate(weight / 2, weight / 2)
            for player in rng.sample(sorted(counts), 2):
                own = 1 - own if opposed else rng.betavariate(rate * weight, (1 - rate) * weight)
                chances = rng.randint(1, size)
                counts[player].add(block, sum(rng.random() < own for _ in range(chances)), chances)
        if any(outliers({p: own for p, own in counts.items() if len(own.table())}, level)):
            return True
    return False


def cases(studies):
    for players, blocks in ((2, 10), (2, 100), (6, 30), (6, 150)):
        found = [habits(players, blocks, seed) for seed in range(studies)]
        yield f"30 habits, {players} players, {blocks} blocks", found, FALSE_HABITS
    for game, players, matches in RATED:
        found = [rated(game, players, matches, seed) for seed in range(studies)]
        yield f"Leads in {game}, {players} players, {matches} matches", found, TARGET - FALSE_HABITS
    for title, (players, matches) in PLAYED.items():
        yield title, [played(players, matches, seed) for seed in range(studies // 3)], TARGET


if __name__ == "__main__":
    worst = 0
    for title, found, allowed in cases(int(sys.argv[1]) if sys.argv[1:] else 300):
        share = sum(found) / len(found)
        print(
            f"{title}: {sum(found)} of {len(found)} ({share:.1%}; allowed {allowed:.1%})",
            flush=True,
        )
        worst = max(worst, share)
    sys.exit(worst > TARGET)
