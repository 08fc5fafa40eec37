"""Defines the interface through which a match uses its run's journal and budget.

The journal and budget may be in this process, or on the driver machine of a cluster.
"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import NamedTuple, Protocol, TypeVar

from kibitz.budget.ledger import Hold
from kibitz.core import Match, Outcome, Told
from kibitz.core.errors import PlayerPaused, QuestionStuck
from kibitz.core.players import Call, Player
from kibitz.journal.records import Answer, Fixture

T = TypeVar("T")


class Place(NamedTuple):
    """Says where a call is stored in the journal.

    `job` is the id of the match or other task that made the call, and `number` is the call's index
    among its seat's calls.
    """

    job: str
    seat: int
    number: int
    step: int
    game: str
    player: str


class MatchWriter(Protocol):
    def events(self, match_id: str, first: int, log: Iterable[Told]) -> None: ...

    def answer(self, match_id: str, answer: Answer) -> None: ...

    async def durable(self) -> None: ...


class Host(Protocol):
    """What a match needs from its run: the players, the journal's writer and the budget."""

    players: Mapping[str, Player]
    run_id: str
    """An id that differs between runs, even between two runs with the same seed."""
    questions: "Questions"

    @property
    def writer(self) -> MatchWriter: ...

    def holding(
        self, job: str, player: str, wanted: float, least: float
    ) -> AbstractAsyncContextManager[Hold]:
        """Reserves money for one call."""

    def cancel(self, hold: Hold) -> None: ...

    def store_outcome(self, fixture: Fixture, outcome: Outcome) -> None: ...

    async def store(self, hold: Hold | None, place: Place, call: Call, in_doubt: float) -> None: ...

    async def is_scored(self, player: str) -> bool:
        """Whether an unusable reply is scored as this player's own failure, instead of pausing it.

        That is so once the player has given any usable answer, or if the user asked for it.
        """

    def moved(self, fixture: Fixture, match: Match) -> None: ...

    def must_stop(self, players: Sequence[str]) -> bool: ...


class Questions:
    """Counts the questions that each player is answering in this process.

    It also tells the run when a question keeps failing, or when a player has to be paused.
    """

    def __init__(
        self,
        pause_player: Callable[[str, str], None],
        report_stuck: Callable[[str, str, QuestionStuck], None],
    ) -> None:
        self.pause_player, self._report_stuck = pause_player, report_stuck
        self.open: Counter[str] = Counter()
        self._closed = asyncio.Event()

    async def put(self, job: str, player: str, question: Awaitable[T]) -> T:
        self.open[player] += 1
        try:
            return await question
        except QuestionStuck as problem:
            self._report_stuck(job, player, problem)
            raise
        except PlayerPaused as pause:
            self.pause_player(player, str(pause))
            raise
        finally:
            self.open[player] -= 1
            self._closed.set()

    async def next_closed(self) -> None:
        self._closed.clear()
        await self._closed.wait()
