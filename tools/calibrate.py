"""Fit the curve from an oracle's score to an expected result, and write it to NAME.oracle.json.

    python -m tools.calibrate [GAME ...]

Each position comes from its own game between ladder engines. Its best estimated move and three
others are each played out by two equal engines, and those results are regressed on the oracle's
scores. Afterwards, raise the game's `oracle_version` and run the `calibration` benchmark.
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
_OTHER_MOVES = 3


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


def chosen_games(description: str) -> list[BoardGame]:
    """The games named on the command line, or else all that have estimates."""
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("games", nargs="*", metavar="GAME")
    names = parser.parse_args().games
    if not set(names) <= set(FINISHERS):
        parser.error(f"choose games from {', '.join(FINISHERS)}")
    return [BOARD_GAMES[name] for name in names or FINISHERS]


if __name__ == "__main__":
    for game in chosen_games(__doc__):
        scores, results = sample(game, "fit")
        calibration = fitted(scores, results)
        save(shipped(game, "oracle"), {"fit": calibration._asdict(), "moves": len(scores)})
        print(f"{game.name}: {calibration}", flush=True)
