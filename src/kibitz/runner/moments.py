"""Opens a stored match at one of its steps, with a copy of any seat's conversation."""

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
    """Nothing that is asked or played from here reaches the run."""

    fixture: Fixture
    match: Match
    """As it stood when the decisions of this step were put."""
    stored: StoredMatch

    @classmethod
    def of(cls, journal: Journal, match_id: str, step: int) -> Self:
        fixture = journal.match(match_id).fixture
        stored = journal.recall(fixture)
        if not any(answer.step == step for answer in stored.answers):
            raise BadInput(f"{match_id} has no step {step}.")
        answers = [answer for answer in stored.answers if answer.step < step]
        # The events hold what was said out of turn, which no answer leads to.
        events = [event for event in stored.events if event.step <= step]
        return cls(fixture, replay(find(fixture.game), fixture, answers, events), stored)

    def turn(self, seat: int) -> int:
        """How many decisions the seat has made before this step."""
        return sum(a.seat == seat and a.step < self.match.step for a in self.stored.answers)

    def brief(self, seat: int) -> str:
        return self.fixture.briefs[seat] if self.fixture.briefs else ""

    def conversation(
        self, seat: int, player: PlayerSettings, *, notes: bool = True
    ) -> Conversation:
        """The seat's conversation up to this step, for a `player` that is prompted as it was.

        With `notes`, it keeps the notes and summaries that the seat wrote for this very step.
        """
        conversation, step = Conversation.of(player, self.brief(seat)), self.match.step
        for when, who, call in self.stored.calls:
            is_preparation = notes and call.purpose in ("notes", "digest")
            if who == seat and not (when < step or (when == step and is_preparation)):
                break
            conversation.calls += [call] * (who == seat)
        return conversation
