"""Grades a run's board moves, solving each position once."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from kibitz.core import BadInput
from kibitz.experiment.settings import Experiment
from kibitz.games import find, find_board, load_plugins
from kibitz.journal.reader import Journal, settings_history
from kibitz.journal.records import Fixture
from kibitz.kit.board import BoardGame, Grade
from kibitz.players.engine_protocols import PROTOCOLS
from kibitz.players.outside import OutsideEngine
from kibitz.players.settings import PlayerSettings
from kibitz.reports import grades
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
    if not any(isinstance(find(game), BoardGame) for game in experiment.games):
        raise BadInput(f"{folder} has no board game, and only board moves can be graded.")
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
        wanted = [
            played.fixture
            for played in run.journal.matches()
            if played.outcome and isinstance(find(played.fixture.game), BoardGame)
        ]
        if not wanted:
            raise BadInput(
                f"No board match of {folder} has finished, so there is nothing to grade."
            )
        grader = _Grader(run, solve, oracle)
        left = [fixture for fixture in wanted if not grader.has_graded(fixture)]
        await run.work_through(left, len(wanted), grader.match, cores)
    return run.pauses


class _Grader:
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
        self._run.writer.finding(job, grades.KIND, found)
        await self._run.writer.durable()

    async def _values(self, key: str, game: str, moves: Sequence[str]) -> Values:
        if key not in self._solving:
            if stored := self._run.journal.finding(_SOLVED, key):
                return {move: Grade(*fields) for move, fields in stored.items()}
            self._solving[key] = asyncio.create_task(self._store(key, game, moves))
        return await self._solving[key]

    async def _store(self, key: str, game: str, moves: Sequence[str]) -> Values:
        values = await self._solve(game, moves)
        self._run.writer.finding(key, _SOLVED, values)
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
