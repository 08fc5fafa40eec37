"""The interface between players and the runner.

A player keeps no state of its own. Everything that it may remember is handed to it with each
decision.
"""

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
"""The result of one call to a model, such as "ok" for a usable reply."""
MODEL_ERRORS: tuple[Verdict, ...] = ("unreadable", "illegal", "refusal")
"""The verdicts on complete replies that could not be used. They count against the model."""
SETUP_ERRORS: tuple[Verdict, ...] = ("empty", "cut_off", "blocked")
"""The verdicts on replies that were spoiled by a server, an output cap or a content filter, and not
by the model.
"""
REPLIES: tuple[Verdict, ...] = ("ok", *MODEL_ERRORS, *SETUP_ERRORS)
"""The verdicts on calls that returned a reply.

A call that ended in "overflow" or "fault" returned none.
"""
PAUSED_HERE: Verdict = "set_aside"
"""The verdict of a record that marks where a player was paused in the middle of a question.

When the player is resumed, its bad replies from before the mark no longer count towards its limit
of attempts.
"""
DECOY = "decoy"
"""The purpose recorded for a decoy: a call to a model that is made only to hide which seats woke at
night.

A decoy's question comes from another deal, and its answer is not played.
"""


class Message(TypedDict):
    role: str
    content: str


@dataclass(frozen=True)
class Usage:
    """The token counts of one call."""

    prompt: int = 0
    """All the prompt's tokens, including those read from the provider's cache and those written to
    it.
    """
    cached: int = 0
    written: int = 0
    output: int = 0
    """All the output tokens, including the reasoning tokens."""
    reasoning: int = 0


@value
class Call:
    """One request to a model, and what came of it."""

    _: KW_ONLY
    topic: str
    """The question's purpose and a number, such as "move 3".

    All attempts at one question have the same topic.
    """
    heard: int = 0
    """How many of the seat's events the model had been told, up to and including this call."""
    follows: int | None = None
    """The index of the seat's earlier call whose conversation this call continues, if there is one.
    """
    messages: Sequence[Message] = ()
    """The messages that this call added to the conversation.

    Earlier messages are stored with the earlier calls.
    """
    verdict: Verdict
    problem: str = ""
    text: str = ""
    reasoning: str = ""
    usage: Usage = Usage()
    cost: float | None = 0.0
    """The call's cost in US dollars, or None if the price is unknown."""
    latency: float = 0.0
    max_tokens: int = 0
    model: str = ""
    host: str = ""
    tier: str = ""
    reusable: str = ""
    """The model's reasoning, in the form in which it can be sent back to the provider in a later
    request.
    """

    @property
    def purpose(self) -> str:
        return purpose_of(self.topic)


def purpose_of(topic: str) -> str:
    return topic.partition(" ")[0]


def still_counted(calls: Sequence[Call], topic: str) -> list[Call]:
    """Returns the replies to the question `topic` since the player was last paused on it.

    Replies from before a pause do not use up the player's attempts.
    """
    own = (call for call in reversed(calls) if call.topic == topic)
    latest = takewhile(lambda call: call.verdict != PAUSED_HERE, own)
    return [call for call in latest if call.verdict in REPLIES][::-1]


def seat_chance(seed: str, seat: int, turn: int) -> Chance:
    """Returns the random stream that a player draws from for one decision.

    Runs and training environments both use it, so a bot plays alike in both.
    """
    return Chance(seed, f"seat/{seat}/{turn}")


class Bill(Protocol):
    """The money that is reserved for one call, until the call is stored or cancelled."""

    @property
    def dollars(self) -> float:
        """The US dollars that are reserved for the call."""

    def cancel(self) -> None:
        """Releases the reserved money, because the call will not be sent."""

    async def store(self, call: Call, *, in_doubt: float = 0) -> None:
        """Stores the call on disk.

        If the provider did not say what the call cost, `in_doubt` is the most dollars that the call
        can have cost.
        """


class SeatContext(Protocol):
    """What a player is handed with each decision: its seat's earlier calls, a source of random
    numbers, and the means to pay for and store new calls.
    """

    @property
    def turn(self) -> int:
        """How many decisions the seat has made."""

    @property
    def calls(self) -> list[Call]:
        """The seat's calls so far. Storing a call adds it to this same list."""

    @property
    def brief(self) -> str:
        """Extra instructions that the experiment gives this seat before play, such as a strategy to
        follow.
        """

    @property
    def among_copies(self) -> bool:
        """Whether every seat of the match is held by the same bot."""

    def chance(self) -> Chance: ...

    def alias(self, label: str) -> str:
        """Returns an opaque id for `label`, which is safe to send to a remote agent.

        The id is always the same for this seat of this match, and differs for any other.
        """

    def spending(self, wanted: float, least: float) -> AbstractAsyncContextManager[Bill]:
        """Reserves money for one request, which must be made inside this context manager.

        Waits until the budget has room, and raises `Paused` if it never will. Reserves `wanted`
        dollars if possible. If the budget is too small for that, fewer dollars are reserved, but
        never fewer than `least`.
        """


@value
class Reply:
    """A player's answer to one decision."""

    action: str | None
    """The player's action, or None if it used all its attempts without giving a legal one."""
    attempts: int = 0
    may_forfeit: bool = True
    repeatable: bool = True
    """Whether the same answer can be worked out again from the seed and the stored calls.

    If not, as with a person's answer, it must be on disk before play goes on.
    """


class Player(Protocol):
    async def decide(self, view: View[Any], decision: Decision, context: SeatContext) -> Reply: ...
