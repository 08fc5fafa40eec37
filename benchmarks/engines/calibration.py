"""Check that the oracles' estimates match results, in games that the fit never saw.

    python -m benchmarks.engines.calibration [GAME ...]

tools/calibrate.py makes the fit, and says how the positions are drawn. The exit status is 1 if a
target is missed.
"""

import numpy as np

from tools.calibrate import chosen_games, sample

from kibitz.kit.board.grades import Calibration

MOST_ERROR = 0.05
_BANDS = 5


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


if __name__ == "__main__":
    missed = False
    for game in chosen_games(__doc__):
        line, met = check(game.calibration, *sample(game, "check"))
        print(f"{game.name}: {line}{'' if met else '  MISSED'}", flush=True)
        missed |= not met
    raise SystemExit(missed)
