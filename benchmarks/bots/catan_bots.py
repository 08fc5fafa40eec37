"""Measures the baseline and the calls in a game for docs/evidence.md.

`python -m benchmarks.bots.catan_bots`
"""

import sys
import time
from collections import Counter
from statistics import fmean

from kibitz import Match
from kibitz.games import find
from kibitz.testing import play_out, steps, with_bots

CATAN = find("catan")
GAMES = 100
MOST_CALLS = 135


def calls(bot, **options):
    """The questions that would go to a model, in a game where every seat plays as `bot` does."""
    asked, seen, start = Counter(), Counter(), time.process_time()
    for number in range(GAMES):
        match = Match(CATAN, f"calls-{number}", options)
        policy = with_bots(str(number), lambda *_: bot)
        asked.update(decision.kind for decision, _ in steps(match, policy) if not decision.forced)
        seen.update(type(told.event).__name__ for told in match.log)
    milliseconds = 1000 * (time.process_time() - start) / asked.total()
    print(
        f"{bot} {options}: {asked.total() / GAMES:.0f} calls",
        f"({', '.join(f'{kind} {count / GAMES:.0f}' for kind, count in asked.items())}),",
        *(f"{seen[kind] / GAMES:.0f} {kind}," for kind in ("TurnBegan", "Offered", "Traded")),
        f"{milliseconds:.1f} ms a decision",
    )
    return asked.total() / GAMES


def among_random():
    for number in range(GAMES):
        bots = ["baseline" if seat == number % 4 else "random" for seat in range(4)]
        policy = with_bots(str(number), lambda _, seat, bots=bots: bots[seat])
        yield play_out(Match(CATAN, f"strength-{number}"), policy).outcome.scores[number % 4]


if __name__ == "__main__":
    before_trades = calls("baseline", offers=0)
    calls("baseline")
    calls("haggler")
    calls("random")
    scores = list(among_random())
    print(f"among random seats: wins {scores.count(1) / GAMES:.0%}, score {fmean(scores):.3f}")
    sys.exit(before_trades > MOST_CALLS)
