"""Defines the types that make up a study, which is a ready-made experiment."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Protocol

from kibitz.core import Event, Outcome
from kibitz.journal.reader import Journal
from kibitz.journal.records import Fixture, Played, Tags
from kibitz.layout.sections import Section
from kibitz.scheduling.base import Schedule


@dataclass(frozen=True)
class StudyMatch:
    """Describes to the report one match of a study, which has begun but may be unfinished."""

    fixture: Fixture
    outcome: Outcome | None
    """The match's outcome, or None until its whole block (the matches on its deal) has finished."""
    events: Sequence[Event]
    run: str
    experiment: Mapping[str, Any]
    game: str
    label: Callable[[str], str]
    """Turns a player's name in its run into its name in the report. Joining runs may change it."""

    def player(self, seat: int) -> str:
        return self.label(self.fixture.players[seat])


@dataclass(frozen=True)
class Interview:
    """Holds the plans that a player wrote in one conversation, and the matches that used them."""

    id: str
    game: str
    player: str
    plans: Mapping[str, str]
    """The text of each plan, keyed by the condition under which it was written, such as "hinted".

    A plan that the player refused to write is empty.
    """
    followed: Mapping[str, Sequence[Played]]
    """For each plan, by its condition, the finished matches in which a seat was given it."""


class Tally(Protocol):
    """Turns a study's matches into rows of the report. It is given each match once."""

    def add(self, match: StudyMatch) -> None: ...

    def rows(self) -> Sequence[Mapping[str, object]]:
        """The rows for all the matches added. `Study.sections` is later given these rows."""


class Study(Protocol):
    """A ready-made experiment with its own part of the report.

    To add a study, subclass this and list an instance in `STUDIES`, in the study's package or in a
    plugin.
    """

    name: ClassVar[str]
    """The name of the study's preset and schedule, and the key of its rows in the report."""
    preset: ClassVar[Mapping[str, Any]]
    """The settings that `--preset NAME` gives, with the keys of an experiment file."""
    schedule: ClassVar[type[Schedule] | None] = None
    """The study's own schedule, or None if the study uses one of the general schedules."""
    tally: ClassVar[type[Tally] | None] = None
    conditions: ClassVar[Sequence[str]] = ()
    """The names of the experimental conditions under which the study's cooperative teams play, such
    as "no plan", in the order in which the report lists them.
    """
    exports: ClassVar[Mapping[str, Callable[[Journal], Iterable[dict[str, Any]]]]] = {}
    """The extra kinds of `kibitz export` that the study adds, by name."""

    def interviews(self, journal: Journal) -> Iterable[Interview]:
        """Returns the plans that the study had players write, for the report and for a judge."""
        return ()

    def sections(self, rows: Sequence[Any]) -> Iterable[Section]:
        """Lays out the rows from the study's `tally` as tables for the report."""
        return ()


def tagged(study: str, record: Any) -> Tags:
    """Returns tags that mark a match as belonging to `study`, and that store `record` with it.

    `record` is a dataclass whose fields are JSON values.
    """
    return Tags(study=study, record=asdict(record))
