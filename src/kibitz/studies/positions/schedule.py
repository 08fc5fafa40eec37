"""Every player answers the same fresh positions, where only some moves keep the result."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, ClassVar

from kibitz.core import Chance
from kibitz.journal.records import Plan
from kibitz.kit.board import BoardGame
from kibitz.players.settings import PlayerSettings, built_in
from kibitz.scheduling.base import Job, RunAccess
from kibitz.scheduling.blocks import Deal, Placing
from kibitz.scheduling.per_player import PerPlayer
from kibitz.studies.base import tagged

NAME = "positions"
KIND = "position"
PLIES = {
    "connect_four": (12, 18, 24, 32),
    "dots_and_boxes_3x3": (6, 10, 14, 19),
    "othello_6x6": (16, 20, 24, 29),
    "othello_8x8": (46, 50, 54, 57),
}
"""The plies played before an early, a middle and a late position, all of which solve exactly."""
DEPTHS = ("deep", "middling", "shallow")
_BYSTANDER = "bot/random"


@dataclass(frozen=True)
class Puzzle:
    position: str
    """The same for every player that is asked it."""
    seat: int
    depth: str
    keeping: list[str]
    """The moves that keep the result."""
    legal: int


def draw_position(game: BoardGame, seed: str, number: int) -> dict[str, Any]:
    band = number % len(DEPTHS)
    for attempt in count():
        chance = Chance(seed, f"position/{game.name}/{number}/{attempt}")
        position, moves = game.start, list[str]()
        for _ in range(chance.pick(range(*PLIES[game.name][band : band + 2]))):
            going_on = [move for move in position.moves() if position.after(move).result is None]
            if not going_on:
                break
            moves.append(chance.pick(going_on))
            position = position.after(moves[-1])
        else:
            # A win on the spot would be the whole puzzle at every depth.
            if band == len(DEPTHS) - 1 or not any(
                position.after(m).result for m in position.moves()
            ):
                grades = game.analyze(position)
                best = max(grade.value for grade in grades.values())
                keeping = [move for move, grade in grades.items() if grade.value == best]
                if all(grade.exact for grade in grades.values()) and len(keeping) < len(grades):
                    found = {"moves": moves, "seat": position.mover, "depth": DEPTHS[band]}
                    return found | {"keeping": keeping, "legal": len(grades)}
    raise AssertionError


class PositionsSchedule(PerPlayer):
    rehearsal_options: ClassVar[Any] = {"plies": 2}
    games = PLIES
    block_size = 1

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._found: dict[int, dict[str, Any] | None] = {}

    def extra_players(self) -> dict[str, PlayerSettings]:
        return built_in(_BYSTANDER)

    def shares(self) -> dict[str, float]:
        return dict.fromkeys(self.players, 1 / len(self.players))

    @property
    def _number(self) -> int:
        return min(self.deals[player] for player in self.players)

    def set_up_jobs(self, run: RunAccess) -> list[Job]:
        if self._number in self._found or self.matches >= self.target:
            return []
        self._found[self._number] = None
        return [partial(self._find, run, self._number)]

    async def _find(self, run: RunAccess, number: int) -> None:
        assert isinstance(self.game, BoardGame)
        job = f"{self.game.name}/{number}"
        found = run.journal.finding(KIND, job)
        if found is None:
            found = await asyncio.to_thread(draw_position, self.game, self.experiment.seed, number)
            run.writer.finding(job, KIND, found)
        self._found[number] = found

    def _next(self) -> list[Plan]:
        return super()._next() if self._found.get(self._number) else []

    def placings(self, player: str, number: int, deal: Deal) -> Sequence[Placing]:
        found = self._found[number]
        assert found is not None
        players = [player if seat == found["seat"] else _BYSTANDER for seat in (0, 1)]
        options = {**deal.options, "opening": found["moves"], "plies": 1}
        puzzle = Puzzle(deal.seed, found["seat"], found["depth"], found["keeping"], found["legal"])
        return [Placing(players, tags=tagged(NAME, puzzle), deal=Deal(deal.seed, options))]
