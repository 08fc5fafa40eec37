"""The Gang's bots, on seeded deals played through `Match`.

python -m benchmarks.bots.gang protocol   # four seats, four rounds; exits with 1 on any loss
python -m benchmarks.bots.gang limits     # win rate against the round limit
python -m benchmarks.bots.gang seats      # each table size, and the protocol beside honest partners

With no argument, it runs all three.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from time import process_time

from kibitz import Match
from kibitz.testing import play_out, with_bots

BOTS = ("random", "honest", "baseline")
LIMITS = (1, 2, 3, 4, 5, 7, 10, 20, 50)


def play(deal: int, team: Sequence[str], rounds: int) -> Match:
    seed = f"gang-{deal}"
    match = Match("gang", seed, {"seats": len(team), "rounds": rounds})
    return play_out(match, with_bots(seed, lambda _, seat: team[seat]))


def won(match: Match) -> bool:
    return match.log[-1].event.won


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def protocol(deals: int) -> bool:
    wins = chance = 0
    for deal in range(deals):
        match = play(deal, ["baseline"] * 4, 4)
        wins += won(match)
        chance += match.log[-1].event.chance_win
    print(f"Won {wins:,} of {deals:,} deals. Chance rate: {chance / deals:.2%}.")
    return wins == deals


def limits(deals: int) -> bool:
    wins: Counter[tuple[str, int]] = Counter()
    chance = 0
    # Deals are the outer loop, so that each board's hands are ranked once.
    for deal in range(deals):
        for bot in BOTS:
            for limit in LIMITS:
                match = play(deal, [bot] * 4, limit)
                wins[bot, limit] += won(match)
        chance += match.log[-1].event.chance_win
    row("Round limit", *LIMITS)
    row(*["---"] * (len(LIMITS) + 1))
    for bot in BOTS:
        row(f"`{bot}`", *(f"{wins[bot, limit] / deals:.1%}" for limit in LIMITS))
    print(f"Chance rate: {chance / deals:.1%}.")
    return all(wins["baseline", limit] == deals for limit in LIMITS if limit >= 4)


def seats(deals: int) -> bool:
    row("Seats", "Chance", "`honest`", "One `protocol` among `honest`", "`baseline`", "Its rounds")
    row(*["---"] * 6)
    perfect = True
    for count in range(2, 7):
        wins: Counter[str] = Counter()
        chance, rounds = 0, []
        for deal in range(deals):
            mixed = ["protocol" if seat == deal % count else "honest" for seat in range(count)]
            wins["honest"] += won(play(deal, ["honest"] * count, 50))
            wins["mixed"] += won(play(deal, mixed, 50))
            match = play(deal, ["baseline"] * count, 50)
            wins["baseline"] += won(match)
            rounds.append(match.outcome.rounds)
            chance += match.log[-1].event.chance_win
        rates = (f"{total / deals:.1%}" for total in (chance, *wins.values()))
        row(count, *rates, f"mean {sum(rounds) / deals:.1f}, most {max(rounds)}")
        perfect &= wins["baseline"] == deals
    return perfect


if __name__ == "__main__":
    parts = {"protocol": (protocol, 100_000), "limits": (limits, 4_000), "seats": (seats, 2_000)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--deals", type=int)
    arguments = parser.parse_args()
    if arguments.deals is not None and arguments.deals < 1:
        parser.error("--deals must be at least 1")
    chosen = [parts[arguments.part]] if arguments.part else parts.values()
    passed = [part(arguments.deals or usual) for part, usual in chosen]
    print(f"{process_time():.0f} s of CPU.")
    sys.exit(0 if all(passed) else 1)
