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
from kibitz.runner.experiment import Experiment
from kibitz.runner.seating import Seating

if TYPE_CHECKING:
    from kibitz.runner.sitting import Sitting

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
        self._precise = (0, False)

    @property
    def target(self) -> int:
        return self.experiment.target(self.game.name)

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
        return {
            name: self.game.ladder[player.model_id]
            for name, player in (self.guests() | self.experiment.players).items()
            if player.provider == "engine" and player.model_id in self.game.ladder
        }

    def guests(self) -> dict[str, PlayerSettings]:
        """Players that the schedule seats beside the experiment's own."""
        return {}

    async def prepare(self, sitting: "Sitting") -> None:
        """Whatever has to be asked before play."""

    def propose(self, benched: Collection[str] = ()) -> list[Plan]:
        """The next blocks; none while results are awaited, or once the work is done."""
        if self.matches >= self.target:
            return []
        if self.experiment.precision and (benched or self._is_precise(self.experiment.precision)):
            return []
        return self._next(benched)

    def _next(self, benched: Collection[str]) -> list[Plan]:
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
        """Looks only at widths: stopping on a lead would bias it."""
        checked, precise = self._precise
        count = len(self.results.matches)
        if count > checked * (1.02 if self.open else 1):
            now = Standings(self.game.name, self.results.matches, self.results.pinned)
            rows = list(now.rows())
            precise = {row["player"] for row in rows} >= set(self.players) and all(
                max(row["high"] - row["rating"], row["rating"] - row["low"]) <= precision
                for row in rows
            )
            self._precise = (count, precise)
        return precise
