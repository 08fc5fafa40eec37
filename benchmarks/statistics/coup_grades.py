"""Do grades order Coup's players as results do, and from fewer matches?

`python -m benchmarks.statistics.coup_grades` measures that on held-out styles, under the real
rules. With `--practice` it seats the game's own bots instead: use that while changing the grader.
"""

import argparse
import sys
import time
from collections import defaultdict
from itertools import combinations
from statistics import fmean, median

import numpy as np

from support.coup_held_out import HELD_OUT

from kibitz import Match
from kibitz.core import Chance
from kibitz.games import find
from kibitz.reports.grades import grade_decision

COUP = find("coup")
PRACTICE = {name: bot for name, bot in COUP.bots.items() if name != "reference"}
FEWER_MATCHES, SAME_ORDER = 3, 0.95


def play(seed, bots, odds):
    """Each seat's score, edge, value lost and decisions. `odds` gains (estimate, truth)."""
    match, chance = Match(COUP, seed, {"seats": len(bots)}), Chance(seed, "bots")
    edge, lost, decisions = np.zeros((3, len(bots)))
    while match.outcome is None:
        ((seat, asked),) = match.pending.items()
        view = match.view(seat)
        action = bots[seat](view, asked, chance)
        if graded := grade_decision(match, asked, action):
            edge[seat] += graded.edge
            lost[seat] += graded.loss
            decisions[seat] += 1
        if action == "challenge":
            (false,) = COUP.grader.odds(view, asked, action).values()
        match.submit(seat, action)
        if action == "challenge":
            (proof,) = match.pending.values()
            odds.append((false, "show" not in proof.options))
    return zip(match.outcome.scores, edge, lost, decisions, strict=True)


def estimate(totals, counts):
    """A ratio of sums over matches, and its variance."""
    mean = totals.sum() / counts.sum()
    return mean, ((totals - mean * counts) ** 2).sum() / counts.sum() ** 2


def compare(results, grades):
    """For each pair that results separate, its gap in grades over its gap in results."""

    def gap(first, second):
        """In standard errors."""
        return (first[0] - second[0]) / (first[1] + second[1]) ** 0.5

    return {
        (one, other): gap(grades[one], grades[other]) / gap(results[one], results[other])
        for one, other in combinations(results, 2)
        if abs(gap(results[one], results[other])) > 1.96
    }


def verdict(measure, ratios):
    # Matches needed go with the square of the gap. A pair in the wrong order has saved nothing.
    saved = median(max(0, ratio) ** 2 for ratio in ratios.values())
    wrong = [" and ".join(pair) for pair, ratio in ratios.items() if ratio <= 0]
    agreed = 1 - len(wrong) / len(ratios)
    print(
        f"{measure}: {saved:.1f} times fewer matches at the median (target {FEWER_MATCHES});",
        f"{len(ratios) - len(wrong)} of {len(ratios)} pairs in the same order,",
        f"{agreed:.1%} (target {SAME_ORDER:.0%}). Wrong: {', '.join(wrong) or 'none'}.",
    )
    return saved >= FEWER_MATCHES and agreed >= SAME_ORDER


def measure(styles, matches, size):
    rows, odds, seating = defaultdict(list), [], Chance("graded", "seating")
    for number in range(matches):
        names = seating.shuffled(styles)[:size]
        played = play(f"graded-{number}", [styles[name] for name in names], odds)
        for name, row in zip(names, played, strict=True):
            rows[name].append(row)
    results, edges, a_match, a_decision = {}, {}, {}, {}
    for name, own in rows.items():
        scores, edge, lost, decisions = np.array(own).T
        results[name] = estimate(scores, np.ones(len(own)))
        edges[name] = estimate(edge, np.ones(len(own)))
        a_match[name] = estimate(-lost, np.ones(len(own)))
        a_decision[name] = estimate(-lost, decisions)
    print(f"{matches} matches of {size} seats. Score, edge, value lost per match and per decision:")
    for name in sorted(results, key=results.get, reverse=True):
        figures = (each[name] for each in (results, edges, a_match, a_decision))
        print(f"{name:10}", *(f"{mean:8.4f} ± {1.96 * var**0.5:.4f}" for mean, var in figures))
    for fifth in range(5):
        if found := [pair for pair in odds if min(4, int(5 * pair[0])) == fifth]:
            said, seen = map(fmean, zip(*found, strict=True))
            print(f"Of {len(found)} challenged claims put at {said:.0%} false, {seen:.0%} were.")
    verdict("Value lost per decision", compare(results, a_decision))
    verdict("Value lost per match", compare(results, a_match))
    return verdict("Edge", compare(results, edges))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--practice", action="store_true")
    parser.add_argument("--matches", type=int, default=10_000)
    parser.add_argument("--seats", type=int, default=3)
    given = parser.parse_args()
    met = measure(PRACTICE if given.practice else HELD_OUT, given.matches, given.seats)
    print(f"{time.process_time():.0f} CPU seconds")
    sys.exit(not met)
