"""Decides which matches the budget may be spent on, so that the money ends up in rated matches.

A block is a group of matches that is rated only once all of them have finished. Blocks are
therefore funded whole, in the order in which they began. To fund a block is to set aside the high
end of its forecast cost, and a block that is not funded waits.

If no block can be funded, but one will probably fit, that block is played on trial with a small
share of the budget. The trial either narrows the forecast enough to fund the block, or ends by
telling the user what budget would be enough.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from kibitz.budget.costs import Costs
from kibitz.budget.ledger import Ledger, OutOfBudget
from kibitz.journal.records import Fixture
from kibitz.layout.sections import dollars, title_of

_SURE = 2.0
"""A block of matches is funded only if the money covers its forecast plus this many standard
deviations.
"""
_FIRST_TRIAL, _LATER_TRIAL = 0.24, 0.08
"""The share of the budget that may be spent on trials, which start a group of matches (a block)
that the money may not cover, in order to measure its cost.

The first figure applies until the run has finished one block, and the second after that.
"""
_REVIEW_EVERY = 0.005
"""Each time this share of the budget has been spent, the run decides afresh which matches the
remaining money covers.
"""


class Need(NamedTuple):
    """A forecast of the dollars that it will take to finish some matches."""

    low: float = 0
    likely: float = 0
    shared_margin: float = 0
    """The dollars added in case the forecast itself is wrong.

    Such an error affects every match alike, so these margins add up in full.
    """
    own_margins_squared: float = 0
    """The sum of the squares of each match's margin for running long by chance.

    Squares are summed because such luck evens out over many matches.
    """
    worst_call: float = 0

    @property
    def high(self) -> float:
        margin = math.sqrt(self.shared_margin**2 + self.own_margins_squared)
        return self.likely + margin + self.worst_call

    def plus(self, other: Self) -> "Need":
        sums = (mine + theirs for mine, theirs in zip(self[:-1], other[:-1], strict=True))
        return Need(*sums)._replace(worst_call=max(self.worst_call, other.worst_call))


@dataclass
class _Block:
    """A group of matches that is rated only once all of them have finished."""

    matches: Sequence[Fixture]
    left: list[Fixture]
    """The block's matches that are unfinished."""
    was_funded: bool = False
    is_dropped: bool = False
    """Whether the block has been given up as too expensive. It then waits for a higher budget."""


