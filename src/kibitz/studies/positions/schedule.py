"""Gives every player the same freshly drawn board positions, in which only some moves are right.

Each position has been solved. A right move leaves a won position won, or a drawn one drawn.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from kibitz.games import find_board
from kibitz.journal.records import ScheduledBlock
from kibitz.kit.board.puzzles import PLIES, draw_position
from kibitz.players.settings import PlayerSettings, built_in
from kibitz.scheduling.base import Job, RunAccess
from kibitz.scheduling.blocks import Deal, Placing
from kibitz.scheduling.per_player import PerPlayer
from kibitz.studies.base import tagged

NAME = "positions"
KIND = "position"
_BYSTANDER = "bot/random"


@dataclass(frozen=True)
class Puzzle:
    position: str
    """An id for the position, which is the same for every player that is given it."""
    seat: int
    depth: str
    keeping: list[str]
    """The right moves: those that leave a won position won, or a drawn position drawn."""
    legal: int
    """The number of legal moves."""


class PositionsSchedule(PerPlayer):
    rehearsal_options: ClassVar[Any] = {"plies": 2}
    games = PLIES
    block_size = 1
    brings_opponent = True

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._found: dict[int, dict[str, Any] | None] = {}

    def extra_players(self) -> dict[str, PlayerSettings]:
        return built_in(_BYSTANDER)

    @property
    def _number(self) -> int:
        return min(self.deals[player] for player in self.players)

    def set_up_jobs(self, run: RunAccess) -> list[Job]:
        if self._number in self._found or self.matches >= self.target:
            return []
        self._found[self._number] = None
        return [partial(self._find, run, self._number)]

    async def _find(self, run: RunAccess, number: int) -> None:
        game = find_board(self.game.name)
        job = f"{game.name}/{number}"
        found = run.journal.record(KIND, job)
        if found is None:
            found = await asyncio.to_thread(draw_position, game, self.experiment.seed, number)
            run.writer.record(job, KIND, found)
        self._found[number] = found

    def _next(self) -> list[ScheduledBlock]:
        return super()._next() if self._found.get(self._number) else []

    def placings(self, player: str, number: int, deal: Deal) -> Sequence[Placing]:
        found = self._found[number]
        assert found is not None
        players = [player if seat == found["seat"] else _BYSTANDER for seat in (0, 1)]
        options = {**deal.options, "opening": found["moves"], "plies": 1}
        puzzle = Puzzle(deal.seed, found["seat"], found["depth"], found["keeping"], found["legal"])
        return [Placing(players, tags=tagged(NAME, puzzle), deal=Deal(deal.seed, options))]
