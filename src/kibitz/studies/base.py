"""What a study is made of."""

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
    """One of a study's matches that has begun."""

    fixture: Fixture
    outcome: Outcome | None
    """None until its whole block has finished."""
    events: Sequence[Event]
    run: str
    experiment: Mapping[str, Any]
    game: str
    label: Callable[[str], str]
    """Gives a player's name in the report, which may differ where runs are joined."""

    def player(self, seat: int) -> str:
        return self.label(self.fixture.players[seat])


@dataclass(frozen=True)
class Interview:
    """One conversation in which a player wrote plans, and the matches that followed each."""

    id: str
    game: str
    player: str
    plans: Mapping[str, str]
    """By condition. A refused one is empty."""
    followed: Mapping[str, Sequence[Played]]
    """By the plan's condition: the finished matches in which a seat was given it."""


class Tally(Protocol):
    """Goes through a study's matches once."""

    def add(self, match: StudyMatch) -> None: ...

    def rows(self) -> Sequence[Mapping[str, object]]:
        """Of the study's own `TypedDict`, which its `sections` takes."""


class Study(Protocol):
    """Subclass it, and list an instance in the `STUDIES` of a study's folder or of a plugin."""

    name: ClassVar[str]
    """Of its preset, its schedule, and its rows in the report."""
    preset: ClassVar[Mapping[str, Any]]
    """Keys of the experiment file."""
    schedule: ClassVar[type[Schedule] | None] = None
    """None if one of the general schedules serves."""
    tally: ClassVar[type[Tally] | None] = None
    conditions: ClassVar[Sequence[str]] = ()
    """Those that it puts cooperative teams under, in the order in which to show them."""
    exports: ClassVar[Mapping[str, Callable[[Journal], Iterable[dict[str, Any]]]]] = {}

    def interviews(self, journal: Journal) -> Iterable[Interview]:
        """The plans that it has had players write, for the report to show and a judge to read."""
        return ()

    def sections(self, rows: Sequence[Any]) -> Iterable[Section]:
        """Lays out the rows of its tally."""
        return ()


def tagged(study: str, record: Any) -> Tags:
    """Marks a match for a study's tally. `record` is a dataclass of JSON values."""
    return Tags(study=study, record=asdict(record))
