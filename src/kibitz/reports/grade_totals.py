"""Adds up graded decisions by game, player and measure, for the report's `grades`."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any, Self, TypedDict, cast

from kibitz.ratings.means import Mean
from kibitz.ratings.proportions import Gap, Lead, Share, ShareRow, lead
from kibitz.reports.grades import GradedDecision

_MISTAKES_KEPT = 10


class GradeRow(ShareRow):
    game: str
    player: str
    name: str
    """The measure, such as "blunders" or "value_lost"."""
    lead: Lead | None
    """How far the player is ahead of the next best player by this measure."""
    random: float
    """What random play would have scored in the same decisions."""


class Mistake(TypedDict):
    match: str
    step: int
    seat: int
    kind: str
    asked: str
    action: str
    best_action: str
    value: float
    loss: float
    odds: Mapping[str, float]


class KindRow(TypedDict):
    kind: str
    hits: float
    chances: int


class EstimateRow(GradeRow):
    """A report row on how much expected score a player gave up by its decisions.

    The figures are estimates, for a game that has no solver.

    Its `lead` compares players by `edge`, which is their gain over typical play.
    """

    per_match: ShareRow
    edge: ShareRow
    kinds: list[KindRow]
    moments: list[Mistake]


class _Errors:
    """Adds up one player's errors of one kind, such as blunders, in a game that a solver grades."""

    def __init__(self) -> None:
        self.share, self.at_random = Share(), 0.0

    def add(self, errors: Sequence[Sequence[float]]) -> None:
        """Adds one match.

        `errors` has a pair for each move: the error of the move played, and the average error of a
        random move in the same position.
        """
        self.share.add(sum(own for own, _ in errors), len(errors))
        self.at_random += sum(at_random for _, at_random in errors)

    @property
    def strength(self) -> float:
        return -self.share.rate

    def gap_to(self, other: Self) -> Gap:
        return other.share.less(self.share)

    def row(self, ahead: Lead | None) -> dict[str, Any]:
        random = round(self.at_random / self.share.chances, 4)
        return {**self.share.row(), "lead": ahead, "random": random}


class _Estimates:
    """Adds up one player's estimated grades in one game that has no solver.

    It counts the value lost against the best options, and the edge, which is the gain over typical
    play.
    """

    def __init__(self) -> None:
        self.per_decision, self.per_match, self.edge = Mean(0, 1), Mean(0, 2), Mean(-2, 2)
        self.at_random = 0.0
        self.lost_by_kind: defaultdict[str, float] = defaultdict(float)
        self.made_by_kind: Counter[str] = Counter()
        self.worst: list[Mistake] = []

    def add(self, match_id: str | None, seats: int, decisions: Sequence[GradedDecision]) -> None:
        """Adds the player's `decisions` from one match. `seats` is how many seats it held there."""
        lost = math.fsum(each.loss for each in decisions)
        self.per_decision.add(lost, len(decisions))
        self.per_match.add(lost, seats)
        self.edge.add(math.fsum(each.edge for each in decisions), seats)
        for each in decisions:
            self.at_random += each.at_random
            self.lost_by_kind[each.kind] += each.loss
            self.made_by_kind[each.kind] += 1
        if match_id:
            self.worst += [_mistake(match_id, each) for each in decisions if each.clearly_worse]
        self.worst.sort(key=lambda mistake: -mistake["loss"])
        del self.worst[_MISTAKES_KEPT:]

    @property
    def strength(self) -> float:
        return self.edge.rate

    def gap_to(self, other: Self) -> Gap:
        return self.edge.less(other.edge)

    def row(self, ahead: Lead | None) -> dict[str, Any]:
        return {
            **self.per_decision.row(),
            "random": round(self.at_random / self.per_decision.chances, 4),
            "per_match": self.per_match.row(),
            "edge": self.edge.row(),
            "lead": ahead,
            "kinds": [
                {"kind": kind, "hits": round(self.lost_by_kind[kind], 4), "chances": count}
                for kind, count in sorted(self.made_by_kind.items())
            ],
            "moments": self.worst,
        }


def _mistake(match_id: str, graded: GradedDecision) -> Mistake:
    return {
        "match": match_id,
        "step": graded.step,
        "seat": graded.seat,
        "kind": graded.kind,
        "asked": graded.asked,
        "action": graded.move,
        "best_action": graded.best_move,
        "value": graded.value,
        "loss": graded.loss,
        "odds": graded.odds,
    }


class GradeTotals:
    def __init__(self) -> None:
        # Both are keyed by game, measure and player.
        self._errors: defaultdict[tuple[str, str, str], _Errors] = defaultdict(_Errors)
        self._estimates: defaultdict[tuple[str, str, str], _Estimates] = defaultdict(_Estimates)

    def add(
        self,
        match_id: str | None,
        game: str,
        players: Sequence[str],
        decisions: Iterable[GradedDecision],
    ) -> None:
        """Adds the graded decisions of one match.

        Confidence intervals treat one match's decisions as related, not as independent. If
        `match_id` is None, the decisions are counted, but none is listed among the worst mistakes.
        """
        errors, estimated = defaultdict(list), defaultdict(list)
        for decision in decisions:
            player = players[decision.seat]
            if decision.measures is None:
                estimated[player].append(decision)
            else:
                for measure, error in decision.measures.items():
                    errors[game, measure, player].append(error)
        for key, own in errors.items():
            self._errors[key].add(own)
        for player, made in estimated.items():
            self._estimates[game, "value_lost", player].add(match_id, players.count(player), made)

    def rows(self) -> list[GradeRow]:
        return [*_ranked(self._errors), *_ranked(self._estimates)]


def _ranked(totals: Mapping[tuple[str, str, str], Any]) -> Iterator[GradeRow]:
    """Yields the strongest player first in each game and measure, with its lead over the next."""
    order = sorted(totals, key=lambda key: (key[:2], -totals[key].strength, key[2]))
    for key, below in zip_longest(order, order[1:]):
        (game, measure, player), own, ahead = key, totals[key], None
        if below and below[:2] == key[:2]:
            ahead = lead(below[2], own.gap_to(totals[below]))
        yield cast(GradeRow, {"game": game, "player": player, "name": measure, **own.row(ahead)})
