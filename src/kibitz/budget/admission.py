"""Decides which blocks the budget may be spent on, so that the money ends up in rated matches.

Only whole blocks are rated. So blocks are funded in the order in which they began, each at the
high end of its forecast, and a block that is not funded waits. If no block can be funded, but one
will probably fit, that block is played on trial with a small share of the budget. The trial either
narrows the forecast enough to fund the block, or ends by naming a budget that would.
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
"""How many standard deviations above its forecast a block is funded."""
_FIRST_TRIAL, _LATER_TRIAL = 0.24, 0.08
"""The share of the budget that trials may risk, before and after the first block is whole."""
_REVIEW_EVERY = 0.005
"""The share of the budget that may be spent before the funding is worked out again."""


class Need(NamedTuple):
    """The dollars that it will take to finish some matches."""

    low: float = 0
    likely: float = 0
    shared_margin: float = 0
    """For an error in the forecast, which would hit all the matches alike."""
    own_margins_squared: float = 0
    """For the luck of each match, which evens out over many."""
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
    matches: Sequence[Fixture]
    left: list[Fixture]
    """Those of its matches that are unfinished."""
    was_funded: bool = False
    is_dropped: bool = False
    """Its trial is over, and it waits for a higher budget."""


@dataclass
class Funding:
    costs: Costs
    ledger: Ledger
    has_whole_block: bool = False
    blocks: dict[str, _Block] = field(default_factory=dict)
    """Those that have been let in and are unfinished, oldest first."""
    parked: set[str] = field(default_factory=set)
    """The blocks of paused players. Money is kept for them, and none is put on trial."""
    _funded: set[str] = field(default_factory=set)
    _need: Need = field(default_factory=Need)
    """Of the funded blocks together."""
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
        """The match needs no more money, because it has been `played` out or was set aside."""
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
        # One finished match says more about the cost than several that have only begun.
        is_measured = self.costs.is_measured(fixture)
        return not is_measured or self._is_past_trial(self._trial) or fixture == self._trial.left[0]

    def has_room_for(self, fixtures: Sequence[Fixture]) -> bool:
        """Whether to start a new block now. Raises `OutOfBudget` if waiting cannot make room."""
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
        """Why each block that has been let in, and has no paused player, cannot go on."""
        stopped = (block for name, block in self.blocks.items() if name not in self.parked)
        return [self._shortfall(block) for block in stopped]

    def _review(self) -> None:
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
        """Fund the block if the money covers it as well as all the blocks before it."""
        if self._budget < math.inf:
            need = self._need_of(block.left)
            together = self._need.plus(need)
            if need.high and (self._trial or self._some_wait or together.high > self.ledger.left):
                return False
            self._need, block.was_funded, block.is_dropped = together, True, False
        self._funded.add(block.left[0].block)
        return True

    def _deserves_trial(self, block: _Block) -> bool:
        need = self._need_of(block.left)
        if self._is_past_trial(block):
            return need.low <= self.ledger.left
        hoped = need.likely if self.costs.is_measured(block.left[0]) else need.low
        if hoped + need.worst_call > self.ledger.left:
            return False
        # Stopping is sure to rate nothing, so the first block needs only half the usual margin.
        is_probable = not self.has_whole_block and (need.likely + need.high) / 2 <= self.ledger.left
        if block.was_funded or is_probable:
            return True
        # A trial of a game whose cost is known has nothing to learn, so it has to fit whole.
        is_known = self.has_whole_block and self.costs.has_finished(block.left[0])
        ahead = need.likely if is_known else self._one_step(block.left[0])
        unfunded = (each for name, each in self.blocks.items() if name not in self._funded)
        return self._spent_on(unfunded) + ahead <= self._allowance

    @property
    def _allowance(self) -> float:
        return (_LATER_TRIAL if self.has_whole_block else _FIRST_TRIAL) * self._budget

    def _is_past_trial(self, block: _Block) -> bool:
        """So much has gone into the block that the best hope for that money is to finish it."""
        return self._spent_on([block]) > self._allowance

    def _spent_on(self, blocks: Iterable[_Block]) -> float:
        return sum(self.costs.spent_on(match.id) for block in blocks for match in block.matches)

    def _one_step(self, fixture: Fixture) -> float:
        """The dollars for a step at which every seat is asked at once, as in a vote."""
        seats = (self.costs.seat(fixture.game, player) for player in fixture.players)
        return sum(seat.dollars / seat.calls for seat in seats if seat.dollars and seat.replies)

    def _need_of(self, fixtures: Iterable[Fixture]) -> Need:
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
        need, game = self._need_of(block.left), title_of(block.left[0].game)
        what = f"a match of {game}"
        if (size := len(block.matches)) > 1:
            what = f"a block of {size} matches of {game} (only whole blocks are rated)"
        # A tenth more allows for the forecast moving a little once play goes on.
        needed = 1.1 * need.high
        left = dollars(max(0, self.ledger.left))
        verb = "finishing" if self._spent_on([block]) else "playing"
        return OutOfBudget(
            f"{left} of the ${self._budget:g} budget is left, and {verb} {what} will probably "
            f"take {dollars(need.likely)}, or at most about {dollars(need.high)}. "
            f"{self.ledger.how_to_go_on(needed)}",
            needed,
        )
