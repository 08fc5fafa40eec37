"""What every schedule knows: the blocks planned so far, and the results of the whole ones."""

import math
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from statistics import fmean
from typing import Any, ClassVar, Protocol

from kibitz.core import Chance, Game
from kibitz.core.players import Reply, SeatContext
from kibitz.journal.reader import Journal
from kibitz.journal.records import Block, ScheduledBlock
from kibitz.journal.writer import Writer
from kibitz.players.asking import Question
from kibitz.players.settings import PlayerSettings
from kibitz.ratings.likelihood import Finish
from kibitz.ratings.standings import Standings, standings
from kibitz.ratings.trust import Trust
from kibitz.scheduling.blocks import Seating
from kibitz.scheduling.settings import OPEN_ENDED, ScheduleSettings

SeatCost = Callable[[str, str], float]
"""The expected dollars for one seat of one match, by game and player."""
MIXED_EVERY = 10
"""One of so many of a player's blocks is mixed. Such a block tells little about the ratings."""
_MIXED_FIRST = 3
"""The blocks that a player has before its first mixed one."""
Job = Callable[[], Awaitable[None]]
FIRST_STAGE = 128
"""The most matches that a schedule which goes by results plans before it has seen any."""


class RunAccess(Protocol):
    """What work outside the matches needs of the open run."""

    journal: Journal
    writer: Writer

    def context_for(self, job: str, game: str, player: str) -> SeatContext:
        """With the calls that the journal holds of the job."""

    async def ask(self, player: str, context: SeatContext, question: Question) -> Reply: ...


