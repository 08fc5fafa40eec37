"""Defines `OpenRun`, which holds a run's journal, budget, players and tasks during play."""

import asyncio
import logging
import math
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import TypeVar

from kibitz.budget.ledger import Closing, HeldBack, Hold, Ledger, OutOfBudget
from kibitz.core import Match, Outcome
from kibitz.core.errors import Paused, PlayerPaused, QuestionStuck
from kibitz.core.players import Call, Player, Reply, SeatContext
from kibitz.experiment.settings import MOST_IN_FLIGHT, USUAL_IN_FLIGHT
from kibitz.games import find
from kibitz.journal.reader import Journal
from kibitz.journal.records import Fixture
from kibitz.journal.writer import Writer
from kibitz.players.attempts import Question
from kibitz.players.fingerprint import Fingerprint, are_one_model
from kibitz.players.model import ModelPlayer
from kibitz.players.settings import PlayerSettings
from kibitz.runner.host import Place, Questions
from kibitz.runner.progress import Progress, Watcher, Wave
from kibitz.runner.seat_context import StoredContext
from kibitz.runner.stuck import StuckJobs
from kibitz.runner.waves import Waves
from kibitz.scheduling.base import Job

T = TypeVar("T")
_log = logging.getLogger("kibitz")


class OpenRun:
    """A run that is open for play in this process.

    It holds the journal, the budget's ledger, the players and the running jobs. A job is a match,
    or another task that makes calls. This class is the `Host` of the matches that are played on
    this machine.
    """

    def __init__(
        self,
        journal: Journal,
        writer: Writer,
        ledger: Ledger,
        players: Mapping[str, Player],
        settings: Mapping[str, PlayerSettings],
        watcher: Watcher,
    ) -> None:
        self.journal, self.writer, self.ledger = journal, writer, ledger
        self.players, self.watcher, self.run_id = players, watcher, journal.origin().hex()
        self.questions = Questions(self.pause_player, self.report_stuck)
        self.scored, self.stuck = journal.players_with_a_usable_move(), StuckJobs()
        self._settings = settings
        self.has_people = any(each.is_person for each in settings.values())
        self.called: Callable[[Place, Call], None] = lambda _place, _call: None
        self.is_funded: Callable[[str], bool] = lambda _job: True
        self.self_priced = {name for name, each in settings.items() if each.reports_its_cost}
        capped = self.self_priced if ledger.budget is not None else ()
        self._room_for_calls = {name: asyncio.Semaphore() for name in capped}
        """Limits the concurrent calls of each function or remote agent when there is a budget.

        Each starts with a single call, because its cost is unknown until it has reported one.
        """
        self.pause_reason = self.out_of_budget = ""
        """`pause_reason` says why the whole run is paused, and `out_of_budget` why the budget
        allows no more play. Each is empty if it does not apply.
        """
        self.paused_players: dict[str, str] = {}
        self.changed, self.tasks = asyncio.Event(), set[asyncio.Task[None]]()
        self._highest_cost = journal.highest_costs()
        """The highest cost of any call by each player.

        At least this much is reserved for its next call, in case its listed price is too low.
        """
        self._answered_as: defaultdict[str, set[str]] = defaultdict(set)
        for player, model, _ in journal.answered_by():
            self._answered_as[player].add(model)
        self._crash: BaseException | None = None
        self.waves = Waves(journal, ledger)
        self.scored |= {name for name, each in settings.items() if each.score_unusable}
        self.is_patient = any(p.is_model and p.served_tier != "standard" for p in settings.values())
        """Whether any player is on a cheaper, slower tier, such as batch or flex."""

    @property
    def pauses(self) -> list[str]:
        stuck = [text for who, text in self.stuck.messages() if who not in self.paused_players]
        reasons = [self.pause_reason, *self.paused_players.values(), *stuck, self.out_of_budget]
        return [reason for reason in dict.fromkeys(reasons) if reason]

    @property
    def stopping(self) -> bool:
        return bool(self.pause_reason or self._crash)

    def concurrency(self, given: int) -> int:
        """Returns how many jobs may run at once, given the `concurrency` setting.

        On a slow, cheap tier, calls spend most of their time waiting, so the default setting is
        raised to the maximum. Any other setting is kept.
        """
        return MOST_IN_FLIGHT if self.is_patient and given == USUAL_IN_FLIGHT else given

    def start(self, job: Job) -> None:
        """Starts a job in the background.

        If the job is paused or crashes, the cause is recorded so that the user can be told later.
        """

        async def guarded() -> None:
            try:
                await job()
            except OutOfBudget as pause:
                self.ran_short(pause)
            except (PlayerPaused, Closing):
                pass
            except Paused as pause:
                self.pause_reason = self.pause_reason or str(pause)
            except Exception as error:
                self._crash = self._crash or error
            finally:
                self.tasks.discard(task)
                self.changed.set()

        task = asyncio.create_task(guarded())
        self.tasks.add(task)

    def ran_short(self, pause: OutOfBudget) -> None:
        self.out_of_budget = str(pause)
        self.watcher.ran_short(pause)

    async def next_change(self) -> None:
        await self.changed.wait()
        self.changed.clear()

    async def work_through(
        self, left: Sequence[T], total: int, work: Callable[[T], Awaitable[None]], concurrency: int
    ) -> None:
        """Calls `work` on each item of `left`, several at a time, and reports progress.

        `total` also counts the items that were finished earlier.
        """
        waiting, finished = list(reversed(left)), total - len(left)
        # The result of a batched call can be stored only by the job that made it. If such calls are
        # outstanding, start every job at once so that none is missed.
        is_paid_for = self.waves.earlier_jobs
        concurrency = len(left) if is_paid_for else self.concurrency(concurrency)

        async def one(item: T) -> None:
            nonlocal finished
            await work(item)
            finished += 1

        while not self.stopping:
            while waiting and len(self.tasks) < concurrency and not self.out_of_budget:
                self.start(partial(one, waiting.pop()))
            self.report(finished, total)
            if not self.tasks:
                return
            # Wake every second, because batches can make progress while no job ends.
            with suppress(TimeoutError):
                await asyncio.wait_for(self.next_change(), 1)

    def report(
        self, finished: int, total: int | None, waves_left: Callable[[], float] = lambda: 0
    ) -> None:
        ledger, wave = self.ledger, None
        if self.waves.waiting:
            waves = self.waves
            wave = Wave(
                waves.wave, round(waves_left()), waves.bought, ledger.in_batches, waves.pace
            )
        money = (ledger.billed, ledger.unpriced, ledger.in_doubt)
        self.watcher.progressed(Progress(finished, total, len(self.tasks), *money, wave))

    def moved(self, fixture: Fixture, match: Match) -> None:
        self.watcher.moved(fixture, match)

    def context_for(self, job: str, game: str, player: str) -> StoredContext:
        return StoredContext(
            self, job, game, player, calls=[c for _, _, c in self.journal.calls(job)]
        )

    async def ask(self, player: str, context: SeatContext, question: Question) -> Reply:
        model = self.players[player]
        assert isinstance(model, ModelPlayer) and isinstance(context, StoredContext)
        return await self.questions.put(context.job, player, model.model.ask(context, question))

    @asynccontextmanager
    async def holding(
        self, job: str, player: str, wanted: float, least: float
    ) -> AsyncIterator[Hold]:
        """Reserves money for one call while the `with` block runs.

        Raises `HeldBack` if the budget is being kept for other matches, and `Closing` if the run or
        the player has stopped.
        """
        async with self._slow_start(player):
            self.require_funding(job)
            least = max(least, self._dearest(player))
            async with self.ledger.holding(job, player, max(wanted, least), least) as hold:
                # The call may have waited a long time for its money, so check again that it should
                # still be sent.
                if self.must_stop([player]) or not self.is_funded(job):
                    self.cancel(hold)
                    raise Closing if self.must_stop([player]) else HeldBack
                yield hold

    def require_funding(self, job: str) -> None:
        if not self.is_funded(job):
            raise HeldBack

    def _dearest(self, player: str) -> float:
        """Returns the least money to reserve for a player's next call: the cost of its dearest call
        so far. That is doubled for a function or a remote agent, whose worst case cannot be worked
        out from a price.
        """
        return self._highest_cost.get(player, 0) * (2 if player in self.self_priced else 1)

    @asynccontextmanager
    async def _slow_start(self, player: str) -> AsyncIterator[None]:
        """Limits how many calls a function or a remote agent makes at once under a budget.

        The limit starts at one, and rises by one each time a call ends.
        """
        if (room := self._room_for_calls.get(player)) is None:
            yield
            return
        async with room:
            yield
        room.release()

    def cancel(self, hold: Hold) -> None:
        self.ledger.close_hold(hold, 0.0)

    def must_stop(self, players: Sequence[str]) -> bool:
        return self.stopping or not self.paused_players.keys().isdisjoint(players)

    def record(self, hold: Hold | None, place: Place, call: Call, in_doubt: float) -> None:
        """Writes a call to the journal, releases its reservation, and updates what the run knows
        about its player.
        """
        self.writer.call(*place, call)
        if hold:
            self.ledger.close_hold(hold, call.cost, in_doubt)
            # A call can cost more than was reserved, for example if a server bills a player whose
            # price was set to 0. Remember that cost, so that later calls reserve enough.
            if call.cost and (call.cost > hold.dollars or place.player in self.self_priced):
                highest = self._highest_cost
                highest[place.player] = max(highest.get(place.player, 0), call.cost)
            if in_doubt and (reason := self.ledger.too_doubtful(place.player)):
                self.pause_player(place.player, reason)
        if (call.purpose, call.verdict) == ("move", "ok"):
            self.scored.add(place.player)
        if call.model:
            self._notice_model(place.player, call.model)
        self.stuck.add_call(place, call)
        self.called(place, call)

    def _notice_model(self, player: str, model: str) -> None:
        """Pauses a player the first time that its server answers as a different model.

        The user can then choose whether to spend more on results that mix two models.
        """
        known = self._answered_as[player]
        if model in known or not are_one_model(known):
            return
        if not are_one_model({*known, model}):
            self.pause_player(
                player,
                f"Its server now answers as {model[:200]!r}, where it answered as "
                f"{min(known)[:200]!r}. Put that model back, or resume to rate the two as one.",
            )
        known.add(model)

    def store_outcome(self, fixture: Fixture, outcome: Outcome) -> None:
        """Stores how a match ended, with each player's fingerprint (the settings that identify it).

        The fingerprints are taken now, because settings may have been corrected since the match was
        scheduled.
        """
        version = find(fixture.game).bots_version
        seats = [self._settings[name] for name in fixture.players]
        fingerprints = [Fingerprint.of(player, bot_version=version).parts for player in seats]
        self.writer.outcome(fixture, outcome, fingerprints)

    async def store(self, hold: Hold | None, place: Place, call: Call, in_doubt: float) -> None:
        self.record(hold, place, call, in_doubt)
        await self.writer.durable()

    def pause_player(self, player: str, reason: str) -> None:
        self.paused_players.setdefault(player, f"{player} is paused. {reason}")

    def report_stuck(self, job: str, player: str, problem: QuestionStuck) -> None:
        """Handles a question that keeps failing, by stopping either this one job or the whole
        player.

        Only the job stops if the player has given usable answers elsewhere. The player is paused if
        it has given none, if many of its jobs are stuck, or if people are playing.
        """
        is_healthy = self.stuck.has_answered(player) or player in self.scored
        if is_healthy and not self.has_people:
            self.stuck.add(job, player, problem)
        if self.has_people or not is_healthy or self.stuck.is_broken(player):
            self.pause_player(player, str(problem))

    async def is_scored(self, player: str) -> bool:
        return player in self.scored

    @asynccontextmanager
    async def winding_down(self) -> AsyncIterator[None]:
        """When the `with` block ends, waits for the calls in flight and cancels the remaining jobs.

        This happens even after an error, because those calls are already paid for.
        """
        try:
            yield
        finally:
            try:
                await self._let_calls_land()
            finally:
                for task in self.tasks:
                    task.cancel()
                await asyncio.gather(*self.tasks, return_exceptions=True)
        if self._crash:
            raise self._crash

    async def _let_calls_land(self) -> None:
        ledger, said_at = self.ledger, -math.inf
        ledger.close()
        while ledger.in_flight:
            if time.monotonic() - said_at > 2:
                said_at = time.monotonic()
                cost = f"put up to ${ledger.reserved:.2f} in doubt, and " if ledger.reserved else ""
                _log.warning(
                    "Waiting for %d calls in flight. Another Ctrl-C would %slose their replies.",
                    ledger.in_flight,
                    cost,
                )
            await ledger.next_landing()
