"""What a match needs from the journal and the budget, whether they are here or on a driver."""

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
    """Where a call goes in the journal."""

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
    players: Mapping[str, Player]
    run_id: str
    """Tells this run from others, even of the same seed."""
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
        """Whether its failures are scored: it has given a usable answer, or the user said so."""

    def moved(self, fixture: Fixture, match: Match) -> None: ...

    def must_stop(self, players: Sequence[str]) -> bool: ...


class Questions:
    """Those that are being put to each player in this process."""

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
