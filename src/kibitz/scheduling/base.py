"""Defines the base class of schedules, which decide the blocks of matches to play next.

A block is a set of matches on one deal, in which the players take turns in the seats.
"""

import math
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import permutations
from statistics import fmean
from typing import Any, ClassVar, Protocol

from kibitz.core import Chance, Game
from kibitz.core.players import Reply, SeatContext
from kibitz.journal.reader import Journal
from kibitz.journal.records import Block, ScheduledBlock
from kibitz.journal.writer import Writer
from kibitz.players.attempts import Question
from kibitz.players.settings import PlayerSettings
from kibitz.ratings.copy_bias import CopyBias
from kibitz.ratings.likelihood import Finish
from kibitz.ratings.standings import Standings, standings
from kibitz.scheduling.blocks import Seating
from kibitz.scheduling.settings import OPEN_ENDED, ScheduleSettings

SeatCost = Callable[[str, str], float]
"""A function that takes a game and a player, and returns the expected dollars for one seat in one
match.
"""
MIXED_EVERY = 10
"""One in this many of a player's blocks (sets of matches on one deal) is mixed.

In a mixed block, two players share the seats at random, to test whether each recognises its other
seats. See `Seating.mixtures`. Such blocks are rare because they tell little about the ratings.
"""
_MIXED_FIRST = 3
"""How many blocks of matches a player plays before its first block with randomly shared seats."""
Job = Callable[[], Awaitable[None]]
FIRST_STAGE = 128
"""The most matches to start before any result is in, if the schedule depends on results."""


class RunAccess(Protocol):
    """The parts of an open run that a schedule may use in set-up jobs, which are work that must be
    done before matches, such as asking players for their plans.
    """

    journal: Journal
    writer: Writer

    def context_for(self, job: str, game: str, player: str) -> SeatContext:
        """Returns a context for the job's model calls, holding any that are already stored."""

    async def ask(self, player: str, context: SeatContext, question: Question) -> Reply: ...


