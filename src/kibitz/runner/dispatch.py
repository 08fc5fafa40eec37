"""Keeps matches in flight: first those that were left unfinished, then what schedules propose."""

from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from kibitz.core import Outcome
from kibitz.core.players import REPLIES, Call
from kibitz.journal.records import Fixture, Played, Recall
from kibitz.runner.forecast import Forecast
from kibitz.runner.schedules import Schedule
from kibitz.runner.sitting import Sitting


class Dispatcher:
    def __init__(
        self,
        sitting: Sitting,
        schedules: Mapping[str, Schedule],
        forecast: Forecast,
        play: Callable[[Fixture, Recall], Awaitable[Outcome]],
    ) -> None:
        self.sitting = sitting
        self.schedules = schedules
        self.finished = 0
        self._forecast, self._play_match = forecast, play
        self._waiting: deque[list[Fixture]] = deque()
        """The unfinished matches of each block that is planned but not let in."""
        self._ready: deque[Fixture] = deque()
        self._admitted: dict[str, Fixture] = {}
        self._parked: list[Fixture] = []
        """Matches of a paused player. Their share of the budget is kept for them."""
        self._resumed: set[str] = set()
        self._rows: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        self._recall()
        sitting.called = self._learn

    def _recall(self) -> None:
        journal, costs = self.sitting.journal, self.sitting.costs
        for job, player, dollars in journal.costs():
            costs.setdefault(job, {})[player] = dollars
        for spend in journal.spending():
            if spend.verdict in REPLIES:
                self._forecast.hear(spend.game, spend.player, spend.calls, spend.usage.output)
        for block in journal.blocks():
            self.schedules[block.game].planned(block)
        scheduled = (match for match in journal.matches() if "fork" not in match.fixture.tags)
        for _, played in groupby(scheduled, lambda match: match.fixture.block):
            matches = list(played)
            for match in matches:
                if match.outcome is not None:
                    self._record(match)
            left = [match.fixture for match in matches if match.outcome is None]
            schedule = self.schedules[matches[0].fixture.game]
            if left and left[0].rules_version != schedule.game.version:
                schedule.finished(left[0].block, ())  # Its rules are gone. The report says so.
            elif left:
                self._waiting.append(left)
                self._resumed.update(fixture.id for fixture in left)

    def _learn(self, game: str, player: str, call: Call) -> None:
        if call.verdict in REPLIES:
            calls = self._forecast.hear(game, player, 1, call.usage.output)
            if calls.bit_count() == 1:  # Now and then, see if more blocks have become affordable.
                self.sitting.changed.set()

    async def run(self, concurrency: int) -> None:
        sitting = self.sitting
        while not sitting.stopping:
            while len(sitting.tasks) < concurrency and (self._ready or self._admit_a_block()):
                sitting.start(partial(self._play, self._ready.popleft()))
            if not sitting.tasks:
                return
            await sitting.next_change()

    async def _play(self, fixture: Fixture) -> None:
        try:
            begun = fixture.id in self._resumed
            outcome = await self._play_match(
                fixture, self.sitting.journal.recall(fixture) if begun else Recall()
            )
        finally:
            del self._admitted[fixture.id]
        self._record(Played(fixture, outcome, whole=True, for_ratings=True))

    def _record(self, match: Played) -> None:
        fixture = match.fixture
        schedule, rows = self.schedules[fixture.game], self._rows[fixture.block]
        block = schedule.open[fixture.block]
        self.finished += 1
        self._forecast.learn(fixture, self.sitting.costs.pop(fixture.id, {}))
        same_rules = fixture.rules_version == schedule.game.version
        rows.append(match.row() | {"rated": block.rated and same_rules, "waiting": False})
        if len(rows) == block.size:
            schedule.finished(block.id, self._rows.pop(block.id))

    def _admit_a_block(self) -> bool:
        while not self.sitting.broke and (self._waiting or self._plan()):
            fixtures = self._waiting[0]
            if any(player in self.sitting.benched for f in fixtures for player in f.players):
                self._parked += self._waiting.popleft()
            elif self._affordable(fixtures):
                self._ready += self._waiting.popleft()
                self._admitted |= {fixture.id: fixture for fixture in fixtures}
                return True
            else:
                break
        return False

    def _plan(self) -> bool:
        """Journal the next proposal of the game that is furthest behind."""
        for schedule in sorted(self.schedules.values(), key=lambda s: s.matches / s.target):
            for errand in schedule.errands(self.sitting):
                self.sitting.start(errand)
            if plans := schedule.propose(self.sitting.benched):
                if not self._affordable(plans[0].fixtures):
                    return False
                for plan in plans:
                    self.sitting.writer.plan(plan)
                    schedule.planned(plan.block)
                    self._waiting.append(list(plan.fixtures))
                return True
        return False

    def _affordable(self, fixtures: Sequence[Fixture]) -> bool:
        """Whether the budget is likely to finish these as well as all that is under way."""
        sitting, forecast, budget = self.sitting, self._forecast, self.sitting.ledger.budget
        if budget is None or not (headroom := forecast.headroom(fixtures)):
            return True
        alone = not (self._admitted or self._parked)

        def to_come(fixture: Fixture) -> float:
            whole = forecast.match(fixture, hopeful=alone)
            return max(whole - sum(sitting.costs.get(fixture.id, {}).values()), whole / 4)

        needed = sum(map(to_come, [*self._admitted.values(), *self._parked, *fixtures])) + headroom
        begun = fixtures[0].id in self._resumed and any(f.id in sitting.costs for f in fixtures)
        if sitting.ledger.spent + needed <= budget or (alone and begun):
            return True
        if alone:
            sitting.broke = (
                f"${budget - sitting.ledger.spent:.4f} of the ${budget:g} budget is left, and "
                f"another block needs about ${needed:.4f}, counting room for one long reply. "
                f"{sitting.ledger.how_to_go_on()}"
            )
        return False
