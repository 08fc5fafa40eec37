"""Check the oracles against outside answers, and race the Connect Four solver against bitbully.

    KIBITZ_REFERENCE=FOLDER python -m benchmarks.engines.oracles [PART ...]

The parts are connect_four, race, dots_and_boxes, othello, hex and speed. Times are CPU time, after
compiling. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks import peers
from support.selfplay import BOARD_GAMES
from tools.calibrate import engine_game

from kibitz.core import Chance
from kibitz.games.connect_four import oracle as four_oracle
from kibitz.games.connect_four import solver as four_solver
from kibitz.games.connect_four.engine import encode
from kibitz.games.connect_four.position import ConnectFour
from kibitz.games.hex.position import CELLS, Hex
from kibitz.games.othello import oracle as othello_oracle
from kibitz.games.othello.position import Othello
from kibitz.kit.board import Grade

PONS_SETS = ("L3_R1", "L2_R1", "L2_R2", "L1_R1", "L1_R2", "L1_R3")
# bitbully is under the AGPL, so it runs only in the peers' environment.
_BITBULLY = """
import json, sys, time
from bitbully import BitBully, Board
solver, boards = BitBully(opening_book=None), [Board(moves) for moves in json.load(sys.stdin)]
began = time.process_time()
scores = [getattr(solver, sys.argv[1])(board) for board in boards]
print(json.dumps([time.process_time() - began, scores]))
"""

Finding = tuple[str, bool]
"""A line to print, and whether its target is met."""


def pons(reference: Path, name: str) -> Iterator[tuple[str, ConnectFour, int]]:
    """Each position's columns, the position and its score."""
    for line in (reference / "connect4" / f"Test_{name}").read_text("utf-8").splitlines():
        columns, score = line.split()
        yield columns, ConnectFour().after(*(f"C{column}" for column in columns)), int(score)


def ffo(reference: Path, numbers: str) -> Iterator[tuple[Othello, dict[str, int]]]:
    """Each position, and its moves' final margins."""
    for line in (reference / "othello" / f"fforum-{numbers}.obf").read_text("utf-8").splitlines():
        x, o = (sum(1 << at for at in range(64) if line[at] == mark) for mark in "XO")
        scored = (part.strip().lower().split(":") for part in line.split(";")[1:-1])
        yield Othello(8, (x, o), "XO".index(line[65])), {move: int(n) for move, n in scored}


def puzzles(reference: Path) -> Iterator[tuple[Hex, list[str]]]:
    """Each position and its winning moves, less some that another winning move dominates."""
    for puzzle in json.loads((reference / "hex7.json").read_text("utf-8"))["puzzles"]:
        x, o = (sum(1 << CELLS[cell] for cell in puzzle[side]) for side in ("black", "white"))
        yield Hex((x, o), int(puzzle["to_move"] == "white")), puzzle["winning_moves"]


def proved(grades: dict[str, Grade], value: float) -> list[str]:
    return [move for move, grade in grades.items() if grade.exact and grade.value == value]


def stopwatch() -> Callable[[], float]:
    began = time.process_time()
    return lambda: time.process_time() - began


def connect_four(reference: Path) -> Iterator[Finding]:
    four_oracle.score(ConnectFour())
    for name in PONS_SETS:
        cases, seconds = list(pons(reference, name)), stopwatch()
        right = sum(four_oracle.score(position) == score for _, position, score in cases)
        yield f"{name}: {right} of {len(cases)} in {seconds():.2f} s", right == len(cases)


def race(reference: Path) -> Iterator[Finding]:
    """No books. Each solver starts a set with an empty table, and keeps it to the set's end."""
    four_oracle.score(ConnectFour())
    for name in ("L2_R2", "L1_R2"):
        games, positions, scores = zip(*pons(reference, name), strict=True)
        moves = json.dumps([[int(column) - 1 for column in columns] for columns in games])
        theirs = {}
        for method in ("mtdf", "null_window"):
            command = [peers.python(), "-I", "-c", _BITBULLY, method]
            answer = subprocess.check_output(command, input=moves, text=True)
            theirs[method], found = json.loads(answer)
            if tuple(found) != scores:
                raise SystemExit(f"bitbully's {method} disagrees with {name}.")
        memories, seconds = np.zeros(1, four_solver.MEMORY), stopwatch()
        right = scores == tuple(four_solver.solve(memories, *encode(p)) for p in positions)
        ours, best = seconds(), min(theirs.values())
        shown = ", ".join(f"{method} {taken:.1f} s" for method, taken in theirs.items())
        yield (
            f"{name}: ours {ours:.1f} s, bitbully's {shown}; ratio {ours / best:.2f}",
            right and ours <= best,
        )


