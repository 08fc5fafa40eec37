"""Grades a run: board moves by an oracle, and other decisions by their game's grader."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from kibitz.core import BadInput, Game, Match
from kibitz.experiment.settings import Experiment
from kibitz.games import catalogue, find, find_board, load_plugins
from kibitz.journal.reader import Journal, settings_history
from kibitz.journal.records import Answer, Fixture
from kibitz.journal.replay import answered
from kibitz.kit.board import BoardGame, Grade
from kibitz.players.engine_protocols import PROTOCOLS
from kibitz.players.outside import OutsideEngine
from kibitz.players.settings import PlayerSettings
from kibitz.reports import estimates, grades
from kibitz.runner.open_run import OpenRun
from kibitz.runner.progress import Watcher
from kibitz.runner.startup import open_run

Values = dict[str, Grade]
Solver = Callable[[str, Sequence[str]], Awaitable[Values]]
_SOLVED = "solved"


class _Turn(NamedTuple):
    step: int
    seat: int
    move: str
    values: Values


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=12).hexdigest()


def analyze(game: str, moves: Sequence[str], plugins: Sequence[str] = ()) -> Values:
    load_plugins(map(Path, plugins))
    rules = find_board(game)
    return rules.analyze(rules.start.after(*moves))


async def _in_a_thread(game: str, moves: Sequence[str]) -> Values:
    return await asyncio.to_thread(analyze, game, moves)


async def grade(
    folder: Path,
    watcher: Watcher | None = None,
    oracle: PlayerSettings | None = None,
    ray: str | None = None,
) -> list[str]:
    """`oracle` is an outside solver. Returns why it paused, or nothing if done."""
    with Journal(folder) as journal:
        experiment = Experiment.recalled(journal.settings()[-1])
    if not any(_is_graded(find(game)) for game in experiment.games):
        known = ", ".join(name for name, game in catalogue().items() if game.grader)
        raise BadInput(f"{folder} has no board game, nor another that can be graded: {known}.")
    if oracle and not (oracle.provider in PROTOCOLS and PROTOCOLS[oracle.provider].grades):
        raise BadInput('Only an engine with model = "pons" gives the values that an oracle needs.')
    async with AsyncExitStack() as stack:
        solve: Solver = _in_a_thread
        cores = os.cpu_count() or 1
        if ray:
            from kibitz.runner.cluster import connected, solver

            cores = stack.enter_context(connected(ray))
            solve = partial(solver(analyze), plugins=experiment.plugins)
        players = {"oracle": oracle} if oracle else {}
        run = await stack.enter_async_context(
            open_run(folder, settings_history(folder), experiment, players, watcher)
        )
        if isinstance(engine := run.players.get("oracle"), OutsideEngine):
            solve = partial(_ask_outside, engine, solve)
        finished = [played.fixture for played in run.journal.matches() if played.outcome]
        wanted = [fixture for fixture in finished if _can_grade(fixture)]
        if not wanted:
            raise BadInput(f"No match of {folder} that can be graded has finished yet.")
        boards, others = _BoardGrader(run, solve, oracle), _ViewGrader(run)

        def grader(fixture: Fixture) -> _BoardGrader | _ViewGrader:
            return boards if isinstance(find(fixture.game), BoardGame) else others

        left = [fixture for fixture in wanted if not grader(fixture).has_graded(fixture)]
        await run.work_through(left, len(wanted), lambda each: grader(each).match(each), cores)
    return run.pauses


def _is_graded(game: Game[Any, Any]) -> bool:
    return isinstance(game, BoardGame) or game.grader is not None


def _can_grade(fixture: Fixture) -> bool:
    """A grader needs the match replayed, which only the same rules can do."""
    game = find(fixture.game)
    replays = fixture.rules_version == game.version
    return isinstance(game, BoardGame) or (game.grader is not None and replays)


class _ViewGrader:
    def __init__(self, run: OpenRun) -> None:
        self._run = run

    def has_graded(self, fixture: Fixture) -> bool:
        found = self._run.journal.revisions(estimates.KIND, fixture.id)
        return bool(found) and found[-1]["grader"] == _grader_version(fixture)

    async def match(self, fixture: Fixture) -> None:
        journal = self._run.journal
        decisions = await asyncio.to_thread(_judged, fixture, journal.answers(fixture.id))
        job = f"{fixture.id}/{len(journal.revisions(estimates.KIND, fixture.id))}"
        found = {"grader": _grader_version(fixture), "decisions": decisions}
        self._run.writer.record(job, estimates.KIND, found)
        await self._run.writer.durable()


def _grader_version(fixture: Fixture) -> int:
    grader = find(fixture.game).grader
    assert grader
    return grader.version


def _judged(fixture: Fixture, answers: Sequence[Answer]) -> list[estimates.GradedDecision]:
    match = Match(find(fixture.game), fixture.seed, fixture.options)
    graded = (
        estimates.judge(match, asked, answer.action)
        for asked, answer in answered(match, fixture, answers)
        if answer.verdict == "ok"  # A fallback was drawn for the player, and says nothing of it.
    )
    return [each for each in graded if each]


class _BoardGrader:
    """Solves each position once."""

    def __init__(self, run: OpenRun, solve: Solver, outside: PlayerSettings | None) -> None:
        self._run, self._solve, self._outside = run, solve, outside
        self._solving: dict[str, asyncio.Task[Values]] = {}

    def _oracle(self, fixture: Fixture) -> str:
        """Grades by another oracle, or by an older version of ours, are made again."""
        if self._outside and fixture.game in PROTOCOLS[self._outside.provider].games:
            return f"outside-{_digest(repr(self._outside.command))}"
        return str(find_board(fixture.game).oracle_version)

    def has_graded(self, fixture: Fixture) -> bool:
        found = self._run.journal.revisions(grades.KIND, fixture.id)
        return bool(found) and found[-1]["oracle"] == self._oracle(fixture)

    async def match(self, fixture: Fixture) -> None:
        journal, oracle = self._run.journal, self._oracle(fixture)
        position, moves, turns = find_board(fixture.game).start, list[str](), list[_Turn]()
        for event in (event for event in journal.events(fixture.id) if event.kind == "Moved"):
            if not event.data["opening"]:
                digest = _digest(f"{position.mover}\n{position.text()}")
                key = f"{fixture.game}/{oracle}/{digest}"
                values = await self._values(key, fixture.game, tuple(moves))
                turns.append(_Turn(event.step - 1, position.mover, event.data["move"], values))
            moves.append(event.data["move"])
            position = position.after(moves[-1])
        for at in reversed(range(len(turns) - 1)):
            turn, after = turns[at : at + 2]
            again = turn.seat == after.seat
            values = grades.with_hindsight(turn.values, turn.move, after.values, moves_again=again)
            turns[at] = turn._replace(values=values)
        job = f"{fixture.id}/{len(journal.revisions(grades.KIND, fixture.id))}"
        found = {"oracle": oracle, "moves": [grades.judge(*turn) for turn in turns]}
        self._run.writer.record(job, grades.KIND, found)
        await self._run.writer.durable()

    async def _values(self, key: str, game: str, moves: Sequence[str]) -> Values:
        if key not in self._solving:
            if stored := self._run.journal.record(_SOLVED, key):
                return {move: Grade(*fields) for move, fields in stored.items()}
            self._solving[key] = asyncio.create_task(self._store(key, game, moves))
        return await self._solving[key]

    async def _store(self, key: str, game: str, moves: Sequence[str]) -> Values:
        values = await self._solve(game, moves)
        self._run.writer.record(key, _SOLVED, values)
        await self._run.writer.durable()
        del self._solving[key]
        return values


async def _ask_outside(
    engine: OutsideEngine, usual: Solver, game: str, moves: Sequence[str]
) -> Values:
    if game not in engine.protocol.games or engine.protocol.grades is None:
        return await usual(game, moves)
    async with engine.line() as line:
        return await engine.protocol.grades(
            line, moves, find_board(game).start.after(*moves).moves()
        )
