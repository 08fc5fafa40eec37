"""The calls that graded moves need to tell two players apart, against those that results need.

Two scripted players play perfectly, but for a known share of random moves. Studies of growing size
are drawn from a pool of their blocks, or of positions as the preset makes them. A method needs the
calls of the first size at which 80% of studies separate the players the right way round.
"""

import random
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from statistics import fmean
from typing import Any, NamedTuple

from support.selfplay import BOARD_GAMES

import kibitz
from kibitz.kit.board.puzzles import draw_position
from kibitz.reports.grade_totals import GradeTotals
from kibitz.reports.grades import GradedDecision, grade_decision
from kibitz.studies.positions.tally import Attempt, PositionsTally

POOLS = {"dots_and_boxes_3x3": 400, "connect_four": 100}
SLIPS = [(0.1, 0.2), (0.3, 0.5), (0.6, 0.9)]
STUDIES = 100
TARGET = 0.2
Row = dict[str, Any]


class Played(NamedTuple):
    players: list[str]
    scores: tuple[float, ...]
    moves: list[GradedDecision]


def blocks_of(name: str, slips: Mapping[str, float]) -> list[list[Played]]:
    game, rng = BOARD_GAMES[name], random.Random(name)

    def play(moves: tuple[str, ...], players: list[str]) -> Played:
        graded, match = [], kibitz.Match(name, "graded", {"opening": moves})
        while match.outcome is None:
            ((seat, asked),) = match.pending.items()
            grades = analyze(name, moves)
            best = max(grade.merit for grade in grades.values())
            slip = rng.random() < slips[players[seat]]
            move = rng.choice([m for m, grade in grades.items() if slip or grade.merit == best])
            if len(grades) > 1:  # A forced move costs no call.
                graded.append(grade_decision(match, asked, move, grades))
            moves = (*moves, move)
            match.submit(seat, move)
        return Played(players, match.outcome.scores, graded)

    openings = (tuple(game.opening("graded", n)["opening"]) for n in range(POOLS[name]))
    return [[play(each, list(slips)[::turn]) for turn in (1, -1)] for each in openings]


analyze = cache(kibitz.analyze)


def by_results(blocks: list[list[Played]]) -> Row:
    return kibitz.rate(
        {"game": "board", "block": number}
        | {"seats": [{"player": p, "score": s} for p, s in zip(m.players, m.scores, strict=True)]}
        for number, block in enumerate(blocks)
        for m in block
    )[0]


def by_grades(measure: str, blocks: list[list[Played]]) -> Row:
    grades = GradeTotals()
    for block in blocks:
        for match in block:
            grades.add("", "board", match.players, match.moves)
    return next(row for row in grades.rows() if row["name"] == measure)


def by_positions(slips: Mapping[str, float]) -> Callable[[list[Row]], Row]:
    rng = random.Random(0)

    def best(positions: list[Row]) -> Row:
        tally = PositionsTally()
        for number, p in enumerate(positions):
            for player, slip in slips.items():
                kept = rng.random() >= slip or rng.randrange(p["legal"]) < len(p["keeping"])
                tally.attempts["board", player][str(number)] = Attempt("", kept, 0)
        return dict(tally.rows()[0])

    return best


def size_needed(pool: Sequence[Any], best: Callable[[list[Any]], Row]) -> int:
    rng, size = random.Random(0), 2
    while True:
        found = (best(rng.choices(pool, k=size)) for _ in range(STUDIES))
        right = (r["player"] == "better" and r["lead"] and r["lead"]["separated"] for r in found)
        if fmean(map(bool, right)) >= 0.8:
            return size
        size = max(size + 1, round(size * 1.15))


def compare(name: str) -> bool:
    positions = [draw_position(BOARD_GAMES[name], "graded", number) for number in range(150)]
    met = True
    for better, worse in SLIPS:
        slips = {"better": better, "worse": worse}
        blocks = blocks_of(name, slips)
        per_block = fmean(sum(len(match.moves) for match in block) for block in blocks)
        methods = (by_results, partial(by_grades, "blunders"), partial(by_grades, "inaccuracies"))
        results, *graded = (per_block * size_needed(blocks, method) for method in methods)
        asked = 2 * size_needed(positions, by_positions(slips))
        cells = [f"{calls:,.0f} ({calls / results:.2f})" for calls in (*graded, asked)]
        print(f"| {name} | {better:.0%}, {worse:.0%} | {results:,.0f} | {' | '.join(cells)} |")
        met &= min(graded) <= TARGET * results
    return met


if __name__ == "__main__":
    print("| Game | Random moves | Results | Blunders | Inaccuracies | Positions |")
    print("|---|---|--:|--:|--:|--:|")
    sys.exit(not min(map(compare, sys.argv[1:] or POOLS)))
