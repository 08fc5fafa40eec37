"""What a player is. It keeps no state: all that it may remember is handed to it."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import KW_ONLY, dataclass
from itertools import takewhile
from typing import Any, Literal, Protocol, TypedDict

from kibitz.core.chance import Chance
from kibitz.core.decisions import Decision
from kibitz.core.game import View
from kibitz.core.values import value

Verdict = Literal[
    "ok",
    "unreadable",
    "illegal",
    "refusal",
    "empty",
    "cut_off",
    "blocked",
    "overflow",
    "fault",
    "set_aside",
]
"""What came of one call to a model."""
MODEL_ERRORS: tuple[Verdict, ...] = ("unreadable", "illegal", "refusal")
"""The verdicts on complete replies that could not be used. They count against the model."""
SETUP_ERRORS: tuple[Verdict, ...] = ("empty", "cut_off", "blocked")
"""The verdicts on replies that a server, an output cap or a filter spoiled."""
REPLIES: tuple[Verdict, ...] = ("ok", *MODEL_ERRORS, *SETUP_ERRORS)
"""The verdicts on calls that brought a reply. An "overflow" or a "fault" brought none."""
PAUSED_HERE: Verdict = "set_aside"
"""The verdict of a record that marks where a player was paused in the middle of a question.

The bad replies before the mark use up none of the player's attempts when it is resumed.
"""
DECOY = "decoy"
"""The purpose of a call that only hides who woke at night. Its question is from another deal."""


class Message(TypedDict):
    role: str
    content: str


@dataclass(frozen=True)
class Usage:
    prompt: int = 0
    """Cached and cache-written tokens included."""
    cached: int = 0
    written: int = 0
    output: int = 0
    """Reasoning tokens included."""
    reasoning: int = 0


@value
class Call:
    """One request to a model, and what came of it."""

    _: KW_ONLY
    topic: str
    """Its purpose and a number, such as "move 3". Attempts at one question share it."""
    heard: int = 0
    """How many of the seat's events the conversation has covered."""
    follows: int | None = None
    """The seat's earlier call whose conversation this one continues."""
    messages: Sequence[Message] = ()
    """Only the new ones."""
    verdict: Verdict
    problem: str = ""
    text: str = ""
    reasoning: str = ""
    usage: Usage = Usage()
    cost: float | None = 0.0
    """US dollars, or None where the price is unknown."""
    latency: float = 0.0
    max_tokens: int = 0
    model: str = ""
    host: str = ""
    tier: str = ""
    reusable: str = ""
    """Its reasoning, in the form in which the provider takes it back."""

    @property
    def purpose(self) -> str:
        return purpose_of(self.topic)


def purpose_of(topic: str) -> str:
    return topic.partition(" ")[0]


def still_counted(calls: Sequence[Call], topic: str) -> list[Call]:
    """The replies to one question since they were last set aside."""
    own = (call for call in reversed(calls) if call.topic == topic)
    latest = takewhile(lambda call: call.verdict != PAUSED_HERE, own)
    return [call for call in latest if call.verdict in REPLIES][::-1]


def seat_chance(seed: str, seat: int, turn: int) -> Chance:
    """What a player draws from for one decision, in a run and outside one alike."""
    return Chance(seed, f"seat/{seat}/{turn}")


class Bill(Protocol):
    @property
    def dollars(self) -> float:
        """What has been reserved for the call."""

    def cancel(self) -> None:
        """The call will not be sent."""

    async def store(self, call: Call, *, in_doubt: float = 0) -> None:
        """Store the call durably. `in_doubt` is the most that it cost, if nobody said."""


class SeatContext(Protocol):
    """One seat's part of the journal."""

    @property
    def turn(self) -> int:
        """How many decisions the seat has made."""

    @property
    def calls(self) -> list[Call]:
        """The seat's calls so far. Storing a call adds it to this same list."""

    @property
    def brief(self) -> str:
        """What the experiment tells this seat before play, such as a plan to follow."""

    @property
    def among_copies(self) -> bool:
        """Whether every seat of the match is held by the same bot."""

    def chance(self) -> Chance: ...

    def alias(self, label: str) -> str:
        """An id that never changes, differs by match and seat, and gives nothing away."""

    def spending(self, wanted: float, least: float) -> AbstractAsyncContextManager[Bill]:
        """Surrounds each request. Waits for room in the budget, or raises `Paused`.

        A small budget reserves less than is `wanted`, but never less than `least`.
        """


@value
class Reply:
    action: str | None
    """None if the player had its attempts and gave no legal action."""
    attempts: int = 0
    may_forfeit: bool = True
    repeatable: bool = True
    """Whether asking again gives the same, from the seed and the stored calls."""


class Player(Protocol):
    async def decide(self, view: View[Any], decision: Decision, context: SeatContext) -> Reply: ...
