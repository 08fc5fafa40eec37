"""Defines the plain data classes for what a run's journal stores, such as matches and answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NotRequired, TypedDict

from kibitz.core import Outcome
from kibitz.core.players import REPLIES, Call, Usage

DEFAULT_MATCHES = 30
"""How many matches a game gets when the experiment does not say."""


@dataclass(frozen=True)
class Fork:
    """Describes a fork: a match that repeats its `parent` match up to `step`, and then goes on with
    another player in `seat`.
    """

    parent: str
    step: int
    seat: int
    heirs: Sequence[int]
    """The seats that have the same player as in the parent match, and so continue their
    conversations from it.
    """


@dataclass(frozen=True, kw_only=True)
class Tags:
    """Extra facts that are stored with a scheduled match, such as the study that it belongs to."""

    fork: Fork | None = None
    condition: str = ""
    """Which arm of a study a cooperative team played in, such as "no plan".

    Results from different arms are reported separately.
    """
    plans: int | None = None
    """In The Gang, the number of the set of written plans that the team followed.

    Matches that share a set of plans have correlated results.
    """
    bots: int | None = None
    """The version of the game's scripted bots, if above 1. Only journal format 2 stored it here."""
    mixed: bool | None = None
    """True if the match's seats were shared out at random between two players.

    In the run's other matches, each player usually holds all the seats of one side.
    """
    study: str = ""
    record: Mapping[str, Any] = field(default_factory=dict)
    """Whatever the study named in `study` stores about the match."""

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> "Tags":
        record = dict(stored)
        plain = ("condition", "plans", "bots", "mixed", "study")
        own = {name: record.pop(name) for name in plain if name in record}
        fork = Fork(**record.pop("fork")) if "fork" in record else None
        return cls(fork=fork, record=record, **own)

    def stored(self) -> dict[str, Any]:
        own = vars(self) | {"fork": self.fork and vars(self.fork), "record": None}
        return {name: value for name, value in own.items() if value not in (None, "")} | {
            **self.record
        }


@dataclass(frozen=True, kw_only=True)
class Fixture:
    """A match as it was scheduled. With the players' answers, this is enough to replay it."""

    id: str
    block: str
    game: str
    seed: str
    options: Mapping[str, Any]
    players: tuple[str, ...]
    """The name of the player in each seat."""
    rules_version: int
    wording: int
    """The version of the game's texts, such as its rulebook, when the match was scheduled."""
    prompt_version: int
    pins: Mapping[str, float] | None = field(default_factory=dict)
    """The fixed rating of each built-in engine in the match, by name.

    Other players are rated against these. It is None if the ratings were not stored.
    """
    briefs: tuple[str, ...] = ()
    """What a study tells each seat before play. Empty if it tells them nothing."""
    tags: Tags = field(default_factory=Tags)


@dataclass(frozen=True, kw_only=True)
class Block:
    """A group of matches that share one deal or opening, with the players rotated through the
    seats.
    """

    id: str
    game: str
    lineup: tuple[str, ...]
    size: int
    rated: bool = True
    apart: bool = False
    """True if each player in the block plays only with copies of itself."""
    mixed: bool = False
    """True if the block's two players get their seats at random, whatever the sides."""
    round: int = 0
    """The round's number, counted from 1. It is 0 under a schedule that has no rounds."""
    subject: str = ""
    """The player that this block measures, if the schedule measures one player at a time."""


@dataclass(frozen=True)
class ScheduledBlock:
    block: Block
    fixtures: tuple[Fixture, ...]


@dataclass(frozen=True)
class Answer:
    step: int
    seat: int
    kind: str
    action: str
    attempts: int
    verdict: str
    """One of "ok", "fallback" and "forfeit"."""


@dataclass(frozen=True)
class StoredEvent:
    step: int
    kind: str
    audience: tuple[int, ...] | None
    data: Mapping[str, Any]
    text: str


class StoredHold(NamedTuple):
    """Money reserved for a call that is in flight, or whose cost never became known."""

    id: int
    job: str
    dollars: float
    player: str


