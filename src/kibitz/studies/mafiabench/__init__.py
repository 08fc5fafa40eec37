"""A study that plays Mafia as a Swiss tournament, as the MafiaBench benchmark does."""

from typing import Any, ClassVar

from kibitz.studies.base import Study


class MafiaBench(Study):
    name = "mafiabench"
    preset: ClassVar[Any] = {"games": ["mafia"], "schedule": "swiss", "mixed_tables": False}


STUDIES = [MafiaBench()]
