"""Runs one match that people play in the browser, and tells their pages when it changes."""

import asyncio
import json
from contextlib import suppress
from hashlib import blake2b
from math import ceil
from pathlib import Path
from time import monotonic
from typing import Any

from aiolimiter import AsyncLimiter

from kibitz.budget.ledger import OutOfBudget
from kibitz.core import BadInput, BadReply, IllegalAction, Match, Remark, seat_of
from kibitz.core.errors import Paused
from kibitz.core.seats import NAMES
from kibitz.experiment.settings import Experiment
from kibitz.games import find
from kibitz.journal.connection import NoRun
from kibitz.journal.reader import Journal
from kibitz.journal.records import Fixture
from kibitz.journal.replay import replay
from kibitz.layout.sections import dollars
from kibitz.live.play import run_table
from kibitz.players.human import HumanPlayer
from kibitz.reports.spoilers import without_numbers
from kibitz.runner.progress import Progress, Watcher
from kibitz.server.characters import character_of
from kibitz.server.sights import results_of, sight_of

MESSAGES, PER_SECONDS = 40, 10
"""Each seat may send this many moves and remarks in this many seconds."""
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
        self._shortfall: OutOfBudget | None = None
        self.match: Match | None = None
        self._task: asyncio.Task[None] | None = None
        self._changed = asyncio.Event()
        self._closed = False
        self.finished = False
        with suppress(NoRun), Journal(folder) as journal:
            self.finished = any(played.outcome for played in journal.matches())

    def wake(self) -> None:
        """Starts play if it is not running, or loads the match if it is over.

        This is called when somebody opens the table, so restarting the server alone spends nothing.
        """
        if self.finished and self.match is None:
            with Journal(self.folder) as journal:
                (played,) = journal.matches()
                stored = journal.recall(played.fixture)
                self.match = replay(self.game, played.fixture, stored.answers, stored.events)
        elif not (self._task or self.finished or self._closed):
            self._task = asyncio.create_task(self._play())

    def top_up(self, allowance: float) -> float:
        """Returns how many dollars the lobby offers to add to this table's budget.

        It is 0 unless the table has paused because its budget ran short.
        """
        if not (self.pauses and self._shortfall):
            return 0
        needed = self._shortfall.needed
        return allowance if needed < allowance else ceil((allowance + needed) * 100) / 100

    def retry(self, more_budget: float = 0) -> None:
        """Goes on with a paused table, after adding `more_budget` dollars to its budget."""
        if self.pauses:
            if self.experiment.budget is not None:
                budget = self.experiment.budget + more_budget
                self.experiment = self.experiment.model_copy(update={"budget": budget})
            self.pauses, self._shortfall, self._task = [], None, None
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
            pauses = await run_table(self.folder, self.experiment, self, people)
            self.pauses = list(dict.fromkeys(map(self._for_the_host, pauses)))
            self.finished |= not self.pauses
        except (BadInput, Paused) as problem:
            self.pauses = [str(problem)]
        finally:
            self._touch()

    def _for_the_host(self, pause: str) -> str:
        """Rewords the reason why the table paused, for the person who runs the lobby."""
        if self._shortfall and pause == str(self._shortfall):
            budget, needed = dollars(self.experiment.budget or 0), dollars(self._shortfall.needed)
            return f"The budget of {budget} is too small: going on needs about {needed} unspent."
        # Remove the "#2" that says which copy of a model caused the pause. The person who reads
        # this may be playing, and could learn a secret from it.
        return without_numbers(pause, self.players)

    def ran_short(self, pause: OutOfBudget) -> None:
        self._shortfall = pause

    def moved(self, fixture: Fixture, match: Match) -> None:
        self.match = match
        self._touch()

    def progressed(self, progress: Progress) -> None:
        if progress.finished and self.match and not self.finished:
            self.finished = True  # The run may still be waiting for a model's last remark.
            self._touch()

    def _touch(self) -> None:
        """Wakes every request that is waiting for this table to change."""
        self._changed.set()
        self._changed = asyncio.Event()

    def act(self, seat: int, turn: int, action: str, *, typed: bool = False) -> None:
        """Answers question number `turn`. A `typed` move is read like a model's reply."""
        waiting = self.people[seat].waiting
        if waiting is None or waiting.turn != turn:
            raise IllegalAction("That question has already been answered.")
        try:
            waiting.answer(waiting.decision.read_given(action) if typed else action.strip())
        except BadReply as problem:
            raise IllegalAction(str(problem)) from None

    async def say(self, seat: int, words: str, to: str | None) -> None:
        """Speaks out of turn: to everyone, or as a whisper to the seat that `to` names."""
        if to is not None and to not in NAMES:
            raise IllegalAction("Nobody at this table has that name.")
        await self.people[seat].say(Remark(seat, words, None if to is None else seat_of(to)))

    async def next_sight(self, seat: int | None, known: str, *, wait: bool) -> dict[str, Any]:
        """Waits until the seat's page has something new to show, or for a time limit, and returns
        the page's data.

        `known` is the tag (a digest) of the data that the browser already has. Changes that this
        seat may not see do not end the wait, so its timing gives nothing away.
        """
        self.wake()
        with suppress(TimeoutError):
            async with asyncio.timeout(_POLL_SECONDS):
                while not self._closed:
                    ready = self.match or self.pauses
                    if ready and ((sight := self.sight(seat))["tag"] != known or not wait):
                        return sight
                    await self._changed.wait()
        return self.sight(seat)

    def sight(self, seat: int | None) -> dict[str, Any]:
        """All that the seat's page shows, with a `tag` that changes whenever the content does."""
        shown: dict[str, Any] = {"paused": bool(self.pauses), "lines": [], "ask": None}
        due = None
        if match := self.match:
            shown |= sight_of(match, seat, self.people)
            if match.is_night or [each.secret for each in match.pending.values()] == [True]:
                # Showing a pause now would reveal that a model is making the secret choice.
                shown["paused"] = False
            if self.finished and match.outcome:
                shown |= results_of(match, seat, self._who())
            if seat is not None and (waiting := self.people[seat].waiting):
                allowed = self.people[seat].allowance(waiting.decision.options is None)
                if allowed and shown["night"] and not shown["dusk"]:
                    due = waiting.since + allowed - monotonic()
        tag = blake2b(json.dumps(shown).encode(), digest_size=8).hexdigest()
        return shown | {"tag": tag, "due": due}

    def _who(self) -> list[str]:
        """Who had each seat, without the "#2" that tells copies of a player apart."""
        return [
            "a person" if player.is_person else label.partition("#")[0] + character_of(player)
            for label, player in self.experiment.players.items()
        ]