class CallTotals(NamedTuple):
    """Totals of tokens, replies and dollars over some calls to a model.

    The first four fields count tokens, and cover only the calls that brought a reply.
    """

    prompt: int = 0
    cached: int = 0
    written: int = 0
    output: int = 0
    returned: int = 0
    """The output tokens that are sent back to the model if its conversation goes on."""
    replies: int = 0
    usable: int = 0
    dollars: float = 0

    @classmethod
    def of(cls, call: Call) -> "CallTotals":
        if call.verdict not in REPLIES:
            return cls(dollars=call.cost or 0)
        usage = call.usage
        returned = usage.output if call.reusable else min(usage.output, len(call.text) // 4)
        tokens = (usage.prompt, usage.cached, usage.written, usage.output, returned)
        return cls(*tokens, replies=1, usable=call.verdict == "ok", dollars=call.cost or 0)

    def plus(self, *others: "CallTotals") -> "CallTotals":
        return CallTotals(*map(sum, zip(self, *others, strict=True)))

    def mean(self) -> Usage:
        return Usage(*(round(tokens / self.replies) for tokens in self[:4]))


class BatchedCall(NamedTuple):
    job: str
    seat: int
    number: int
    dollars: float
    """The most that the call can cost. This much is reserved until the call is stored."""
    cap: int
    prompt: str
    """A digest of the call's messages."""


@dataclass(frozen=True)
class StoredBatch:
    """A batch of calls. It is stored before it is sent, so that a crash cannot lose it."""

    key: str
    player: str
    wave: int
    at: float
    path: str
    calls: Sequence[BatchedCall]


@dataclass(frozen=True)
class StoredMatch:
    """What the journal holds of a match."""

    answers: Sequence[Answer] = ()
    events: Sequence[StoredEvent] = ()
    calls: Sequence[tuple[int, int, Call]] = ()
    """Holds (step, seat, call) for each call to a model. A seat's calls are in the order made."""


class SeatRow(TypedDict):
    player: str
    side: str
    team: str
    score: float | None
    """None until the match has finished."""


class MatchRow(TypedDict):
    id: str
    game: str
    block: str
    rated: bool
    waiting: bool
    reason: str
    footing: str
    rounds: int | None
    rules_version: int
    pins: Mapping[str, float] | None
    tags: dict[str, Any]
    seats: list[SeatRow]
    luck: NotRequired[list[float]]
    distrust: NotRequired[list[list[int]]]
    anchor: NotRequired[str]


@dataclass(frozen=True)
class Played:
    """A scheduled match, with its outcome if it has finished."""

    fixture: Fixture
    outcome: Outcome | None
    whole: bool
    """True if every match in this match's block (the group that shares its deal) has finished."""
    for_ratings: bool
    """True if this match will count towards ratings once its whole block has finished."""
    fingerprints: Sequence[Mapping[str, Any]] = ()
    """For each seat, the settings that identified its player when the match ended.

    Journal formats 1 and 2 did not store these.
    """

    @property
    def rated(self) -> bool:
        return self.whole and self.for_ratings

    def row(self, sides: Sequence[str] = ()) -> MatchRow:
        """Returns the match as the row that `kibitz export matches` writes and `kibitz.rate` reads.

        For an unfinished match, the row has no scores, and the caller must give each seat's side in
        `sides`.
        """
        fixture, outcome = self.fixture, self.outcome
        sides, teams = (outcome.sides, outcome.teams) if outcome else (sides, sides)
        scores = outcome.scores if outcome else [None] * len(sides)
        row: MatchRow = {
            "id": fixture.id,
            "game": fixture.game,
            "block": fixture.block,
            "rated": self.rated,
            "waiting": self.for_ratings and not self.whole,
            "reason": outcome.reason if outcome else "unfinished",
            "footing": outcome.footing if outcome else "",
            "rounds": outcome.rounds if outcome else None,
            "rules_version": fixture.rules_version,
            "pins": fixture.pins,
            "tags": fixture.tags.stored(),
            "seats": [
                {"player": player, "side": side, "team": team, "score": score}
                for player, side, team, score in zip(
                    fixture.players, sides, teams, scores, strict=True
                )
            ],
        }
        if outcome and outcome.luck:
            row["luck"] = list(outcome.luck)
        if outcome and outcome.distrust:
            row["distrust"] = list(map(list, outcome.distrust))
        return row
