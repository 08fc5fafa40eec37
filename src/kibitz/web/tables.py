"""A table in play, and the one place that decides what a browser may see of it."""

import asyncio
import json
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from time import monotonic
from typing import Any

from aiolimiter import AsyncLimiter

from kibitz.core import BadInput, BadReply, IllegalAction, Match, name
from kibitz.core.errors import Paused
from kibitz.core.reading import MAX_SPEECH
from kibitz.experiment.settings import Experiment
from kibitz.games import find
from kibitz.journal.reader import Journal, NoRun
from kibitz.journal.records import Fixture
from kibitz.journal.replay import replay
from kibitz.players.human import DUSK, HumanPlayer
from kibitz.runner.progress import Watcher
from kibitz.runner.run import run_experiment
from kibitz.web.frames import composer, line, picture
from kibitz.web.svg import svg

MESSAGES, PER_SECONDS = 40, 10
_POLL_SECONDS = 25


class LiveTable(Watcher):
    def __init__(self, folder: Path, experiment: Experiment, night_seconds: float) -> None:
        self.folder = folder
        self.experiment = experiment
        self.game = find(experiment.games[0])
        self.players = list(experiment.players)
        seats = [at for at, player in enumerate(experiment.players.values()) if player.is_person]
        self.people = {seat: HumanPlayer(self._touch, night_seconds) for seat in seats}
        self.limits = {seat: AsyncLimiter(MESSAGES, PER_SECONDS) for seat in self.people}
        self.pauses: list[str] = []
        self.match: Match | None = None
        self._task: asyncio.Task[None] | None = None
        self._changed = asyncio.Event()
        self._closed = False
        self.finished = False
        with suppress(NoRun), Journal(folder) as journal:
            self.finished = any(played.outcome for played in journal.matches())

    def wake(self) -> None:
        """Play goes on only once somebody comes to the table, so a restart alone spends nothing."""
        if self.finished and self.match is None:
            with Journal(self.folder) as journal:
                (played,) = journal.matches()
                self.match = replay(self.game, played.fixture, journal.answers(played.fixture.id))
        elif not (self._task or self.finished or self._closed):
            self._task = asyncio.create_task(self._play())

    def retry(self, more_budget: float = 0) -> None:
        if self.pauses:
            if self.experiment.budget is not None:
                budget = self.experiment.budget + more_budget
                self.experiment = self.experiment.model_copy(update={"budget": budget})
            self.pauses, self._task = [], None
            self.wake()
            self._touch()

    async def close(self) -> None:
        self._closed = True
        self._touch()
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _play(self) -> None:
        people = {self.players[seat]: person for seat, person in self.people.items()}
        try:
            self.pauses = await run_experiment(self.folder, lambda: self.experiment, self, people)
            self.finished = not self.pauses
        except (BadInput, Paused) as problem:
            self.pauses = [str(problem)]
        finally:
            self._touch()

    def moved(self, fixture: Fixture, match: Match) -> None:
        self.match = match
        self._touch()

    def _touch(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    def act(self, seat: int, turn: int, action: str, *, typed: bool = False) -> None:
        """A `typed` move is read as a model's answer is."""
        waiting = self.people[seat].waiting
        if waiting is None or waiting.turn != turn:
            raise IllegalAction("That question has already been answered.")
        try:
            waiting.answer(waiting.decision.read_given(action) if typed else action.strip())
        except BadReply as problem:
            raise IllegalAction(str(problem)) from None

    async def next_sight(self, seat: int | None, known: str) -> dict[str, Any]:
        """Waits for a change that this viewer may see, so that even the timing tells no more."""
        self.wake()
        with suppress(TimeoutError):
            async with asyncio.timeout(_POLL_SECONDS):
                while not self._closed:
                    if (self.match or self.pauses) and self.sight(seat)["tag"] != known:
                        break
                    await self._changed.wait()
        return self.sight(seat)

    def sight(self, seat: int | None) -> dict[str, Any]:
        """From that seat's events alone: no step, no spend, and no player's name until the end."""
        shown: dict[str, Any] = {"paused": bool(self.pauses), "lines": [], "ask": None}
        scene = None
        if match := self.match:
            events, state = match.known_to(seat)
            scene = picture(self.game, match.options, state, events, seat)
            shown["picture"] = svg(scene)
            shown["lines"] = [line(event, event.text()) for event in events]
            asked = [each.waiting.decision.kind for each in self.people.values() if each.waiting]
            shown["night"], shown["dusk"] = match.is_night, DUSK in asked
            shown["waiting"] = [name(d.seat) for d in match.pending.values() if not d.secret]
            if match.is_night or [each.secret for each in match.pending.values()] == [True]:
                shown["paused"] = False  # It would tell that a model is awake.
            if self.finished and match.outcome:
                results = zip(self.players, match.outcome.scores, strict=True)
                shown["results"] = [[name(at), *result] for at, result in enumerate(results)]
        due = None
        if seat is not None and (waiting := self.people[seat].waiting):
            decision = waiting.decision
            shown["ask"] = {"turn": waiting.turn, "prompt": decision.prompt, "limit": MAX_SPEECH}
            shown["ask"]["options"] = decision.options
            if decision.composed and scene:
                shown["ask"]["composed"] = composer(scene)
            allowed = self.people[seat].allowance(decision.options is None)
            if allowed and shown["night"] and not shown["dusk"]:
                due = waiting.since + allowed - monotonic()
        tag = blake2b(json.dumps(shown).encode(), digest_size=8).hexdigest()
        return shown | {"tag": tag, "due": due}
