"""How much of the variance of Catan's results a correction for dice and draws removes.

`python -m tools.catan_luck [MATCHES]`. It also prints the weights that the game ships.
"""

import sys

import numpy as np

from kibitz import Match
from kibitz.core import Chance
from kibitz.games import find
from kibitz.games.catan.luck import WEIGHTS, terms
from kibitz.testing import play_out

CATAN = find("catan")
TERMS = tuple(WEIGHTS)
FOLDS = 10


def luck(match):
    """By seat and term, set against the table's mean."""
    found = terms(match.options, [told.event for told in match.log])
    found = np.array([list(own.values()) for own in found])
    return found - found.mean(axis=0)


def block(number, slips):
    """One deal with the players moved round the table, as a run plays it.

    Each player is the baseline, but makes its share in `slips` of its moves at random. Returns the
    score and the luck of every seat, by match and then by player.
    """
    rows = []
    for turn in range(len(slips)):
        seated = [(seat + turn) % len(slips) for seat in range(4)]
        chance = Chance(f"{number}/{turn}", "slips")

        def policy(match, decision, seated=seated, chance=chance):
            bot = "random" if chance.fraction() < slips[seated[decision.seat]] else "baseline"
            return CATAN.bots[bot](match.view(decision.seat), decision, chance)

        match = play_out(Match(CATAN, f"luck-{number}"), policy)
        rows.append(np.column_stack([match.outcome.scores, luck(match)])[np.argsort(seated)])
    return rows


def removed(rows, means):
    """The share of the variance of `means(rows)` that weights fitted to other blocks remove."""
    rows = rows - rows.mean(axis=(0, 1)) * np.eye(1 + len(TERMS))[0]
    scores, left = means(rows)[..., 0], np.empty_like(means(rows)[..., 0])
    folds = np.arange(len(rows)) % FOLDS
    for fold in range(FOLDS):
        fitted = rows[folds != fold].reshape(-1, 1 + len(TERMS))
        weights = np.linalg.lstsq(fitted[:, 1:], fitted[:, 0], rcond=None)[0]
        left[folds == fold] = scores[folds == fold] - means(rows[folds == fold])[..., 1:] @ weights
    return 1 - left.var() / scores.var(), weights


def measure(matches, slips):
    rows = np.array([block(number, slips) for number in range(matches // len(slips))])

    def by_player(rows):
        return rows.mean(axis=1).reshape(len(rows), len(slips), -1, rows.shape[-1]).mean(axis=2)

    draws = np.random.default_rng(0).integers(len(rows), size=(200, len(rows)))
    for unit, means in (
        ("one seat's score", np.asarray),
        ("a player's score in a block", by_player),
    ):
        share, weights = removed(rows, means)
        spread = 1.96 * np.std([removed(rows[draw], means)[0] for draw in draws])
        print(f"{len(slips)} players, {unit}: {share:.0%} ± {spread:.0%} removed")
    print(*(f"{term} {weight:.4f}" for term, weight in zip(TERMS, weights, strict=True)), sep=", ")


if __name__ == "__main__":
    measure(int(sys.argv[1]) if sys.argv[1:] else 320, (0.02, 0.04, 0.06, 0.08))
