"""Lets a person take a seat.

A terminal or a web page shows them each question and returns their answer.
"""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, NamedTuple, Protocol

from kibitz.core import Decision, Game, IllegalAction, Outcome, Remark, View, names
from kibitz.core.players import Reply, SeatContext

DUSK = "dusk"
_ORDINALS = {2: "2nd", 3: "3rd"}


@dataclass(frozen=True)
class Waiting:
    """A question that is waiting for a person's answer."""

    view: View[Any]
    decision: Decision
    turn: int
    _answer: "asyncio.Future[str]"
    since: float = field(default_factory=monotonic)

    @property
    def hints(self) -> dict[str, str]:
        known = self.view.game.hints(self.view, self.decision)
        return {option: known[option] for option in self.decision.options or () if option in known}

    def answer(self, action: str) -> None:
        self.decision.check(action)
        if not self._answer.done():
            self._answer.set_result(_storable(action))


class Notice(NamedTuple):
    """A message that is shown to one person. It is not an event of the match, and is not stored."""

    after: int
    """How many events the match had when the notice was given."""
    text: str


class TableTalk(Protocol):
    """Carries what people say out of turn to a match that is being played."""

    @property
    def replying(self) -> Collection[int]:
        """The seats that are now writing a response to something said out of turn."""

    async def say(self, remark: Remark) -> None:
        """Says a remark at the table, and returns once it is stored.

        Raises `IllegalAction` if the rules forbid the remark.
        """


class HumanPlayer:
    """A person in a seat.

    Each question is left in `waiting` until a terminal or a page answers it.
    """

    def __init__(
        self, changed: Callable[[], None], night_seconds: float = 0, *, every_speech: bool = False
    ) -> None:
        """`changed` is called whenever the question that waits for this person changes.

        `night_seconds` is the time allowed for a choice at night, if other people share the table.
        With `every_speech`, the person is prompted at each turn to speak, even in a game
        where they can talk at any time instead.
        """
        self.waiting: Waiting | None = None
        self.every_speech = every_speech
        self._night_seconds = night_seconds
        self._changed = changed
        self.has_company = False
        """Whether other people share the table. The runner sets this once everyone is seated."""
        self.conversation: TableTalk | None = None
        """The channel for speaking out of turn.

        The runner sets it while the match is being played.
        """
        self.notices: list[Notice] = []

    def allowance(self, speech: bool) -> float:
        return self._night_seconds * (2 if speech else 1) if self.has_company else 0

    async def decide(self, view: View[Any], decision: Decision, context: SeatContext) -> Reply:
        return Reply(await self._ask(view, decision, context.turn), repeatable=False)

    async def say(self, remark: Remark) -> None:
        if self.conversation is None:
            raise IllegalAction("You cannot speak now.")
        await self.conversation.say(remark._replace(words=_storable(remark.words.strip())))

    async def ready(self, view: View[Any], context: SeatContext) -> None:
        night = view.game.night
        decision = Decision(view.seat, DUSK, night.dusk, (night.ready,))
        # The turn number is negative, so that it cannot be mistaken for that of a real decision.
        await self._ask(view, decision, -1 - context.turn)

    async def _ask(self, view: View[Any], decision: Decision, turn: int) -> str:
        answer: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.waiting = Waiting(view, decision, turn, answer)
        self._changed()
        try:
            return await answer
        finally:
            self.waiting = None
            self._changed()


def standing(game: Game[Any, Any], outcome: Outcome, seat: int) -> str:
    """Returns a seat's result in words, such as "won", "lost", "drew" or "came 2nd"."""
    scores, own = outcome.scores, outcome.scores[seat]
    ahead = sum(score > own for score in scores)
    if own == 1 or (own and not ahead and scores.count(own) == 1):
        return "won"
    if own == 0 or game.cooperative or own == min(scores) < max(scores):
        return "lost"
    return f"came {_ORDINALS.get(ahead + 1, f'{ahead + 1}th')}" if ahead else "drew"


def ending(game: Game[Any, Any], outcome: Outcome, seat: int | None) -> tuple[str, str]:
    """Returns two sentences for the end of a match: how `seat` did, and who won and why.

    None stands for a spectator.
    """
    seats = range(len(outcome.scores))
    winners = [at for at in seats if standing(game, outcome, at) == "won"]
    who = "The team" if len(winners) == len(seats) else names(winners)
    why = f"{who} won: {outcome.reason}." if winners else f"Nobody won: {outcome.reason}."
    return "The game is over." if seat is None else f"You {standing(game, outcome, seat)}.", why


def _storable(text: str) -> str:
    """Replaces any character that UTF-8 cannot encode.

    A browser can send half of a surrogate pair, which could not be stored.
    """
    return text.encode(errors="replace").decode()