def dots_and_boxes(_: Path) -> Iterator[Finding]:
    game = BOARD_GAMES["dots_and_boxes_3x3"]
    margin = max(grade.margin for grade in game.analyze(game.start).values())
    yield f"the first player ends {(9 + margin) // 2}-{(9 - margin) // 2}", margin == -3


def othello(reference: Path) -> Iterator[Finding]:
    first = list(ffo(reference, "1-19"))
    othello_oracle.margins(first[0][0])
    for name, cases in (("1-19", first), ("40", [next(ffo(reference, "40-59"))])):
        seconds = stopwatch()
        right = sum(othello_oracle.margins(position) == known for position, known in cases)
        yield (
            f"FFO {name}, every move: {right} of {len(cases)} in {seconds():.1f} s",
            right == len(cases),
        )
    game, seconds = BOARD_GAMES["othello_6x6"], stopwatch()
    line = json.loads((reference / "known_values.json").read_text("utf-8"))[game.name]
    line, kept = line["perfect_line"], []
    for ply in range(32 - othello_oracle.EXACT_FROM[6], len(line)):
        position = game.start.after(*line[:ply])
        margins = {move: grade.margin for move, grade in game.analyze(position).items()}
        kept.append(margins[line[ply]] == max(margins.values()) == (4 if position.mover else -4))
    yield f"6x6 line: {sum(kept)} of {len(kept)} moves keep 16-20, in {seconds():.1f} s", all(kept)


def hex_puzzles(reference: Path) -> Iterator[Finding]:
    """A puzzle counts only if a listed move is proved to win, or all are proved to lose."""
    game, times, right, wrong = BOARD_GAMES["hex_7x7"], [], 0, 0
    game.analyze(game.start.after("d4", "a1"))
    for position, winning in puzzles(reference):
        seconds, grades = stopwatch(), game.analyze(position)
        times.append(seconds())
        wins, losses = proved(grades, 1), proved(grades, 0)
        right += any(move in winning for move in wins) if winning else losses == list(grades)
        wrong += any(move in winning for move in losses) if winning else bool(wins)
    mean = statistics.mean(times)
    taken = f"{mean:.2f} s each, {max(times):.1f} at most"
    yield f"{right} of {len(times)} proved, {wrong} wrongly; {taken}", right >= 50 and not wrong


def speed(_: Path) -> Iterator[Finding]:
    for game in BOARD_GAMES.values():
        chance, times, exact = Chance("speed", game.name), [], []
        played = [position for _ in range(20) for position in engine_game(game, chance)]
        for position in (played[0], played[-1]):
            game.analyze(position)
        for position in chance.shuffled(played)[:60]:
            seconds, grades = stopwatch(), game.analyze(position)
            times.append(seconds())
            exact.append(statistics.mean(grade.exact for grade in grades.values()))
        median = statistics.median(times)
        yield (
            f"{game.name}: median {median:.3f} s, mean {statistics.mean(times):.3f}, "
            f"most {max(times):.2f}; {statistics.mean(exact):.0%} of moves exact",
            median < 1,
        )


PARTS = {
    "connect_four": connect_four,
    "race": race,
    "dots_and_boxes": dots_and_boxes,
    "othello": othello,
    "hex": hex_puzzles,
    "speed": speed,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parts = parser.parse_args().parts or list(PARTS)
    if not set(parts) <= set(PARTS):
        parser.error(f"choose parts from {', '.join(PARTS)}")
    if not os.environ.get("KIBITZ_REFERENCE"):
        parser.error("set KIBITZ_REFERENCE to the folder of outside answers")
    missed = False
    for part in parts:
        for line, met in PARTS[part](Path(os.environ["KIBITZ_REFERENCE"])):
            print(f"{part}: {line}{'' if met else '  MISSED'}", flush=True)
            missed |= not met
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
