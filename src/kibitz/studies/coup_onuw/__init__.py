"""A study of which player bluffs best in Coup and One Night Ultimate Werewolf."""

from typing import Any, ClassVar

from kibitz.studies.base import Study


class CoupOnuw(Study):
    name = "coup-onuw"
    preset: ClassVar[Any] = {
        "games": ["coup", "onuw"],
        "matches": {"coup": 70, "onuw": 250},
        "mixed_tables": False,
    }


STUDIES = [CoupOnuw()]
