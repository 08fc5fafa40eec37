"""Can a model find a code that wins The Gang, and will its partners find the same one?"""

from collections.abc import Iterator
from typing import Any, ClassVar

from kibitz.journal.reader import Journal
from kibitz.studies.base import Study
from kibitz.studies.gang_protocols.schedule import KIND, QUESTIONS, GangSchedule


def _plans(journal: Journal) -> Iterator[dict[str, Any]]:
    return ({"interview": job, **found} for job, found in journal.findings(KIND).items())


class GangProtocols(Study):
    name, schedule = "gang-protocols", GangSchedule
    preset: ClassVar[Any] = {"games": ["gang"], "schedule": name, "matches": 100}
    conditions = ("no plan", *QUESTIONS, "shared")
    exports: ClassVar[Any] = {"plans": _plans}


STUDIES = [GangProtocols()]
