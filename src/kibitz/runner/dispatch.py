"""Decides which matches to start: first the run's unfinished matches, then new ones from its
schedules.
"""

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
    """Starts matches as the concurrency limit and the budget allow, and records how they end.

    Matches are scheduled in blocks. A block is a group of matches that is rated only once all of
    them have finished.
    """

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
        """The blocks that are scheduled in the journal but have not yet been admitted to the
        budget. Each entry lists one block's unfinished matches.
        """
        self._ready: deque[Fixture] = deque()
        self._held_back: list[Fixture] = []
        self._playing: dict[str, Fixture] = {}
        self._begun: set[str] = set()
        """The ids of unfinished matches that may have stored progress in the journal to continue
        from.
        """
        self._ended: defaultdict[str, list[MatchRow | None]] = defaultdict(list)
        """For each block, the results of its matches that have ended.

        A match that was given up has None as its result.
        """
        self._too_dear: dict[str, OutOfBudget] = {}
        """For each game whose next block the budget cannot cover, the error that says so."""
        self._recall()
        run.called, run.is_funded = self._learn, self._is_funded

    def _recall(self) -> None:
        """Restores the schedules and the unfinished matches from the journal."""
        journal = self._run.journal
        for block in journal.blocks():
            self.schedules[block.game].scheduled(block)
        scheduled = (match for match in journal.matches() if not match.fixture.tags.fork)
        for _, played in groupby(scheduled, lambda match: match.fixture.block):
            self._recall_block(list(played))

    def _recall_block(self, matches: Sequence[Played]) -> None:
        """Restores one block (a group of matches that are rated together) from the journal.

        Its ended matches are recorded, and the others are queued for play.
        """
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
        # The result of a batched call can be stored only by the match that made it. A match with
        # such a call therefore starts at once, whatever the limits on budget and concurrency.
        bought = self._run.waves.earlier_jobs
        if left and any(self._costs.spent_on(each.id) or each.id in bought for each in fixtures):
            self._funding.let_in(fixtures, left)
            for fixture in left:
                (self._start if fixture.id in bought else self._ready.append)(fixture)
        elif left:
            self._scheduled.append(left)

    def _learn(self, place: Place, call: Call) -> None:
        """Adds a call that was just stored to the cost forecasts."""
        if fixture := self._playing.get(place.job):
            before = self._costs.revision
            self._costs.add_call(fixture, place.player, call)
            # The cost forecast has changed, so more blocks may now be affordable.
            if self._costs.revision != before:
                self._run.changed.set()

    def _is_funded(self, job: str) -> bool:
        """Whether the budget allows this job to make its next call.

        A match with people in it is always allowed to go on while any money is left, because it is
        not played for a rating.
        """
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
        """Plays matches until none is left that can be played, or the run has to stop."""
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
        """Returns how many matches may be in play at once.

        A schedule that chooses matches from earlier results gets a lower limit at first. Otherwise
        it would start every match before it had seen any result.
        """
        room = self._run.concurrency(concurrency)
        if any(each.learns or each.experiment.precision for each in self.schedules.values()):
            return min(room, max(concurrency, FIRST_STAGE, 2 * self.finished))
        return room

    def _release_held_back(self) -> bool:
        """Queues again the matches that were waiting for money and are now funded.

        Returns whether there were any.
        """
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
        """Handles a match that was paused.

        If one of its questions kept failing, the match ends without a result. Otherwise it waits
        for its player to be resumed.
        """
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
        """Records that a match has ended, and tells the schedule once all the matches of its block
        (the group that is rated together) have ended.

        `match` is None if there is no result. The block is then closed without being rated, so that
        the schedule does not wait for the missing result for ever.
        """
        schedule, ended = self.schedules[fixture.game], self._ended[fixture.block]
        block = schedule.open[fixture.block]
        self.finished += match is not None
        rated = block.rated and fixture.rules_version == schedule.game.version
        ended.append(match.row() | {"rated": rated, "waiting": False} if match else None)
        if len(ended) == block.size:
            rows = [row for row in self._ended.pop(block.id) if row]
            schedule.finished(block.id, rows if len(rows) == block.size else ())

    def _admit_a_block(self) -> bool:
        """Queues the next scheduled block (group of matches) for play, if the budget has room.

        Returns whether it did.
        """
        if self._run.out_of_budget or not (self._scheduled or self._schedule_more()):
            return False
        fixtures = self._scheduled[0]
        # A block with a paused player is admitted without checking for room. It will not be played
        # now, but admitting it keeps its share of the budget for it.
        players = [player for fixture in fixtures for player in fixture.players]
        if not self._run.must_stop(players) and not self._has_room_for(fixtures):
            return False
        self._funding.let_in(fixtures, fixtures)
        self._ready += self._scheduled.popleft()
        return True

    def _schedule_more(self) -> bool:
        """Schedules new blocks (groups of matches) for the game that is furthest from its target
        number of matches.

        A game that the budget cannot cover is passed over. Returns whether anything was scheduled.
        """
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
                # This game will be affordable once running blocks end, so no other game may go
                # ahead of it.
                return False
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
