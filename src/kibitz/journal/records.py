"""What a journal holds, as plain values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, NamedTuple

from kibitz.core import Outcome
from kibitz.core.players import Call

DEFAULT_MATCHES = 30
"""For each game, where a stored experiment names no number."""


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
    tags: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Block:
    """One deal or opening, with its players rotated through the seats."""

    id: str
    game: str
    lineup: tuple[str, ...]
    size: int
    rated: bool = True
    tags: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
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


@dataclass(frozen=True)
class Recall:
    """What the journal holds of a match."""

    answers: Sequence[Answer] = ()
    events: Sequence[StoredEvent] = ()
    calls: Sequence[tuple[int, int, Call]] = ()
    """(step, seat, call), each seat's in order."""


@dataclass(frozen=True)
class Played:
    fixture: Fixture
    outcome: Outcome | None
    whole: bool
    """Every match of its block has finished."""
    for_ratings: bool
    """Its block is of a kind that counts towards ratings, once it is whole."""

    @property
    def rated(self) -> bool:
        return self.whole and self.for_ratings

    def row(self, sides: Sequence[str] = ()) -> dict[str, Any]:
        """As `export matches` writes it and `kibitz.rate` reads it.

        An unfinished match has no scores, and has to be given its `sides`.
        """
        fixture, outcome = self.fixture, self.outcome
        ends = (outcome.sides, outcome.teams, outcome.scores) if outcome else (sides, sides, ())
        return {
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
            "tags": dict(fixture.tags),
            "seats": [
                {"player": player, "side": side, "team": team, "score": score}
                for player, side, team, score in zip_longest(fixture.players, *ends)
            ],
        }
