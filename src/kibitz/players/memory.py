"""What a model is told of the match before each question, under each kind of memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from kibitz.core import Event, View, names
from kibitz.core.players import REPLIES, Call
from kibitz.core.reading import read_notes
from kibitz.kit.talk import Remarked, Said
from kibitz.players import prompts
from kibitz.players.attempts import KEPT, Question
from kibitz.providers.settings import ModelSettings

_RECENT_SPEECHES, _RECENT_REMARKS = 6, 100
_RECENT_EVENTS = 30
_LONGEST_NOTES = 1_500


class Recalled(NamedTuple):
    """The fields of a `Question` that depend on how much of the match the model is shown (its
    `memory` setting).
    """

    news: str
    follows: int | None = None
    growing: bool = False
    cuts: Sequence[int] = ()


@dataclass(slots=True)
class Memory:
    """Writes the part of a prompt that tells a model what has happened in its match so far."""

    kind: str
    view: View[Any]
    calls: Sequence[Call]
    system: str
    defence: bool
    settings: ModelSettings
    answer_to: Callable[[Question], str | None]
    """Returns the model's answer to a request for notes or a summary, or None if the model failed
    to give one. It raises an exception if that request has not been sent yet.
    """

    def recall(self, topic: str, ask: str) -> Recalled:
        """Returns what the model is told about the match before a question.

        `topic` identifies the question, and `ask` is its text.
        """
        if self.kind == "turn":
            return self._turn()
        if self.kind == "summary":
            return self._summary(ask)
        return self._full(topic) if self.kind == "full" else self._recent(topic)

    def _full(self, topic: str) -> Recalled:
        """Implements "full" memory, in which the whole match is one growing conversation.

        Each question adds the events since the previous one.
        """
        earlier = [
            (at, call)
            for at, call in enumerate(self.calls)
            if call.purpose == "move" and call.topic != topic and call.verdict in REPLIES
        ]
        follows = next((at for at, call in reversed(earlier) if call.verdict in KEPT), None)
        heard = 0 if follows is None else self.calls[follows].heard
        overruled = bool(earlier) and earlier[-1][1].verdict != "ok"
        news = self._news(range(heard, len(self.view.events)))
        news = prompts.paragraphs(prompts.OVERRULED if overruled else "", news)
        return Recalled(news, follows, growing=True)

    def _summary(self, ask: str) -> Recalled:
        """Implements "summary" memory, which shows the seat's own notes and the events since it
        wrote them. If a round has ended since then, the model is first asked to rewrite its notes.
        """
        notes, heard = "", 0
        for call in reversed(self.calls):
            if call.verdict == "ok" and call.purpose == "notes":
                notes, heard = call.text, call.heard
                break
        events = self.view.events
        closed = len(events)
        while closed > heard and not events[closed - 1].closes_round:
            closed -= 1
        if closed > heard:
            rewrite = Question(
                topic=f"notes {closed}",
                system=self.system,
                news=self._briefing(notes, range(heard, closed), prompts.REWRITE_NOTES),
                ask=prompts.REWRITE_NOTES,
                heard=closed,
                cuts=self._cuts(notes, range(heard, closed)),
            )
            # If the model fails to write new notes, it keeps its old notes and is shown all the
            # events since those.
            if rewritten := self.answer_to(rewrite):
                notes, heard = rewritten, closed
        since = range(heard, len(events))
        cuts = self._cuts(notes, since, len(events))
        return Recalled(self._briefing(notes, since, ask), cuts=cuts)

    def _briefing(self, notes: str, since: range, ask: str) -> str:
        """Returns the seat's notes, the events indexed by `since`, and perhaps the game's
        description of the current position.
        """
        # The description of the current position (the "situation") is needed only once notes have
        # replaced some events, and only if the question does not already state it. It goes last, so
        # that the text before it can be cached.
        situation = self.view.game.situation(self.view) if since.start else ""
        situation = "" if situation in ask else situation
        return prompts.paragraphs(prompts.notes(notes), self._news(since), situation)

    def _cuts(self, notes: str, since: range, *more: int) -> list[int]:
        """Returns the character offsets at which to mark this prompt's account of the match for
        caching.

        Some providers cache a prompt only up to marked offsets. There is a mark wherever the
        account ended in one of the seat's earlier requests with the same `notes`. `more` adds
        further marks, each given as a number of events.
        """
        # With the `defence` setting on, other seats' talk is summarised again for each request, so
        # requests do not start with the same text and marks would not help.
        if self.defence or self.settings.quirks.cache_marks == "none":
            return []
        ends = [call.heard for call in self.calls if call.purpose == "move"]
        spans = (range(since.start, end) for end in (*ends, *more) if end - 1 in since)
        told = (prompts.paragraphs(prompts.notes(notes), self._news(span)) for span in spans)
        return sorted(set(map(len, told)) - {0})

    def _recent(self, topic: str) -> Recalled:
        """Implements "recent" memory, which shows the latest events, the notes that the seat left
        in its replies, and the current situation.
        """
        view, notes, heard = self.view, "", None
        for call in reversed(self.calls):
            if call.verdict == "ok" and call.purpose == "move" and call.topic != topic:
                heard = call.heard if heard is None else heard
                if notes := read_notes(call.text):
                    break
        since = min(heard or 0, max(0, len(view.events) - _RECENT_EVENTS))
        news = self._news(range(since, len(view.events)))
        if earlier := sorted(view.game.remembered(view, since)):
            news = prompts.earlier_and_latest(self._news(earlier), news)
        known = (news, prompts.notes(notes[:_LONGEST_NOTES]), view.game.situation(view))
        return Recalled(prompts.paragraphs(*known, prompts.KEEP_NOTES))

    def _turn(self) -> Recalled:
        """Implements "turn" memory, which shows only the latest talk and the current situation.

        It suits games in which the position tells a player everything.
        """
        view = self.view
        talk = [at for at, event in enumerate(view.events) if isinstance(event, Said)]
        if not talk:
            return Recalled(view.game.situation(view))
        # A remark made out of turn may be part of a bargain, so more remarks are kept than other
        # speeches.
        remarks = [at for at in talk if isinstance(view.events[at], Remarked)]
        kept = sorted({*talk[-_RECENT_SPEECHES:], *remarks[-_RECENT_REMARKS:]})
        return Recalled(prompts.paragraphs(self._news(kept), view.game.situation(view)))

    def _news(self, places: Sequence[int]) -> str:
        """Returns the text of the events whose indexes are `places`.

        With `defence` on, other seats' speeches are replaced by a neutral summary, so that their
        wording cannot manipulate the model.
        """
        events, seat = self.view.events, self.view.seat
        if not self.defence:
            return prompts.news(map(events.__getitem__, places))

        def is_whisper(at: int) -> bool | None:
            """Returns whether another seat's speech was private, or None for any other event."""
            event = events[at]
            return event.private if isinstance(event, Said) and event.seat != seat else None

        lines = []
        for private, group in groupby(places, is_whisper):
            run = list(group)
            together = [events[at] for at in run]
            if private is None:
                lines.append(prompts.news(together))
            else:
                lines.append(self._digest(f"digest {run[0]}-{run[-1]}", together))
        return "\n".join(lines)

    def _digest(self, topic: str, speeches: Sequence[Event]) -> str:
        question = Question(topic, prompts.DIGEST_SYSTEM, prompts.news(speeches), prompts.DIGEST)
        said = [event for event in speeches if isinstance(event, Said)]
        speakers = names(dict.fromkeys(speech.seat for speech in said))
        speakers += " privately" if said[0].private else ""
        return prompts.digest(speakers, self.answer_to(question))
