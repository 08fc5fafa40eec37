"""Keeps matches in flight: first those that were left unfinished, then what schedules propose."""

from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from itertools import groupby

from kibitz.budget.admission import admits
from kibitz.budget.costs import Costs
from kibitz.budget.ledger import OutOfBudget
from kibitz.core import Outcome
from kibitz.core.players import REPLIES, Call
from kibitz.journal.records import Fixture, MatchRow, Played, StoredMatch
from kibitz.runner.open_run import OpenRun
from kibitz.scheduling.base import Schedule

Play = Callable[[Fixture, StoredMatch], Awaitable[Outcome]]
_FIRST_STAGE = 128


class Dispatcher:
    def __init__(
        self,
        run: OpenRun,
        schedules: Mapping[str, Schedule],
        costs: Costs,
        play: Play,
    ) -> None:
        self._run = run
        self.schedules = schedules
        self.finished = 0
        self._costs, self._play_match = costs, play
        self._waiting: deque[list[Fixture]] = deque()
        """The unfinished matches of each block that is planned but not let in."""
        self._ready: deque[Fixture] = deque()
        self._admitted: dict[str, Fixture] = {}
        self._parked: list[Fixture] = []
        """Matches of a paused player. Their share of the budget is kept for them."""
        self._resumed: set[str] = set()
        self._rows: defaultdict[str, list[MatchRow]] = defaultdict(list)
        self._recall()
        run.called = self._learn

    def _recall(self) -> None:
        journal, costs = self._run.journal, self._run.costs
        for job, player, dollars in journal.costs():
            costs.setdefault(job, {})[player] = dollars
        for spend in journal.spending():
            if spend.verdict in REPLIES:
                self._costs.hear(spend.game, spend.player, spend.calls, spend.usage.output)
        for block in journal.blocks():
            self.schedules[block.game].planned(block)
        scheduled = (match for match in journal.matches() if not match.fixture.tags.fork)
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
            calls = self._costs.hear(game, player, 1, call.usage.output)
            if calls.bit_count() == 1:  # Now and then, see if more blocks have become affordable.
                self._run.changed.set()

    def report(self) -> None:
        schedules = self.schedules.values()
        total = sum(max(schedule.size(), schedule.matches) for schedule in schedules)
        open_ended = any(schedule.open_ended for schedule in schedules)
        self._run.report(self.finished, None if open_ended else total, self._costs.steps())

    async def play_all(self, concurrency: int) -> None:
        run = self._run
        self._start_what_is_paid_for()
        while not run.stopping:
            room = self._room(concurrency)
            while len(run.tasks) < room and (self._ready or self._admit_a_block()):
                run.start(partial(self._play, self._ready.popleft()))
            if not run.tasks:
                return
            await run.next_change()

    def _start_what_is_paid_for(self) -> None:
        """Only its match can store a call from a batch, so no limit keeps such a match back."""
        jobs = self._run.waves.earlier_jobs if self._run.waves else set()
        for fixtures in [block for block in self._waiting if any(f.id in jobs for f in block)]:
            self._waiting.remove(fixtures)
            for fixture in fixtures:
                self._admitted[fixture.id] = fixture
                self._run.start(partial(self._play, fixture))

    def _room(self, concurrency: int) -> int:
        """A schedule that goes by results has to see some before it has planned everything."""
        room = self._run.concurrency(concurrency)
        if any(each.learns or each.experiment.precision for each in self.schedules.values()):
            return min(room, max(concurrency, _FIRST_STAGE, 2 * self.finished))
        return room

    async def _play(self, fixture: Fixture) -> None:
        try:
            begun = fixture.id in self._resumed
            outcome = await self._play_match(
                fixture, self._run.journal.recall(fixture) if begun else StoredMatch()
            )
        finally:
            del self._admitted[fixture.id]
        self._record(Played(fixture, outcome, whole=True, for_ratings=True))

    def _record(self, match: Played) -> None:
        fixture = match.fixture
        schedule, rows = self.schedules[fixture.game], self._rows[fixture.block]
        block = schedule.open[fixture.block]
        self.finished += 1
        self._costs.learn(fixture, self._run.costs.pop(fixture.id, {}))
        same_rules = fixture.rules_version == schedule.game.version
        rows.append(match.row() | {"rated": block.rated and same_rules, "waiting": False})
        if len(rows) == block.size:
            schedule.finished(block.id, self._rows.pop(block.id))

    def _admit_a_block(self) -> bool:
        while not self._run.out_of_budget and (self._waiting or self._plan()):
            fixtures = self._waiting[0]
            if self._run.must_stop([player for fixture in fixtures for player in fixture.players]):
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
            for job in schedule.set_up_jobs(self._run):
                self._run.start(job)
            if plans := schedule.propose(self._run.paused_players):
                if not self._affordable(plans[0].fixtures):
                    return False
                for plan in plans:
                    self._run.writer.plan(plan)
                    schedule.planned(plan.block)
                    self._waiting.append(list(plan.fixtures))
                return True
        return False

    def _affordable(self, fixtures: Sequence[Fixture]) -> bool:
        run, under_way = self._run, [*self._admitted.values(), *self._parked]
        try:
            return admits(fixtures, under_way, run.costs, self._costs, run.ledger)
        except OutOfBudget as pause:
            run.ran_short(pause)
            return False
