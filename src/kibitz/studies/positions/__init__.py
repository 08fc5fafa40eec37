"""A study of how often each player finds a move that keeps a solved position won or drawn."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, ClassVar

from kibitz.kit.board.puzzles import PLIES
from kibitz.layout.sections import Section, points, share, title_of
from kibitz.studies.base import Study
from kibitz.studies.positions.schedule import NAME, PositionsSchedule
from kibitz.studies.positions.tally import PositionsRow, PositionsTally


class Positions(Study):
    name, schedule, tally = NAME, PositionsSchedule, PositionsTally
    preset: ClassVar[Any] = {"games": list(PLIES), "schedule": NAME, "matches": 30}

    def sections(self, rows: Sequence[PositionsRow]) -> Iterator[Section]:
        return (_section(game, list(same)) for game, same in groupby(rows, lambda row: row["game"]))


def _section(game: str, rows: Sequence[PositionsRow]) -> Section:
    depths = sorted({depth for row in rows for depth in row["by_depth"]})
    cells = [
        [
            *(row["player"], share(row), f"{row['random']:.0%}", str(row["forfeits"])),
            *(
                f"{k['hits']:g}/{k['chances']}" if k else "-"
                for k in map(row["by_depth"].get, depths)
            ),
        ]
        for row in rows
    ]
    notes = [
        f"{row['player']} leads {lead['over']} by {points(lead)} on like positions"
        f"{'' if lead['separated'] else ': not separated'}."
        for row in rows
        if (lead := row["lead"])
    ]
    columns = ["Player", "Kept the result", "Random play", "Forfeits", *map(str.capitalize, depths)]
    return Section(f"{title_of(game)}: positions", columns, cells, notes)


STUDIES = [Positions()]
