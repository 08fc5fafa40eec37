"""Fit an engine's evaluation weights to its own games, and print them.

    python -m tools.tune connect_four

It is a logistic regression in which 100 points of evaluation are one unit of log odds. A
position's target blends its search score with those that followed, and so with the result. After
pasting new weights into the engine, measure the openings and the ladder again.
"""

import argparse
from collections.abc import Iterator
from importlib import import_module

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from support.selfplay import BOARD_GAMES

from kibitz.core import Chance
from kibitz.kit.board import PROVED, BoardGame, Level, Position
from kibitz.kit.search.jit import kernel
from kibitz.kit.search.rules import WEIGHT_BITS

_RIDGE = 1e-5
_RANDOM_PLIES = 4
_RANDOM_SHARE = 0.12  # Search meets bad positions too, so the sample must hold some.
_HINDSIGHT = 0.85


def targets(game: BoardGame, nodes: int, chance: Chance) -> Iterator[tuple[Position, float]]:
    """The positions of one game, each with its mover's expected score."""
    position, played = game.start, []
    while position.result is None:
        move, score = game.think(position, Level(nodes=nodes), chance.below(2**62))
        strayed = len(played) < _RANDOM_PLIES or chance.fraction() < _RANDOM_SHARE
        played.append((position, expit(score / 100), strayed))
        position = position.after(chance.pick(position.moves()) if strayed else move)
    target = position.result.scores[position.mover]
    for position, estimate, strayed in reversed(played):
        target = estimate if strayed else estimate + _HINDSIGHT * (1 - target - estimate)
        yield position, target


def fit(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = x @ weights
        error = np.mean(np.logaddexp(0, odds) - y * odds) + _RIDGE * weights @ weights
        return error, x.T @ (expit(odds) - y) / len(y) + 2 * _RIDGE * weights

    return minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B").x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "game", choices=["connect_four", "breakthrough_6x6", "othello_6x6", "othello_8x8"]
    )
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--nodes", type=int, default=2000)
    args = parser.parse_args()
    game = BOARD_GAMES[args.game]
    engine = import_module(f"{game.package}.engine")
    features, chance = kernel(engine.features.py_func), Chance(game.name, "tune")
    size = getattr(game.start, "size", None)

    rows, wanted = [], []
    for _ in range(args.games):
        for position, target in targets(game, args.nodes, chance):
            if size:  # Othello blends two sets of weights as the board fills.
                counts = np.array(features(*engine.encode(position), size))
                full = sum(discs.bit_count() for discs in position.discs) / size**2
                rows.append([*counts * (1 - full), *counts * full])
            elif abs(game.search(position, 1)[1]) < PROVED:
                rows.append(features(*engine.encode(position)))
            else:
                continue
            wanted.append(target)
    for weights in np.split(fit(np.array(rows, float), np.array(wanted)), 2 if size else 1):
        print(tuple(round(weight * (100 << WEIGHT_BITS)) for weight in weights))


if __name__ == "__main__":
    main()
