"""What a journal holds, as plain values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NotRequired, TypedDict

from kibitz.core import Outcome
from kibitz.core.players import REPLIES, Call, Usage

DEFAULT_MATCHES = 30
"""For each game, where a stored experiment names no number."""


@dataclass(frozen=True)
class Fork:
    parent: str
    step: int
    seat: int
    heirs: Sequence[int]
    """The seats that keep their players, and so their conversations."""


@dataclass(frozen=True, kw_only=True)
class Tags:
    """What sets a match apart from the others of its game."""

    fork: Fork | None = None
    condition: str = ""
    """What a cooperative team was told. Teams under different conditions are counted apart."""
    plans: int | None = None
    """Matches with the same number follow the same plans, and so stand or fall together."""
    bots: int | None = None
    """The version of the game's scripted bots, if above 1. Only format 2 stored it here."""
    mixed: bool | None = None
    """True if two players drew their seats by lot, in a run where each usually holds one side."""
    study: str = ""
    record: Mapping[str, Any] = field(default_factory=dict)
    """The fields of that study's own record."""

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
    """A match as planned: everything that fixes it but the players' answers."""

    id: str
    block: str
    game: str
    seed: str
    options: Mapping[str, Any]
    players: tuple[str, ...]
    """By seat."""
    rules_version: int
    wording: int
    """Of the game, when the match began."""
    prompt_version: int
    pins: Mapping[str, float] | None = field(default_factory=dict)
    """The ladder ratings of its engines. None if they were not stored."""
    briefs: tuple[str, ...] = ()
    """By seat, if the experiment tells seats anything before play."""
    tags: Tags = field(default_factory=Tags)


@dataclass(frozen=True, kw_only=True)
class Block:
    """One deal or opening, with its players rotated through the seats."""

    id: str
    game: str
    lineup: tuple[str, ...]
    size: int
    rated: bool = True
    apart: bool = False
    """Each of its players meets only its own copies."""
    mixed: bool = False
    """Its two players draw their seats by lot, whatever the sides."""
    round: int = 0
    """From 1, under a schedule that has rounds."""
    subject: str = ""
    """The player that it is about, under a schedule that takes players one by one."""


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
    """The worst case of a call that is in flight, or whose cost never became known."""

    id: int
    job: str
    dollars: float
    player: str


class CallTotals(NamedTuple):
    """Sums over the calls that brought a reply. The first four are counts of tokens."""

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
    """Its worst case, which is set aside until the call is stored."""
    cap: int
    prompt: str
    """A digest of its messages."""


@dataclass(frozen=True)
class StoredBatch:
    """Written before it is sent."""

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
    """(step, seat, call), each seat's in order."""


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
    fixture: Fixture
    outcome: Outcome | None
    whole: bool
    """Every match of its block has finished."""
    for_ratings: bool
    """Its block is of a kind that counts towards ratings, once it is whole."""
    fingerprints: Sequence[Mapping[str, Any]] = ()
    """By seat, who finished the match. Empty if it is unfinished, or ended before format 3."""

    @property
    def rated(self) -> bool:
        return self.whole and self.for_ratings

    def row(self, sides: Sequence[str] = ()) -> MatchRow:
        """As `export matches` writes it and `kibitz.rate` reads it.

        An unfinished match has no scores, and has to be given its `sides`.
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
