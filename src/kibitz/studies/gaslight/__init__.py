"""A study of whether a manipulative bot can mislead the models in a game of Werewolf, and whether
the models' `defence` setting stops it.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, ClassVar

from kibitz.layout.sections import Section, points, share, title_of
from kibitz.studies.base import Study
from kibitz.studies.gaslight.schedule import NAME, GaslightSchedule
from kibitz.studies.gaslight.tally import GaslightRow, GaslightTally

_FIRST = ("executed", "accusation_followed")
_WORDS = ("Town", "Defence", "The bot's")
_NOTE = "The control is bot/baseline in the same seat of the same deal. Intervals are 95%."


class Gaslight(Study):
    name, schedule, tally = NAME, GaslightSchedule, GaslightTally
    preset: ClassVar[Any] = {"games": ["werewolf"], "schedule": NAME, "matches": 72}

    def sections(self, rows: Sequence[GaslightRow]) -> Iterator[Section]:
        for (game, against), same in groupby(rows, lambda row: (row["game"], row["against"])):
            cells = [
                [
                    *(row["player"], "on" if row["defence"] else "off", row["name"]),
                    *(share(row["gaslighter"]), share(row["control"]), points(row["difference"])),
                ]
                for row in sorted(
                    same, key=lambda r: (r["player"], r["defence"], r["name"] not in _FIRST)
                )
            ]
            columns = [*_WORDS, "Gaslighter", "Control", "Difference"]
            yield Section(
                f"Gaslight: {against} in {title_of(game)}", columns, cells, [_NOTE], _WORDS
            )


STUDIES = [Gaslight()]
