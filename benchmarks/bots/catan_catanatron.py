"""Catan against Catanatron.

`python -m benchmarks.bots.catan_catanatron [agreement|speed|strength]`

CATANATRON_PYTHON names the Python of an environment that holds Catanatron 3.3.0. Its players make
no trades with each other, so offers are off throughout.
"""

import random
import sys
import time
from collections import Counter
from statistics import fmean

from benchmarks.peers.catan_mirror import Mirror, catanatron

from kibitz import Match
from kibitz.core import Chance
from kibitz.games import find

CATAN = find("catan")
OPTIONS = {"offers": 0, "talk": False, "max_turns": 1000}
LEAST_WINS, MOST_SECONDS = 0.5, 0.05


def agreement(ask, games=100):
    """Random games, with legal moves, hands, the bank and points compared at every step."""
    compared, departing = 0, Counter()
    for number in range(games):
        match = Match(CATAN, f"agreement-{number}", OPTIONS | {"seats": 4 if number % 4 else 3})
        mirror, chance = Mirror(ask, match), Chance(str(number), "moves")
        while match.outcome is None:
            mirror.catch_up()
            for seat, decision in match.pending.items():
                match.submit(seat, chance.pick(decision.options))
        compared += mirror.compared
        departing.update(fault for fault, count in mirror.departures.items() if count)
    print(f"{games} games and {compared} positions agree. Games with known departures:", end=" ")
    print(", ".join(f"{fault} {count}" for fault, count in departing.items()) or "none")
    return True


def speed(ask, games=20, rounds=10):
    """Each plays its own random games, and is judged by the turn, which is the same in both.

    Its steps are smaller: it takes one for every roll, and for every card discarded.
    """
    ours, theirs = Counter(), Counter()
    random.seed(0)
    for first in range(0, games * rounds, games):
        theirs.update(ask("speed", first=first, games=games))
        start = time.process_time()
        for _ in range(games):
            match = Match(CATAN, str(random.random()), OPTIONS)
            while match.outcome is None:
                for seat, decision in match.pending.items():
                    match.submit(seat, random.choice(decision.options))
                    ours["steps"] += 1
            ours["turns"] += match.outcome.rounds
        ours["seconds"] += time.process_time() - start
    for unit in ("steps", "turns"):
        rate, peer = ours[unit] / ours["seconds"], theirs[unit] / theirs["seconds"]
        print(f"{unit} a second: {rate:.0f} against {peer:.0f}, {rate / peer:.2f} times")
    return rate >= peer


def strength(ask, games=200):
    """The baseline takes each seat of each deal in turn, among three ValueFunction players."""
    scores, seconds = [], []
    for number in range(games):
        match = Match(CATAN, f"strength-{number // 4}", OPTIONS)
        mirror, own = Mirror(ask, match), number % 4
        while match.outcome is None:
            mirror.catch_up()
            for seat, decision in match.pending.items():
                if decision.forced:
                    match.submit(seat, decision.options[0])
                elif seat != own:
                    match.submit(seat, mirror.choice(decision))
                else:
                    start = time.process_time()
                    action = CATAN.bots["baseline"](match.view(own), decision, Chance("", ""))
                    seconds.append(time.process_time() - start)
                    match.submit(seat, action)
        scores.append(match.outcome.scores[own])
    wins = scores.count(1) / games
    print(
        f"baseline wins {wins:.1%} ± {1.96 * (wins * (1 - wins) / games) ** 0.5:.1%} of {games},",
        f"mean score {fmean(scores):.3f}; {1000 * fmean(seconds):.1f} ms a decision,",
        f"at most {1000 * max(seconds):.0f}",
    )
    return wins >= LEAST_WINS and fmean(seconds) < MOST_SECONDS


if __name__ == "__main__":
    parts = {part.__name__: part for part in (agreement, speed, strength)}
    with catanatron() as peer:
        met = [parts[name](peer) for name in sys.argv[1:] or parts]
    sys.exit(not all(met))
