"""Grades the decisions of a run's finished matches, each by its game's grader."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from functools import partial
from hashlib import blake2b
from itertools import pairwise
from pathlib import Path
from typing import Any

from kibitz.core import BadInput, Grade, Grader, Match
from kibitz.experiment.settings import Experiment
from kibitz.games import catalogue, find, load_plugins
from kibitz.journal.reader import Journal, settings_history
from kibitz.journal.records import Answer, Fixture
from kibitz.journal.replay import answered, replay
from kibitz.players.engine_protocols import PROTOCOLS
from kibitz.players.outside import OutsideEngine
from kibitz.players.settings import PlayerSettings
from kibitz.reports import grades
from kibitz.reports.grades import Grades
from kibitz.runner.open_run import OpenRun
from kibitz.runner.progress import Watcher
from kibitz.runner.startup import open_run

_Compute = Callable[..., Awaitable[Any]]
"""Calls a function with the given arguments, in a thread or on a cluster."""
_Solve = Callable[[], Awaitable[Grades]]
_SOLVED = "solved"
"""The kind of record under which the journal keeps a solver's grades for one position's moves."""


async def grade(
    folder: Path,
    watcher: Watcher | None = None,
    oracle: PlayerSettings | None = None,
    ray: str | None = None,
) -> list[str]:
    """Grades a run's ungraded matches. Returns the reasons for pausing, or [] if it finished.

    `oracle` is an outside engine, which replaces Kibitz's own solver in the games that it can
    solve.
    """
    with Journal(folder) as journal:
        experiment = Experiment.recalled(journal.settings()[-1])
    if not any(find(game).grader for game in experiment.games):
        known = ", ".join(name for name, game in catalogue().items() if game.grader)
        raise BadInput(f"No game in {folder} can be graded. These games have a grader: {known}.")
    if oracle and not (oracle.provider in PROTOCOLS and PROTOCOLS[oracle.provider].grades):
        raise BadInput('Only an engine with model = "pons" gives the values that an oracle needs.')
    async with AsyncExitStack() as stack:
        compute: _Compute = asyncio.to_thread
        cores = os.cpu_count() or 1
        if ray:
            from kibitz.runner.cluster import connected, solver

            cores = stack.enter_context(connected(ray))
            compute = partial(solver(_call_with_plugins), experiment.plugins)
        players = {"oracle": oracle} if oracle else {}
        run = await stack.enter_async_context(
            open_run(folder, settings_history(folder), experiment, players, watcher)
        )
        finished = [played.fixture for played in run.journal.matches() if played.outcome]
        wanted = [fixture for fixture in finished if _can_grade(fixture)]
        if not wanted:
            raise BadInput(f"No match of {folder} that can be graded has finished yet.")
        job = _Grading(run, compute, oracle)
        left = [fixture for fixture in wanted if not job.has_graded(fixture)]
        await run.work_through(left, len(wanted), job.grade, cores)
    return run.pauses


def _can_grade(fixture: Fixture) -> bool:
    """Returns whether the match's game has a grader, and still has the rules it was played by.

    The rules must be the same because grading replays the match.
    """
    game = find(fixture.game)
    return game.grader is not None and fixture.rules_version == game.version


def _grader_of(fixture: Fixture) -> Grader[Any]:
    grader = find(fixture.game).grader
    assert grader
    return grader


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=12).hexdigest()


def _call_with_plugins(plugins: Sequence[str], function: Callable[..., Any], *given: Any) -> Any:
    """Loads the run's plugins and then calls `function`.

    This runs on a cluster's worker, which does not know the plugins' games until they are loaded.
    """
    load_plugins(map(Path, plugins))
    return function(*given)


def _solve(fixture: Fixture, answers: Sequence[Answer], seat: int) -> Grades:
    """Grades the options that `seat` has once the match has been given `answers`."""
    match = replay(find(fixture.game), fixture, answers)
    return grades.grade_options(match, match.pending[seat])


class _Grading:
    """Grades the matches of one run, and stores the grades in its journal."""

    def __init__(self, run: OpenRun, compute: _Compute, outside: PlayerSettings | None) -> None:
        self._run, self._compute, self._outside = run, compute, outside
        self._solving: dict[str, asyncio.Task[Grades]] = {}

    def _engine_for(self, fixture: Fixture) -> OutsideEngine | None:
        """Returns the outside engine, if the user gave one and it can solve this match's game."""
        engine = self._run.players.get("oracle")
        if isinstance(engine, OutsideEngine) and fixture.game in engine.protocol.games:
            return engine
        return None

    def _version(self, fixture: Fixture) -> str:
        """Returns the version of the grader for this match, or a hash of the outside engine's
        command.

        A match whose stored grades have a different version is graded again.
        """
        if self._outside and self._engine_for(fixture):
            return f"outside-{_digest(repr(self._outside.command))}"
        return str(_grader_of(fixture).version)

    def has_graded(self, fixture: Fixture) -> bool:
        stored = grades.last_grading(self._run.journal, fixture.id)
        return str(stored["grader"]) == self._version(fixture)

    async def grade(self, fixture: Fixture) -> None:
        journal = self._run.journal
        answers = journal.answers(fixture.id)
        solved = await self._solve_positions(fixture, answers)
        decisions = await self._compute(grades.grade_match, fixture, answers, solved)
        key = f"{fixture.id}/{len(journal.revisions(grades.KIND, fixture.id))}"
        record = {"grader": self._version(fixture), "decisions": decisions}
        self._run.writer.record(key, grades.KIND, record)
        await self._run.writer.durable()

    async def _solve_positions(
        self, fixture: Fixture, answers: Sequence[Answer]
    ) -> dict[tuple[int, int], Grades]:
        """Has the game's solver grade the options of each decision, and returns them by step and
        seat.

        The result is empty if the game has no solver.
        """
        oracle = _grader_of(fixture).oracle
        if oracle is None:
            return {}
        match = Match(find(fixture.game), fixture.seed, fixture.options)
        solved, moves = {}, list[Answer]()
        for at, (asked, answer) in enumerate(answered(match, fixture, answers)):
            if asked.options and answer.verdict != "forfeit":
                position = _digest(oracle.position(match.view(asked.seat)))
                key = f"{fixture.game}/{self._version(fixture)}/{position}"
                work: _Solve = (
                    partial(_ask_outside, engine, match, asked.options)
                    if (engine := self._engine_for(fixture))
                    else partial(self._compute, _solve, fixture, answers[:at], asked.seat)
                )
                solved[answer.step, answer.seat] = await self._solve_once(key, work)
                moves.append(answer)
        # Go through the moves from last to first, so that a result proved late in the game also
        # improves the grades of the earlier moves that led to it.
        for later, move in pairwise(reversed(moves)):
            solved[move.step, move.seat] = grades.with_hindsight(
                solved[move.step, move.seat],
                move.action,
                solved[later.step, later.seat],
                moves_again=move.seat == later.seat,
            )
        return solved

    async def _solve_once(self, key: str, work: _Solve) -> Grades:
        """Returns a position's grades, calling `work` only if necessary.

        Stored grades are reused. If another match is already solving the position, this waits for
        that result.
        """
        if key not in self._solving:
            if stored := self._run.journal.record(_SOLVED, key):
                return {move: Grade(*fields) for move, fields in stored.items()}
            self._solving[key] = asyncio.create_task(self._solve_and_store(key, work))
        return await self._solving[key]

    async def _solve_and_store(self, key: str, work: _Solve) -> Grades:
        solved = await work()
        self._run.writer.record(key, _SOLVED, solved)
        await self._run.writer.durable()
        del self._solving[key]
        return solved


async def _ask_outside(engine: OutsideEngine, match: Match, legal: Sequence[str]) -> Grades:
    """Has an outside engine grade the `legal` moves of a board game's present position."""
    assert engine.protocol.grades
    async with engine.line() as line:
        return await engine.protocol.grades(line, [each.move for each in match.state.moves], legal)