class Schedule:
    """Proposes the blocks of one game. Its state follows from the journal, so it resumes."""

    learns: ClassVar[bool] = False
    """Whether its choices depend on results."""
    seats_copies: ClassVar[bool] = False
    """Whether it fills a table with one player's copies, whatever the seating."""
    rehearsal_options: ClassVar[Mapping[str, Any]] = {}
    """Game options under which a match costs what one of its own does."""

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
        """Matches planned, by player."""
        self.meetings: Counter[tuple[str, str]] = Counter()
        """Blocks planned, by pair of players, in both orders."""
        self._unmixed: Counter[str] = Counter()
        """By player: its blocks, less `MIXED_EVERY` for each mixed one."""
        self.trust: dict[str, Trust] = {}
        self.open: dict[str, Block] = {}
        self.results = Standings(game.name)
        self._widest = (0, math.inf)

    @property
    def target(self) -> int:
        return self.experiment.target(self.game.name)

    @property
    def open_ended(self) -> bool:
        """Its precision or budget will end it, long before its target."""
        return self.game.name not in self.experiment.matches and self.target == OPEN_ENDED

    @property
    def done(self) -> int:
        """The matches of the blocks that are over."""
        return self.matches - sum(block.size for block in self.open.values())

    def stages(self, matches: float) -> float:
        """How many times it will wait for all its results, in planning so many more matches."""
        if not (self.learns or self.experiment.precision):
            return 1
        return 1 + math.log(max(1, matches / FIRST_STAGE), 3)

    def size(self) -> int:
        """The matches that it will plan in all: its target, rounded up to whole blocks."""
        width = self.seating.width
        return self.matches + math.ceil(max(0, self.target - self.matches) / width) * width

    def shares(self) -> dict[str, float]:
        """How many seats each player takes in an average match."""
        return dict.fromkeys(self.players, self.seating.seats / len(self.players))

    def sketch(self) -> list[Finish]:
        """Results shaped like those of an even spread of its blocks; none if it rates nobody."""
        if self.game.cooperative or len(self.players) < 2:
            return []
        chance = Chance("", "sketch")
        lineups = [chance.shuffled(self.players)[: self.seating.width] for _ in range(200)]
        lineups += [
            (self.players * 2)[at:][: self.seating.width] for at in range(len(self.players))
        ]
        return [
            result
            for lineup in lineups
            for apart in {False, self.needs_self_play}
            for result in self.seating.sketch(lineup, apart=apart)
        ]

    def ladder_ratings(self) -> dict[str, float]:
        return self.seating.pins([*self.extra_players(), *self.experiment.players])

    def extra_players(self) -> dict[str, PlayerSettings]:
        """Players that the schedule seats beside the experiment's own."""
        return {}

    def set_up_jobs(self, run: RunAccess) -> list[Job]:
        """Work that has to be done before the next block can be proposed. Each is given once."""
        return []

    def set_up_calls(self) -> dict[str, int]:
        """How many calls those jobs take in all, by player."""
        return {}

    def target_with(self, newcomers: int) -> int | None:
        """Its target once players join, each to play as often as the others. None if unchanged."""
        if self.experiment.precision:
            return None
        each = round(fmean(self.appearances[player] for player in self.players))
        return max(self.matches, self.target) + newcomers * each

    def propose(self, paused_players: Collection[str] = ()) -> list[ScheduledBlock]:
        """The next blocks; none while results are awaited, or once the work is done."""
        if paused_players and (self.experiment.precision or self.learns):
            return []  # The others would use up its matches.
        return [] if self.has_enough() else self._next()

    def has_enough(self) -> bool:
        """Whether the matches planned reach its target, or its precision."""
        precision = self.experiment.precision
        return self.matches >= self.target or bool(precision and self._is_precise(precision))

    def _next(self) -> list[ScheduledBlock]:
        raise NotImplementedError

    def scheduled(self, block: Block) -> None:
        self.blocks += 1
        self.matches += block.size
        self.open[block.id] = block
        self.appearances.update(dict.fromkeys(block.lineup, block.size))
        _count_block(self._unmixed, block)
        if not block.apart:
            self.meetings.update(permutations(block.lineup, 2))

    def finished(self, block_id: str, rows: Iterable[Mapping[str, Any]]) -> None:
        block = self.open.pop(block_id)
        if self.learns or self.experiment.precision or block.mixed:
            for new in standings(rows):
                self.results.matches += new.matches
                self.results.pinned |= new.pinned
                self.results.evidence.extend(new.evidence)
        if block.mixed:
            self.trust = self.results.evidence.verdicts()

    def chance(self, purpose: str) -> Chance:
        return Chance(self.experiment.seed, f"{purpose}/{self.game.name}/{self.blocks}")

    def rotating(
        self, lineups: Iterable[tuple[Sequence[str], bool]], round: int = 0
    ) -> list[ScheduledBlock]:
        """One block for each (line-up, whether its players play apart), on deals of their own."""
        plans: list[ScheduledBlock] = []
        unmixed = self._unmixed.copy()
        for number, (lineup, apart) in enumerate(lineups, self.blocks):
            deal = self.seating.deal(number)
            trusting = [name for name in lineup if name in self.trust and self.trust[name].clear]
            if self.seating.mixes and _is_due(unmixed, lineup):
                placings, apart = self.seating.mixtures(lineup, deal), False
            elif self.seating.mixes and len(trusting) == 1 and not apart:
                (other,) = set(lineup) - set(trusting)
                placings = self.seating.against_hider(trusting[0], other, deal)
            else:
                placings = self.seating.rotations(lineup, deal, apart=apart)
            first = self.matches + sum(plan.block.size for plan in plans)
            plans.append(
                self.seating.block(number, first, deal, placings, apart=apart, round=round)
            )
            _count_block(unmixed, plans[-1].block)
        return plans

    @property
    def needs_self_play(self) -> bool:
        """Two players' matches against each other give only the sum of their two sides' gaps."""
        return self.seating.by_sides and len(self.players) == 2

    def _is_precise(self, precision: float) -> bool:
        """Counting what is in flight. It looks only at widths: stopping on a lead would bias it."""
        checked, widest = self._widest
        count = len(self.results.matches)
        if count > checked * (1.02 if self.open else 1):
            rows = list(replace(self.results).rows())  # A copy holds no earlier fit.
            if {row["player"] for row in rows} >= set(self.players):
                widest = max(max(r["high"] - r["rating"], r["rating"] - r["low"]) for r in rows)
            self._widest = checked, widest = count, widest
        coming = count + sum(block.size for block in self.open.values())
        return bool(checked) and widest * math.sqrt(checked / coming) <= precision


def _is_due(unmixed: Counter[str], lineup: Sequence[str]) -> bool:
    """Whether these players' next block is their regular mixed one."""
    return sum(unmixed[player] for player in lineup) >= _MIXED_FIRST * len(lineup)


def _count_block(unmixed: Counter[str], block: Block) -> None:
    unmixed.update(dict.fromkeys(block.lineup, 1 - MIXED_EVERY * block.mixed))
