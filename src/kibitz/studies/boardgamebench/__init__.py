"""A study that plays the BoardGameBench benchmark's seven board games, and scores them its way."""

from collections.abc import Sequence
from typing import Any, ClassVar

from kibitz.layout.sections import Section
from kibitz.studies.base import Study
from kibitz.studies.boardgamebench.schedule import NAME, CurriculumSchedule
from kibitz.studies.boardgamebench.scores import CURRICULUM
from kibitz.studies.boardgamebench.tally import CourseRow, CourseTally, course_section


class Curriculum(Study):
    name, schedule, tally = NAME, CurriculumSchedule, CourseTally
    preset: ClassVar[Any] = {
        "games": list(CURRICULUM),
        "schedule": NAME,
        "matches": 10,
        "control": True,
    }

    def sections(self, rows: Sequence[CourseRow]) -> list[Section]:
        return [course_section(rows, "Curriculum: score and BRI", "Player")] if rows else []


STUDIES = [Curriculum()]
