"""Check that the oracles' estimates match results, in games that the fit never saw.

    python -m benchmarks.engines.calibrate [GAME ...]
    python -m benchmarks.engines.calibrate --fit [GAME ...]

Each position comes from its own game between ladder engines. Its best estimated move and three
others are each played out by two equal engines. `--fit` first regresses such results on the
oracle's scores, and writes NAME.oracle.json; raise the game's `oracle_version` after that. The
exit status is 1 if a target is missed.
"""

import argparse
from collections.abc import Iterator
from importlib import import_module
from itertools import count, islice

import numpy as np

from support.selfplay import BOARD_GAMES, save, shipped
from tools.tune import fit

from kibitz.core import Chance
from kibitz.kit.board import PROVED, BoardGame, Grade, Level, Position
from kibitz.kit.board.engines import choose
from kibitz.kit.board.grades import Calibration

FINISHERS = {
    "othello_6x6": Level(nodes=50_000),
    "othello_8x8": Level(nodes=20_000),
    "breakthrough_6x6": Level(nodes=50_000),
    "hex_7x7": Level(nodes=2_000),
    "gomoku_19x19": Level(nodes=8_000),
}
"""The engine that plays both sides to a result."""
POSITIONS = 200
MOST_ERROR = 0.05
_OTHER_MOVES = 3
_BANDS = 5


def engine_game(game: BoardGame, chance: Chance) -> Iterator[Position]:
    """The unfinished positions of a game between two ladder engines, from a stock opening."""
    position = game.start.after(*chance.pick(game.openings))
    levels = [game.levels[chance.pick("23456")] for _ in range(2)]
    while position.result is None:
        yield position
        position = position.after(choose(game.think, levels[position.mover], position, chance))


def result(game: BoardGame, position: Position, seat: int, chance: Chance) -> float:
    while position.result is None:
        move, score = game.think(position, FINISHERS[game.name], chance.below(2**62))
        if abs(score) > PROVED:
            return float((score > 0) == (position.mover == seat))
        position = position.after(move)
    return position.result.scores[seat]


def trials(game: BoardGame, purpose: str) -> Iterator[list[tuple[float, float]]]:
    """For one position after another, some moves' scores and results."""
    oracle = import_module(f"{game.package}.oracle")
    for number in count():
        chance = Chance(f"{purpose}/{number}", game.name)
        position = chance.pick(list(engine_game(game, chance)))
        scores = {m: s for m, s in oracle.analyze(position).items() if not isinstance(s, Grade)}
        if scores:
            best, *rest = sorted(scores, key=lambda move: -scores[move])
            yield [
                (scores[move], result(game, position.after(move), position.mover, chance))
                for move in (best, *chance.shuffled(rest)[:_OTHER_MOVES])
            ]


def sample(game: BoardGame, purpose: str) -> np.ndarray:
    """A row of scores, and a row of results."""
    return np.concatenate(list(islice(trials(game, purpose), POSITIONS))).T


def fitted(scores: np.ndarray, results: np.ndarray) -> Calibration:
    weights = fit(np.array([(1, Calibration.damped(score)) for score in scores]), results)
    return Calibration(*weights.round(3).tolist())


def check(calibration: Calibration, scores: np.ndarray, results: np.ndarray) -> tuple[str, bool]:
    """The error is the mean gap between estimates and results, in bands of equally many moves."""
    estimates = np.array([calibration.estimate(score).value for score in scores])
    bands = np.array_split(np.argsort(scores, kind="stable"), _BANDS)
    means = [(estimates[band].mean(), results[band].mean()) for band in bands]
    error = np.mean([abs(said - got) for said, got in means])
    brier, blind = np.mean((estimates - results) ** 2), results.var()
    shown = ", ".join(f"{said:.2f} got {got:.2f}" for said, got in means)
    line = f"{len(scores)} moves, error {error:.3f}, Brier {brier:.3f} ({blind:.3f} blind); {shown}"
    return line, bool(error <= MOST_ERROR and brier < blind)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("games", nargs="*", metavar="GAME")
    parser.add_argument("--fit", action="store_true")
    args = parser.parse_args()
    if not set(args.games) <= set(FINISHERS):
        parser.error(f"choose games from {', '.join(FINISHERS)}")
    missed = False
    for name in args.games or FINISHERS:
        game = BOARD_GAMES[name]
        calibration = game.calibration
        if args.fit:
            scores, results = sample(game, "fit")
            calibration = fitted(scores, results)
            save(shipped(game, "oracle"), {"fit": calibration._asdict(), "moves": len(scores)})
        line, met = check(calibration, *sample(game, "check"))
        print(f"{name}: {line}{'' if met else '  MISSED'}", flush=True)
        missed |= not met
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
