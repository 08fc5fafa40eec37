"""Keeps matches in flight: first those that were left unfinished, then what schedules propose."""

from collections import Counter, defaultdict, deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from itertools import chain, groupby

from kibitz.budget.admission import Funding
from kibitz.budget.costs import Costs
from kibitz.budget.ledger import HeldBack, OutOfBudget
from kibitz.budget.waits import waves_left
from kibitz.core import Outcome
from kibitz.core.errors import Paused
from kibitz.core.players import Call
from kibitz.journal.records import Fixture, MatchRow, Played, StoredMatch
from kibitz.runner.host import Place
from kibitz.runner.open_run import OpenRun
from kibitz.runner.set_aside import SetAsideMatches
from kibitz.scheduling.base import FIRST_STAGE, Schedule

Play = Callable[[Fixture, StoredMatch], Awaitable[Outcome]]


class Dispatcher:
    def __init__(
        self,
        run: OpenRun,
        schedules: Mapping[str, Schedule],
        costs: Costs,
        set_aside: SetAsideMatches,
        play: Play,
    ) -> None:
        self._run, self._costs, self._set_aside, self._play_match = run, costs, set_aside, play
        self.schedules = schedules
        self.finished = 0
        self._funding = Funding(costs, run.ledger)
        self._scheduled: deque[Sequence[Fixture]] = deque()
        """The matches of each block that is in the journal, but has not been let in."""
        self._ready: deque[Fixture] = deque()
        self._held_back: list[Fixture] = []
        self._playing: dict[str, Fixture] = {}
        self._begun: set[str] = set()
        """The unfinished matches that may have something in the journal to go on from."""
        self._ended: defaultdict[str, list[MatchRow | None]] = defaultdict(list)
        """By block, the result of each finished match, and None for each that was set aside."""
        self._too_dear: dict[str, OutOfBudget] = {}
        """By game, why its next block could not be let in."""
        self._recall()
        run.called, run.is_funded = self._learn, self._is_funded

    def _recall(self) -> None:
        journal = self._run.journal
        for block in journal.blocks():
            self.schedules[block.game].scheduled(block)
        scheduled = (match for match in journal.matches() if not match.fixture.tags.fork)
        for _, played in groupby(scheduled, lambda match: match.fixture.block):
            self._recall_block(list(played))

    def _recall_block(self, matches: Sequence[Played]) -> None:
        fixtures, left = [match.fixture for match in matches], list[Fixture]()
        self._funding.has_whole_block |= matches[0].whole
        rules_are_gone = fixtures[0].rules_version != self.schedules[fixtures[0].game].game.version
        for match in matches:
            if match.outcome is not None:
                self._record(match.fixture, match)
            elif rules_are_gone or match.fixture.id in self._set_aside:
                self._costs.stopped(match.fixture)
                self._record(match.fixture, None)
            else:
                left.append(match.fixture)
        self._begun.update(fixture.id for fixture in left)
        # Only its own match can store a call from a batch, so no limit may keep that match back.
        bought = self._run.waves.earlier_jobs
        if left and any(self._costs.spent_on(each.id) or each.id in bought for each in fixtures):
            self._funding.let_in(fixtures, left)
            for fixture in left:
                (self._start if fixture.id in bought else self._ready.append)(fixture)
        elif left:
            self._scheduled.append(left)

    def _learn(self, place: Place, call: Call) -> None:
        if fixture := self._playing.get(place.job):
            before = self._costs.revision
            self._costs.add_call(fixture, place.player, call)
            if self._costs.revision != before:  # More blocks may have become affordable.
                self._run.changed.set()

    def _is_funded(self, job: str) -> bool:
        """People play on for as long as the money lasts, since their match is not for a rating."""
        fixture = self._playing.get(job)
        return fixture is None or self._run.has_people or self._funding.allows(fixture)

    def report(self) -> None:
        schedules = self.schedules.values()
        total = sum(max(schedule.size(), schedule.matches) for schedule in schedules)
        open_ended = any(schedule.open_ended for schedule in schedules)
        self._run.report(self.finished, None if open_ended else total, self._waves_left)

    def _waves_left(self) -> float:
        run = self._run
        steps = run.waves.steps()
        playing = [(each, steps.get(each.id, 0)) for each in self._playing.values()]
        queued = Counter(
            each.game for each in chain(self._ready, self._held_back, *self._scheduled)
        )
        return waves_left(self.schedules, self._costs, playing, queued, run.ledger.left)

    async def play_all(self, concurrency: int) -> None:
        run = self._run
        while not run.stopping:
            self._release_held_back()
            room = self._room(concurrency)
            while len(run.tasks) < room and (self._ready or self._admit_a_block()):
                self._start_if_allowed(self._ready.popleft())
            if not run.tasks and not self._release_held_back():
                short = [*self._funding.shortfalls(), *self._too_dear.values()]
                if short and not (run.has_people and run.out_of_budget):
                    run.ran_short(short[0])
                return
            if run.tasks:
                await run.next_change()

    def _room(self, concurrency: int) -> int:
        """A schedule that goes by results has to see some before it has scheduled everything."""
        room = self._run.concurrency(concurrency)
        if any(each.learns or each.experiment.precision for each in self.schedules.values()):
            return min(room, max(concurrency, FIRST_STAGE, 2 * self.finished))
        return room

    def _release_held_back(self) -> bool:
        held, self._held_back = self._held_back, []
        released: list[Fixture] = []
        for fixture in held:
            (released if self._funding.allows(fixture) else self._held_back).append(fixture)
        self._ready.extendleft(reversed(released))
        return bool(released)

    def _start_if_allowed(self, fixture: Fixture) -> None:
        if self._run.must_stop(fixture.players):
            self._park(fixture)
        elif self._run.has_people or self._funding.allows(fixture):
            self._start(fixture)
        else:
            self._hold_back(fixture)

    def _park(self, fixture: Fixture) -> None:
        self._funding.park(fixture.block)
        self._costs.stopped(fixture)

    def _hold_back(self, fixture: Fixture) -> None:
        self._held_back.append(fixture)
        self._costs.stopped(fixture)

    def _start(self, fixture: Fixture) -> None:
        self._playing[fixture.id] = fixture
        self._costs.began(fixture)
        self._run.start(partial(self._play, fixture))

    async def _play(self, fixture: Fixture) -> None:
        run = self._run
        try:
            stored = run.journal.recall(fixture) if fixture.id in self._begun else StoredMatch()
            outcome = await self._play_match(fixture, stored)
        except HeldBack:
            await run.writer.durable()
            self._begun.add(fixture.id)
            self._hold_back(fixture)
        except OutOfBudget:
            raise
        except Paused:
            self._stopped(fixture)
            raise
        else:
            self._costs.finished(fixture)
            self._funding.finished(fixture)
            self._record(fixture, Played(fixture, outcome, whole=True, for_ratings=True))
        finally:
            del self._playing[fixture.id]

    def _stopped(self, fixture: Fixture) -> None:
        stuck = self._run.stuck.jobs.get(fixture.id)
        if stuck and stuck.problem.is_billed:
            self._set_aside.add(fixture.id, self._run.stuck.jobs.pop(fixture.id))
        if stuck:
            self._costs.stopped(fixture)
            self._funding.finished(fixture, played=False)
            self._record(fixture, None)
        else:
            self._park(fixture)

    def _record(self, fixture: Fixture, match: Played | None) -> None:
        """A block with a missing result is closed unrated, so that no schedule waits for it."""
        schedule, ended = self.schedules[fixture.game], self._ended[fixture.block]
        block = schedule.open[fixture.block]
        self.finished += match is not None
        rated = block.rated and fixture.rules_version == schedule.game.version
        ended.append(match.row() | {"rated": rated, "waiting": False} if match else None)
        if len(ended) == block.size:
            rows = [row for row in self._ended.pop(block.id) if row]
            schedule.finished(block.id, rows if len(rows) == block.size else ())

    def _admit_a_block(self) -> bool:
        if self._run.out_of_budget or not (self._scheduled or self._schedule_more()):
            return False
        fixtures = self._scheduled[0]
        # A paused player's block is let in only so that its share of the budget is kept.
        players = [player for fixture in fixtures for player in fixture.players]
        if not self._run.must_stop(players) and not self._has_room_for(fixtures):
            return False
        self._funding.let_in(fixtures, fixtures)
        self._ready += self._scheduled.popleft()
        return True

    def _schedule_more(self) -> bool:
        """Journal the next proposal of the game that is furthest behind, and is affordable."""
        for schedule in sorted(self.schedules.values(), key=lambda s: s.matches / s.target):
            for job in schedule.set_up_jobs(self._run):
                self._run.start(job)
            if not (proposed := schedule.propose(self._run.paused_players)):
                continue
            if self._has_room_for(proposed[0].fixtures):
                for each in proposed:
                    self._run.writer.block(each)
                    schedule.scheduled(each.block)
                    self._scheduled.append(each.fixtures)
                return True
            if schedule.game.name not in self._too_dear:
                return False  # Its turn is kept until the blocks under way have made room.
        return False

    def _has_room_for(self, fixtures: Sequence[Fixture]) -> bool:
        if self._run.has_people and self._run.ledger.spent:
            return True
        self._too_dear.pop(fixtures[0].game, None)
        try:
            return self._funding.has_room_for(fixtures)
        except OutOfBudget as shortfall:
            self._too_dear[fixtures[0].game] = shortfall
            return False
