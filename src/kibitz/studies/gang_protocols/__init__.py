"""A study of whether a model can devise a signalling code that wins the card game The Gang, and
whether its partners independently devise the same code.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, ClassVar

from kibitz.journal.reader import Journal
from kibitz.studies.base import Interview, Study
from kibitz.studies.gang_protocols.schedule import KIND, QUESTIONS, GangSchedule, plans_given


def _plans(journal: Journal) -> Iterator[dict[str, Any]]:
    return ({"interview": job, **found} for job, found in journal.records(KIND).items())


class GangProtocols(Study):
    name, schedule = "gang-protocols", GangSchedule
    preset: ClassVar[Any] = {"games": ["gang"], "schedule": name, "matches": 100}
    conditions = ("no plan", *QUESTIONS, "shared")
    exports: ClassVar[Any] = {"plans": _plans}

    def interviews(self, journal: Journal) -> Iterator[Interview]:
        stored, followed = journal.records(KIND), defaultdict(list)
        for played in journal.matches("gang") if stored else ():
            players, tags = played.fixture.players, played.fixture.tags
            if played.whole and tags.plans is not None and not tags.fork:
                for plan in set(plans_given(tags.condition, tags.plans, players)):
                    followed[plan].append(played)
        for job in sorted(stored, key=lambda job: (stored[job]["player"], len(job), job)):
            plans = {condition: stored[job][condition] for condition in QUESTIONS}
            matches = {condition: followed[job, condition] for condition in QUESTIONS}
            yield Interview(job, "gang", stored[job]["player"], plans, matches)


STUDIES = [GangProtocols()]
