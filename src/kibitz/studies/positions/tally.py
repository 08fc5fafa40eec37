"""Counts how often each player found a right move, and compares players on the same positions.

A right move leaves a won position won, or a drawn position drawn.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from statistics import fmean
from typing import NamedTuple

from kibitz.kit.board import Moved
from kibitz.ratings.fit import Z
from kibitz.ratings.proportions import Lead, Share, ShareRow, lead
from kibitz.studies.base import StudyMatch
from kibitz.studies.positions.schedule import Puzzle


class Kept(ShareRow):
    random: float


class PositionsRow(Kept):
    game: str
    player: str
    forfeits: int
    by_depth: dict[str, Kept]
    lead: Lead | None


class Attempt(NamedTuple):
    depth: str
    kept: bool | None
    """Whether the player's move left a won position won, or a drawn position drawn.

    It is None if the player has not yet answered.
    """
    random: float
    forfeit: bool = False


class PositionsTally:
    def __init__(self) -> None:
        self.attempts: defaultdict[tuple[str, str], dict[str, Attempt]] = defaultdict(dict)
        """The attempts so far, by game and player, and then by the position's id."""

    def add(self, match: StudyMatch) -> None:
        puzzle = Puzzle(**match.fixture.tags.record)
        moves = [e.move for e in match.events if isinstance(e, Moved) and not e.opening]
        kept = any(move in puzzle.keeping for move in moves) if match.outcome else None
        self.attempts[match.game, match.player(puzzle.seat)][puzzle.position] = Attempt(
            puzzle.depth, kept, len(puzzle.keeping) / puzzle.legal, kept is False and not moves
        )

    def rows(self) -> list[PositionsRow]:
        done = {
            key: [a for a in own.values() if a.kept is not None]
            for key, own in self.attempts.items()
        }
        rates = {key: fmean(bool(a.kept) for a in own) for key, own in done.items() if own}
        order, rows = sorted(rates, key=lambda key: (key[0], -rates[key], key[1])), []
        for key, after in zip_longest(order, order[1:]):
            own, depths = self.attempts[key], sorted({attempt.depth for attempt in done[key]})
            row: PositionsRow = {
                "game": key[0],
                "player": key[1],
                **_kept(list(own.values())),
                "forfeits": sum(attempt.forfeit for attempt in done[key]),
                "by_depth": {d: _kept([a for a in own.values() if a.depth == d]) for d in depths},
                "lead": _lead(own, self.attempts[after], after[1])
                if after and after[0] == key[0]
                else None,
            }
            rows.append(row)
        return rows


def _kept(attempts: Sequence[Attempt]) -> Kept:
    done = [attempt for attempt in attempts if attempt.kept is not None]
    share = Share(undecided=len(attempts) - len(done))
    for attempt in done:
        share.add(bool(attempt.kept), 1)
    return {**share.row(), "random": round(fmean(attempt.random for attempt in done), 4)}


def _lead(one: Mapping[str, Attempt], two: Mapping[str, Attempt], over: str) -> Lead | None:
    """Returns how much more often one player found a right move than another did.

    `one` and `two` hold the two players' attempts, and `over` is the second player's name. Only
    positions that both were given count. The interval is widened to cover any outcome of the
    attempts that are still unanswered.
    """
    pairs = [(one[position].kept, two[position].kept) for position in one if position in two]
    gaps = [mine - theirs for mine, theirs in pairs if mine is not None and theirs is not None]
    if not gaps:
        return None
    worst = [(mine == 1) - (theirs != 0) for mine, theirs in pairs]
    best = [(mine != 0) - (theirs == 1) for mine, theirs in pairs]
    low, high = min(_end(gaps, -1), _end(worst, -1)), max(_end(gaps, 1), _end(best, 1))
    return lead(over, {"by": round(fmean(gaps), 4), "low": low, "high": high})


def _end(gaps: Sequence[int], sign: int) -> float:
    """Returns one end of Bonett and Price's 95% interval for a paired difference in rates.

    Each of `gaps` is 1, 0 or -1, for one pair. `sign` is -1 for the low end and 1 for the high end.
    """
    ahead, behind = ((gaps.count(gap) + 1) / (len(gaps) + 2) for gap in (1, -1))
    half = Z * math.sqrt((ahead + behind - (ahead - behind) ** 2) / (len(gaps) + 2))
    return round(max(-1, min(1, ahead - behind + sign * half)), 4)
