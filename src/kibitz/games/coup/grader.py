"""Coup's grader.

It values each option by the score that a strong player (`bot/reference`) could expect after
choosing it.
"""

import math
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from kibitz.core import Chance, Decision, Grader, View, name
from kibitz.games.coup import features
from kibitz.games.coup import knowledge as kn
from kibitz.games.coup import moves as mv
from kibitz.games.coup.bots import baseline
from kibitz.games.coup.cards import CHARACTERS
from kibitz.games.coup.features import BEST, HABIT, ODDS, TYPICAL
from kibitz.games.coup.state import CoupState

WEIGHTS = Path(__file__).with_name("grader.npz")
_HALVING_STAKE = 0.15


def values(view: View[CoupState], decision: Decision) -> dict[str, float]:
    return _Estimates(view, decision).scores(BEST) if decision.options else {}


def edges(view: View[CoupState], decision: Decision) -> dict[str, float]:
    """Returns how much better each option is than a typical bot's choice, assuming that the seat
    plays like a typical bot afterwards.

    Over a match, these differences for the chosen options add up to the seat's expected score minus
    a typical bot's. A few decisions with much at stake would cause most of the noise in that sum,
    so the differences at those decisions are scaled down.
    """
    if not decision.options:
        return {}
    estimates = _Estimates(view, decision)
    scores, habits = estimates.scores(TYPICAL), estimates.habits()
    usual = sum(habits[option] * score for option, score in scores.items())
    stake = sum(habits[option] * (score - usual) ** 2 for option, score in scores.items()) ** 0.5
    scale = _HALVING_STAKE / (_HALVING_STAKE + stake)
    return {option: (score - usual) * scale for option, score in scores.items()}


def odds(view: View[CoupState], decision: Decision, option: str) -> dict[str, float]:
    estimates, found = _Estimates(view, decision), {}
    chances, seats, turn = estimates.chances(ODDS), estimates.seats, estimates.turn
    if "challenge" in chances:
        claim = f"{name(kn.claimant(turn))}'s claim to the {CHARACTERS[turn.claim]} is false"
        found[claim] = chances["challenge"] if kn.unseen(seats, turn, turn.claim) else 1.0
    if _is_bluff(view, option):
        found[f'the bluff "{option}" is challenged'] = chances[option]
    return found


def kind(view: View[CoupState], decision: Decision, chosen: str, best: str) -> str:
    if _is_bluff(view, chosen):
        return "bluff"
    if decision.kind == "respond":
        return "challenge" if "challenge" in (chosen, best) else "block"
    return decision.kind if decision.kind in ("action", "challenge", "block") else "card kept"


def reference(view: View[CoupState], decision: Decision, chance: Chance) -> str:
    """A bot that always takes the option that `values` rates highest.

    The values assume that the seat goes on to play like this bot.
    """
    found = values(view, decision)
    return max(found, key=found.__getitem__) if found else baseline(view, decision, chance)


def _is_bluff(view: View[CoupState], option: str) -> bool:
    card = mv.claim_of(mv.number_of(option, view.state.after(view.seat)))
    return card != mv.NONE and CHARACTERS[card] not in view.state.hands[view.seat]


class _Estimates:
    """The network's estimates for each option of one decision."""

    def __init__(self, view: View[CoupState], decision: Decision) -> None:
        self.seats, self.turn = kn.known(view, decision)
        self._state, rivals = view.state, view.state.after(view.seat)
        self._moves = {option: mv.number_of(option, rivals) for option in decision.options or ()}
        row = [0.0] * features.WIDTH
        features.describe(self.seats, self.turn, row)
        self._outputs = _network()(row)

    def scores(self, output: int) -> dict[str, float]:
        """Turns one of the network's outputs, BEST or TYPICAL, into the expected final score for
        each option.

        The network estimates only the fraction of living rivals outlasted, so the seats already out
        are added.
        """
        outlasted, opponents = len(self._state.out), self._state.seats - 1
        return {
            option: (outlasted + share * (opponents - outlasted)) / opponents
            for option, share in self.chances(output).items()
        }

    def chances(self, output: int) -> dict[str, float]:
        logits = self._logits(output)
        return {option: 0.5 + 0.5 * math.tanh(logit / 2) for option, logit in logits.items()}

    def habits(self) -> dict[str, float]:
        logits = self._logits(HABIT)
        most = max(logits.values())
        weights = {option: math.exp(logit - most) for option, logit in logits.items()}
        total = sum(weights.values())
        return {option: weight / total for option, weight in weights.items()}

    def _logits(self, output: int) -> dict[str, float]:
        first = output * mv.MOVES
        return {option: self._outputs[first + move] for option, move in self._moves.items()}


@cache
def _network() -> Callable[[list[float]], list[float]]:
    # The import is put off until here because it loads NumPy, which is slow.
    from kibitz.games.coup import network

    return partial(network.logits, network.load(WEIGHTS))


GRADER = Grader(values=values, version=1, edges=edges, kind=kind, odds=odds)