class Schedule:
    """Decides which blocks of one game to play. A block is a set of matches on one deal.

    All its state comes from calls to `scheduled` and `finished`, so a resumed run can rebuild it
    from the journal.
    """

    learns: ClassVar[bool] = False
    """Whether the blocks that it proposes depend on earlier results."""
    seats_copies: ClassVar[bool] = False
    """Whether the schedule puts one player in many seats of a match, whatever `seating` is set to.
    """
    brings_opponent: ClassVar[bool] = False
    """Whether each match has just one of the experiment's players, against an opponent that the
    schedule supplies, such as an engine.
    """
    rehearsal_options: ClassVar[Mapping[str, Any]] = {}
    """Game options for the sample matches that are played to estimate a run's cost. They make the
    sample matches as long as this schedule's real ones.
    """

    def __init__(
        self,
        game: Game[Any, Any],
        experiment: ScheduleSettings,
        seat_cost: SeatCost = lambda *_: 0.0,
    ) -> None:
        self.game = game
        self.experiment = experiment
        self.seat_cost = seat_cost
        self.seating = Seating(game, experiment, copies=self.seats_copies)
        self.players = sorted(experiment.players)
        self.blocks = 0
        self.matches = 0
        self.appearances: Counter[str] = Counter()
        """The number of matches scheduled, by player."""
        self.meetings: Counter[tuple[str, str]] = Counter()
        """The number of blocks scheduled, by pair of players. Each pair is there in both orders."""
        self._unmixed: Counter[str] = Counter()
        """A counter for each player that says when its next mixed block (one with randomly shared
        seats) is due. Every block adds 1, and a mixed block also subtracts `MIXED_EVERY`.
        """
        self.knows_copies: dict[str, CopyBias] = {}
        """For each player tested so far, the verdict on whether it recognises the other seats that
        it fills.
        """
        self.open: dict[str, Block] = {}
        """The blocks that are scheduled and not yet finished, by id."""
        self.results = Standings(game.name)
        self._widest = (0, math.inf)

    @property
    def target(self) -> int:
        """The number of matches to play, before rounding up to whole blocks."""
        return self.experiment.target(self.game.name)

    @property
    def open_ended(self) -> bool:
        """Whether the run has no set number of matches, and ends when its ratings are precise
        enough or its budget is spent.
        """
        return self.game.name not in self.experiment.matches and self.target == OPEN_ENDED

    @property
    def done(self) -> int:
        """The number of matches in finished blocks."""
        return self.matches - sum(block.size for block in self.open.values())

    def stages(self, matches: float) -> float:
        """Returns how many stages it takes to play `matches` more matches.

        At the end of each stage, the schedule waits for all results before it goes on.
        """
        if not (self.learns or self.experiment.precision):
            return 1
        return 1 + math.log(max(1, matches / FIRST_STAGE), 3)

    def size(self) -> int:
        """Returns how many matches will be scheduled in all: the target, in whole blocks."""
        width = self.seating.width
        return self.matches + math.ceil(max(0, self.target - self.matches) / width) * width

    def shares(self) -> dict[str, float]:
        """How many seats each player takes in an average match."""
        seats = 1 if self.brings_opponent else self.seating.seats
        return dict.fromkeys(self.players, seats / len(self.players))

    def sketch(self) -> list[Finish]:
        """Returns made-up results for a typical sample of the matches that this schedule would
        play.

        They are used to predict how wide the ratings' intervals will be. The list is empty if the
        schedule rates nobody.
        """
        if self.game.cooperative or len(self.players) < 2:
            return []
        chance = Chance("", "sketch")
        lineups = [chance.shuffled(self.players)[: self.seating.width] for _ in range(200)]
        lineups += [
            (self.players * 2)[at:][: self.seating.width] for at in range(len(self.players))
        ]
        sketch_of = cache(self.seating.sketch)  # Among few players, the line-ups mostly repeat.
        return [
            result
            for lineup in lineups
            for apart in {False, self.needs_self_play}
            for result in sketch_of(tuple(lineup), apart=apart)
        ]

    def ladder_ratings(self) -> dict[str, float]:
        """Returns the fixed rating of each built-in engine that this schedule seats, by name."""
        return self.seating.pins([*self.extra_players(), *self.experiment.players])

    def extra_players(self) -> dict[str, PlayerSettings]:
        """Returns the players, such as engines or bots, that the schedule itself adds."""
        return {}

    def set_up_jobs(self, run: RunAccess) -> list[Job]:
        """Returns the jobs that must finish before more matches can be scheduled.

        An example is asking a player for its plans. Each job is returned only once.
        """
        return []

    def set_up_calls(self) -> dict[str, int]:
        """How many calls the `set_up_jobs` make in all, by player."""
        return {}

    def target_with(self, newcomers: int) -> int | None:
        """Returns the total number of matches that would let `newcomers` new players each play as
        often as the existing players.

        None means that the target stays as it is.
        """
        if self.experiment.precision:
            return None
        each = round(fmean(self.appearances[player] for player in self.players))
        return max(self.matches, self.target) + newcomers * each

    def propose(self, paused_players: Collection[str] = ()) -> list[ScheduledBlock]:
        """Returns the next blocks (sets of matches on one deal) to play.

        The list is empty while the schedule waits for results, and once it has scheduled enough.
        """
        if paused_players and (self.experiment.precision or self.learns):
            # Propose nothing while a player is paused, or the others would use up its share of the
            # matches.
            return []
        return [] if self.has_enough() else self._next()

    def has_enough(self) -> bool:
        """Whether the scheduled matches are enough to reach the target or the precision."""
        precision = self.experiment.precision
        return self.matches >= self.target or bool(precision and self._is_precise(precision))

    def _next(self) -> list[ScheduledBlock]:
        raise NotImplementedError

    def scheduled(self, block: Block) -> None:
        """Counts a block that has been written to the journal."""
        self.blocks += 1
        self.matches += block.size
        self.open[block.id] = block
        self.appearances.update(dict.fromkeys(block.lineup, block.size))
        _count_block(self._unmixed, block)
        if not block.apart:
            self.meetings.update(permutations(block.lineup, 2))

    def finished(self, block_id: str, rows: Iterable[Mapping[str, Any]]) -> None:
        """Closes a block. `rows` are its matches, as `kibitz export matches` writes them."""
        block = self.open.pop(block_id)
        if self.learns or self.experiment.precision or block.mixed:
            for new in standings(rows):
                self.results.matches += new.matches
                self.results.pinned |= new.pinned
                self.results.evidence.extend(new.evidence)
        if block.mixed:
            self.knows_copies = self.results.evidence.verdicts()

    def chance(self, purpose: str) -> Chance:
        return Chance(self.experiment.seed, f"{purpose}/{self.game.name}/{self.blocks}")

    def rotating(
        self, lineups: Iterable[tuple[Sequence[str], bool]], round: int = 0
    ) -> list[ScheduledBlock]:
        """Makes one block (a set of matches on one new deal) for each line-up of players.

        Each line-up comes with a flag, `apart`. If the flag is set, the players do not meet: each
        fills every seat of its own match.
        """
        blocks: list[ScheduledBlock] = []
        unmixed = self._unmixed.copy()
        for number, (lineup, apart) in enumerate(lineups, self.blocks):
            deal = self.seating.deal(number)
            tested = self.knows_copies
            recognising = [name for name in lineup if name in tested and tested[name].clear]
            if self.seating.mixes and _is_due(unmixed, lineup):
                placings, apart = self.seating.mixtures(lineup, deal), False
            elif self.seating.mixes and len(recognising) == 1 and not apart:
                (other,) = set(lineup) - set(recognising)
                placings = self.seating.against_hider(recognising[0], other, deal)
            else:
                placings = self.seating.rotations(lineup, deal, apart=apart)
            first = self.matches + sum(each.block.size for each in blocks)
            blocks.append(
                self.seating.block(number, first, deal, placings, apart=apart, round=round)
            )
            _count_block(unmixed, blocks[-1].block)
        return blocks

    @property
    def needs_self_play(self) -> bool:
        """Whether each player must also play matches in which it fills every seat.

        A team game rates a player on each side, say as wolf and as villager. With only two players,
        their matches against each other show who is better overall, but not on which side.
        Self-play shows that.
        """
        return self.seating.by_sides and len(self.players) == 2

    def _is_precise(self, precision: float) -> bool:
        """Returns whether every rating will be known to within `precision` points, once the matches
        that are already scheduled finish.

        Only the widths of the intervals count. Stopping when a player leads would bias the ratings.
        """
        checked, widest = self._widest
        count = len(self.results.matches)
        if count > checked * (1.02 if self.open else 1):
            # Use a copy, as `self.results` would return its cached fit.
            rows = list(replace(self.results).rows())
            if {row["player"] for row in rows} >= set(self.players):
                widest = max(max(r["high"] - r["rating"], r["rating"] - r["low"]) for r in rows)
            self._widest = checked, widest = count, widest
        coming = count + sum(block.size for block in self.open.values())
        return bool(checked) and widest * math.sqrt(checked / coming) <= precision


def _is_due(unmixed: Counter[str], lineup: Sequence[str]) -> bool:
    """Returns whether these players are due a mixed block, in which they share seats at random."""
    return sum(unmixed[player] for player in lineup) >= _MIXED_FIRST * len(lineup)


def _count_block(unmixed: Counter[str], block: Block) -> None:
    unmixed.update(dict.fromkeys(block.lineup, 1 - MIXED_EVERY * block.mixed))