@dataclass
class Funding:
    """Decides which blocks (groups of matches that are rated together) may spend money.

    A block is funded if the budget covers the high end of its forecast cost. If no block is funded,
    one may be played on trial, with a small share of the budget, to improve the forecast.
    """

    costs: Costs
    ledger: Ledger
    has_whole_block: bool = False
    blocks: dict[str, _Block] = field(default_factory=dict)
    """The unfinished blocks that have been admitted to play, by id and oldest first."""
    parked: set[str] = field(default_factory=set)
    """The ids of the blocks (groups of matches) that have a paused player.

    Money is kept for these blocks if the budget covers them, but they are never chosen to be played
    just to measure their cost.
    """
    _funded: set[str] = field(default_factory=set)
    _need: Need = field(default_factory=Need)
    """The forecast cost of finishing all the funded blocks."""
    _trial: _Block | None = None
    _some_wait: bool = False
    _reviewed_at: tuple[int, float, int] | None = None
    _finished: int = 0

    def __post_init__(self) -> None:
        self._budget = math.inf if self.ledger.budget is None else self.ledger.budget

    def let_in(self, matches: Sequence[Fixture], left: Sequence[Fixture]) -> None:
        self.blocks[left[0].block] = block = _Block(matches, list(left))
        if not self._fund(block):
            self._reviewed_at = None

    def finished(self, fixture: Fixture, *, played: bool = True) -> None:
        """Records that a match needs no more money.

        `played` is True if it was played to its end, and False if it was given up.
        """
        block = self.blocks[fixture.block]
        block.left.remove(fixture)
        self._finished += 1
        if not block.left:
            del self.blocks[fixture.block]
            self._funded.discard(fixture.block)
            self.has_whole_block |= played
        if self._trial or self._some_wait or not self._funded:
            self._reviewed_at = None

    def park(self, block_id: str) -> None:
        self.parked.add(block_id)
        self._reviewed_at = None

    def allows(self, fixture: Fixture) -> bool:
        """Whether the match may make its next call."""
        self._review()
        if fixture.block in self._funded:
            return True
        if self._trial is None or fixture not in self._trial.left:
            return False
        # This block is on trial: it is being played to measure its cost. Once the lengths of its
        # players' replies are known, it plays one match at a time, because one finished match says
        # more about the cost than several that have only begun.
        is_measured = self.costs.is_measured(fixture)
        return not is_measured or self._is_past_trial(self._trial) or fixture == self._trial.left[0]

    def has_room_for(self, fixtures: Sequence[Fixture]) -> bool:
        """Whether the budget lets these matches start now, as one group (a block).

        Raises `OutOfBudget` if waiting for other blocks to end would not free enough money.
        """
        if self._budget == math.inf:
            return True
        self._review()
        block = _Block(fixtures, list(fixtures))
        need = self._need_of(block.left)
        if not need.high:
            return True
        if not (self._trial or self._some_wait) and self._need.plus(need).high <= self.ledger.left:
            return True
        if need.high > self.ledger.left and not self._deserves_trial(block):
            raise self._shortfall(block)
        return not (self._funded or self._trial)

    def shortfalls(self) -> list[OutOfBudget]:
        """Returns an error for each unfinished block (group of matches), saying how much more money
        it needs.

        Blocks with a paused player are left out.
        """
        stopped = (block for name, block in self.blocks.items() if name not in self.parked)
        return [self._shortfall(block) for block in stopped]

    def _review(self) -> None:
        """Works out again which blocks (groups of matches) the remaining money covers.

        If it covers none, one block may be put on trial, which means playing it to measure its
        cost. Nothing is done if little has changed since the last review.
        """
        if self._budget == math.inf:
            return
        if self._reviewed_at and not self._trial:
            revision, spent, finished = self._reviewed_at
            is_recent = self.ledger.spent - spent <= _REVIEW_EVERY * self._budget
            is_recent &= self._finished - finished <= len(self.blocks) // 20
            if is_recent and revision == self.costs.revision:
                return
        self._reviewed_at = (self.costs.revision, self.ledger.spent, self._finished)
        self._funded, self._need, self._trial, self._some_wait = set(), Need(), None, False
        for name, block in self.blocks.items():
            if self._fund(block) or name in self.parked or block.is_dropped:
                continue
            if (
                not self._deserves_trial(block)
                and self._need_of(block.left).high > self.ledger.left
            ):
                block.is_dropped = not self._funded - self.parked
            elif self._trial or self._funded - self.parked:
                self._some_wait = True
            else:
                self._trial = block

    def _fund(self, block: _Block) -> bool:
        """Sets money aside for a block (a group of matches), if enough is left after the blocks
        before it. Returns whether it did.
        """
        if self._budget < math.inf:
            need = self._need_of(block.left)
            together = self._need.plus(need)
            if need.high and (self._trial or self._some_wait or together.high > self.ledger.left):
                return False
            self._need, block.was_funded, block.is_dropped = together, True, False
        self._funded.add(block.left[0].block)
        return True

    def _deserves_trial(self, block: _Block) -> bool:
        """Whether to play a block (a group of matches) on trial: that is, to play it although the
        money may not cover it, in order to learn what it really costs.
        """
        need = self._need_of(block.left)
        if self._is_past_trial(block):
            return need.low <= self.ledger.left
        hoped = need.likely if self.costs.is_measured(block.left[0]) else need.low
        if hoped + need.worst_call > self.ledger.left:
            return False
        # Until one block has finished, stopping would leave nothing rated at all. The first block
        # therefore needs only half the usual safety margin.
        is_probable = not self.has_whole_block and (need.likely + need.high) / 2 <= self.ledger.left
        if block.was_funded or is_probable:
            return True
        # If the game's cost is already known, playing more would teach nothing. The money allowed
        # for such trials must then cover the whole rest of the block, and not just its next round
        # of calls.
        is_known = self.has_whole_block and self.costs.has_finished(block.left[0])
        ahead = need.likely if is_known else self._one_step(block.left[0])
        unfunded = (each for name, each in self.blocks.items() if name not in self._funded)
        return self._spent_on(unfunded) + ahead <= self._allowance

    @property
    def _allowance(self) -> float:
        return (_LATER_TRIAL if self.has_whole_block else _FIRST_TRIAL) * self._budget

    def _is_past_trial(self, block: _Block) -> bool:
        """Whether the block (a group of matches) has already cost more than may be spent on just
        measuring its cost.

        Finishing it is then the best hope of getting something for that money.
        """
        return self._spent_on([block]) > self._allowance

    def _spent_on(self, blocks: Iterable[_Block]) -> float:
        return sum(self.costs.spent_on(match.id) for block in blocks for match in block.matches)

    def _one_step(self, fixture: Fixture) -> float:
        """Returns the forecast dollars for asking every seat of the match once, as in a vote."""
        seats = (self.costs.seat(fixture.game, player) for player in fixture.players)
        return sum(seat.dollars / seat.calls for seat in seats if seat.dollars and seat.replies)

    def _need_of(self, fixtures: Iterable[Fixture]) -> Need:
        """Forecasts the dollars that it will take to finish these matches."""
        need = Need()
        for fixture in fixtures:
            seats = [self.costs.seat(fixture.game, player) for player in fixture.players]
            whole, spent = sum(seat.dollars or 0 for seat in seats), self.costs.spent_on(fixture.id)
            if not whole:
                continue
            doubt = sum((seat.dollars or 0) * seat.doubt for seat in seats) / whole
            spread = self.costs.spread(fixture.game)
            one = Need(
                low=max(0, whole * math.exp(-_SURE * math.hypot(doubt, spread)) - spent),
                # The further a match has overrun its forecast, the longer it is likely to go on.
                likely=max(whole - spent, whole / 4, spent - whole),
                shared_margin=whole * math.expm1(_SURE * doubt),
                own_margins_squared=(whole * math.expm1(_SURE * spread)) ** 2,
                worst_call=max(seat.worst_call for seat in seats),
            )
            need = need.plus(one)
        return need

    def _shortfall(self, block: _Block) -> OutOfBudget:
        """Builds the error that tells the user how much budget this group of matches needs."""
        need, game = self._need_of(block.left), title_of(block.left[0].game)
        what = f"a match of {game}"
        if (size := len(block.matches)) > 1:
            what = f"a block of {size} matches of {game} (only whole blocks are rated)"
        # Ask for a tenth more than the forecast, which may rise a little once play continues.
        needed = 1.1 * need.high
        left = dollars(max(0, self.ledger.left))
        verb = "finishing" if self._spent_on([block]) else "playing"
        return OutOfBudget(
            f"{left} of the ${self._budget:g} budget is left, and {verb} {what} will probably "
            f"take {dollars(need.likely)}, or at most about {dollars(need.high)}. "
            f"{self.ledger.how_to_go_on(needed)}",
            needed,
        )
