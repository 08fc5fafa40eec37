"""MafiaBench's Swiss tournament."""

from typing import Any, ClassVar

from kibitz.studies.base import Study


class MafiaBench(Study):
    name = "mafiabench"
    preset: ClassVar[Any] = {"games": ["mafia"], "schedule": "swiss", "mixed_tables": False}


STUDIES = [MafiaBench()]
