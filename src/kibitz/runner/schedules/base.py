"""What every schedule knows: the blocks planned so far, and the results of the whole ones."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import permutations
from typing import TYPE_CHECKING, Any, ClassVar

from kibitz.analysis.likelihood import Result
from kibitz.analysis.ratings import Standings, standings
from kibitz.core import Chance, Game
from kibitz.journal.records import Block, Plan
from kibitz.players.settings import PlayerSettings
from kibitz.runner.experiment import OPEN_ENDED, Experiment
from kibitz.runner.seating import Seating

if TYPE_CHECKING:
    from kibitz.runner.sitting import Job, Sitting

SeatCost = Callable[[str, str], float]
"""The expected dollars for one seat of one match, by game and player."""


class Schedule:
    """Proposes the blocks of one game. Its state follows from the journal, so it resumes."""

    learns: ClassVar[bool] = False
    """Whether its choices depend on results."""

    def __init__(
        self, game: Game[Any, Any], experiment: Experiment, seat_cost: SeatCost = lambda *_: 0.0
    ) -> None:
        self.game = game
        self.experiment = experiment
        self.seat_cost = seat_cost
        self.seating = Seating(game, experiment)
        self.players = sorted(experiment.players)
        self.blocks = 0
        self.matches = 0
        self.appearances: Counter[str] = Counter()
        """Matches planned, by player."""
        self.meetings: Counter[tuple[str, str]] = Counter()
        """Blocks planned, by pair of players, in both orders."""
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

    def size(self) -> int:
        """The matches that it will plan in all: its target, rounded up to whole blocks."""
        width = self.seating.width
        return self.matches + math.ceil(max(0, self.target - self.matches) / width) * width

    def shares(self) -> dict[str, float]:
        """How many seats each player takes in an average match."""
        return dict.fromkeys(self.players, self.seating.seats / len(self.players))

    def sketch(self) -> list[Result]:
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
        return self.seating.pins([*self.guests(), *self.experiment.players])

    def guests(self) -> dict[str, PlayerSettings]:
        """Players that the schedule seats beside the experiment's own."""
        return {}

    def errands(self, sitting: "Sitting") -> list["Job"]:
        """Work that has to be done before the next block can be proposed. Each is given once."""
        return []

    def side_calls(self) -> dict[str, int]:
        """How many calls those errands take in all, by player."""
        return {}

    def propose(self, benched: Collection[str] = ()) -> list[Plan]:
        """The next blocks; none while results are awaited, or once the work is done."""
        if self.matches >= self.target:
            return []
        precision = self.experiment.precision
        if benched and (precision or self.learns):  # The others would use up its matches.
            return []
        if precision and self._is_precise(precision):
            return []
        return self._next()

    def _next(self) -> list[Plan]:
        raise NotImplementedError

    def planned(self, block: Block) -> None:
        self.blocks += 1
        self.matches += block.size
        self.open[block.id] = block
        self.appearances.update(dict.fromkeys(block.lineup, block.size))
        if not block.tags.get("apart"):
            self.meetings.update(permutations(block.lineup, 2))

    def finished(self, block_id: str, rows: Iterable[Mapping[str, Any]]) -> None:
        del self.open[block_id]
        if self.learns or self.experiment.precision:
            for new in standings(rows):
                self.results.matches += new.matches
                self.results.pinned |= new.pinned

    def chance(self, purpose: str) -> Chance:
        return Chance(self.experiment.seed, f"{purpose}/{self.game.name}/{self.blocks}")

    def rotating(self, lineups: Iterable[tuple[Sequence[str], bool]], **tags: Any) -> list[Plan]:
        """One block for each (line-up, whether its players play apart), on deals of their own."""
        plans: list[Plan] = []
        for number, (lineup, apart) in enumerate(lineups, self.blocks):
            deal = self.seating.deal(number)
            placings = self.seating.rotations(lineup, deal, apart=apart)
            first = self.matches + sum(plan.block.size for plan in plans)
            marks = tags | ({"apart": True} if apart else {})
            plans.append(self.seating.plan(number, first, deal, placings, tags=marks))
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
            rows = list(Standings(self.game.name, self.results.matches, self.results.pinned).rows())
            if {row["player"] for row in rows} >= set(self.players):
                widest = max(max(r["high"] - r["rating"], r["rating"] - r["low"]) for r in rows)
            self._widest = checked, widest = count, widest
        coming = count + sum(block.size for block in self.open.values())
        return bool(checked) and widest * math.sqrt(checked / coming) <= precision
