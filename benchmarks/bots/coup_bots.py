"""Measures the bots for docs/evidence.md: `python -m benchmarks.bots.coup_bots`."""

from collections import Counter
from statistics import mean, stdev

from kibitz import Match
from kibitz.games import find
from kibitz.testing import play_out, with_bots

COUP = find("coup")
MATCHES = 600


def play(seed, bots):
    match = Match(COUP, seed, {"seats": len(bots)})
    return play_out(match, with_bots(seed, lambda _, seat: bots[seat]))


def among_random(seats, matches):
    """The scores of one baseline that takes each seat in turn."""
    for number in range(matches):
        bots = ["baseline" if seat == number % seats else "random" for seat in range(seats)]
        yield play(f"strength-{number}", bots).outcome.scores[number % seats]


def among_baselines(bot, matches):
    for number in range(matches):
        bots = [bot if seat == number % 3 else "baseline" for seat in range(3)]
        yield play(f"style-{number}", bots).outcome.scores[number % 3]


def self_play(seats, matches):
    return [play(f"self-{number}", ["baseline"] * seats) for number in range(matches)]


if __name__ == "__main__":
    for seats in (2, 3, 6):
        scores, matches = list(among_random(seats, MATCHES)), self_play(seats, MATCHES)
        seen = Counter(
            (metric, hit)
            for match in matches
            for _, metric, hit, _ in COUP.occasions(
                match.options, [told.event for told in match.log]
            )
        )
        print(
            f"{seats} seats: score {mean(scores):.3f} ± {1.96 * stdev(scores) / MATCHES**0.5:.3f},",
            f"wins {scores.count(1) / MATCHES:.1%};",
            f"self-play {mean(match.outcome.rounds for match in matches):.1f} turns,",
            f"{sum(match.outcome.reason == 'turn cap' for match in matches)} capped,",
            *(
                f"{metric} {seen[metric, True] / (seen[metric, True] + seen[metric, False]):.0%}"
                for metric in ("bluff_rate", "challenge_rate", "challenges_won")
            ),
        )
    for bot in [name for name in COUP.bots if name not in ("random", "baseline")]:
        scores = list(among_baselines(bot, MATCHES))
        error = 1.96 * stdev(scores) / MATCHES**0.5
        print(f"{bot} against two baselines: {mean(scores):.2f} ± {error:.2f}")
