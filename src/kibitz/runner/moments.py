"""Rebuilds a stored match as it stood at an earlier decision, and copies any seat's conversation up
to that point.
"""

from dataclasses import dataclass
from typing import Self

from kibitz.core import BadInput, Match
from kibitz.games import find
from kibitz.journal.reader import Journal
from kibitz.journal.records import Fixture, StoredMatch
from kibitz.journal.replay import replay
from kibitz.players.conversation import Conversation
from kibitz.players.settings import PlayerSettings


@dataclass(frozen=True)
class Moment:
    """A stored match, rebuilt as it stood at one step (one round of decisions).

    Anything asked or played from here leaves the stored run unchanged.
    """

    fixture: Fixture
    match: Match
    """The match as it stood when this step's decisions were asked for."""
    stored: StoredMatch

    @classmethod
    def of(cls, journal: Journal, match_id: str, step: int) -> Self:
        fixture = journal.match(match_id).fixture
        stored = journal.recall(fixture)
        if not any(answer.step == step for answer in stored.answers):
            raise BadInput(f"{match_id} has no step {step}.")
        answers = [answer for answer in stored.answers if answer.step < step]
        # The stored events are needed too, because replaying the answers does not reproduce what
        # was said out of turn.
        events = [event for event in stored.events if event.step <= step]
        return cls(fixture, replay(find(fixture.game), fixture, answers, events), stored)

    def turn(self, seat: int) -> int:
        """Returns how many decisions the seat made before this step."""
        return sum(a.seat == seat and a.step < self.match.step for a in self.stored.answers)

    def brief(self, seat: int) -> str:
        return self.fixture.briefs[seat] if self.fixture.briefs else ""

    def conversation(
        self, seat: int, player: PlayerSettings, *, notes: bool = True
    ) -> Conversation:
        """Returns a copy of the seat's conversation up to this step.

        `player` should have the same prompt settings as the player that held the seat. With
        `notes`, the copy includes any notes and summaries that the seat wrote in preparation for
        this step.
        """
        conversation, step = Conversation.of(player, self.brief(seat)), self.match.step
        for when, who, call in self.stored.calls:
            is_preparation = notes and call.purpose in ("notes", "digest")
            if who == seat and not (when < step or (when == step and is_preparation)):
                break
            conversation.calls += [call] * (who == seat)
        return conversation
