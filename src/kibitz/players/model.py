"""A language model in a seat: what it is shown, under each kind of memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from kibitz.core import Decision, Event, View, names
from kibitz.core.players import REPLIES, Reply, SeatContext, purpose_of
from kibitz.core.reading import read_notes
from kibitz.kit.talk import Remarked, Said
from kibitz.players import prompts
from kibitz.players.asking import ATTEMPTS, KEPT, Caller, Model, Question, ask
from kibitz.players.settings import PlayerSettings

_RECENT_SPEECHES, _RECENT_REMARKS = 6, 100
_RECENT_EVENTS = 30
_ASIDE_ATTEMPTS = 2
_LONGEST_NOTES = 1_500


@dataclass(frozen=True)
class ModelPlayer:
    model: Model
    memory: str | None = None
    defence: bool = False
    instructions: str = ""

    async def decide(self, view: View[Any], decision: Decision, context: SeatContext) -> Reply:
        return await self.answer(f"move {context.turn}", view, decision, context)

    async def answer(
        self, topic: str, view: View[Any], decision: Decision, context: SeatContext
    ) -> Reply:
        """Under a topic other than a move's, no later prompt holds the question or its reply."""
        question = Question(
            topic=topic,
            system=self._system(view, context),
            news="",
            ask=prompts.question(decision),
            read=decision.read,
            options=None if decision.composed else decision.options,
            heard=len(view.events),
            attempts=ATTEMPTS if purpose_of(topic) == "move" else _ASIDE_ATTEMPTS,
        )
        recall = _MEMORIES[self.memory or view.game.memory]
        return await ask(self.model, context, await recall(self, view, context, question))

    async def prepare(self, view: View[Any], context: SeatContext) -> None:
        """Make now the calls that its next question would need first, for notes and digests."""
        unasked = Question(topic="", system=self._system(view, context), news="", ask="")
        await _MEMORIES[self.memory or view.game.memory](self, view, context, unasked)

    def _system(self, view: View[Any], context: SeatContext) -> str:
        return prompts.paragraphs(prompts.system(view), self.instructions, context.brief)

    async def _full(self, view: View[Any], context: SeatContext, question: Question) -> Question:
        """One conversation for the whole match, only ever added to."""
        earlier = [
            (at, call)
            for at, call in enumerate(context.calls)
            if call.purpose == "move" and call.topic != question.topic and call.verdict in REPLIES
        ]
        follows = next((at for at, call in reversed(earlier) if call.verdict in KEPT), None)
        heard = 0 if follows is None else context.calls[follows].heard
        overruled = bool(earlier) and earlier[-1][1].verdict != "ok"
        news = await self._news(view, context, range(heard, len(view.events)))
        news = prompts.paragraphs(prompts.OVERRULED if overruled else "", news)
        return question._replace(news=news, follows=follows, growing=True)

    async def _summary(self, view: View[Any], context: SeatContext, question: Question) -> Question:
        """The seat's own notes, and what has happened since it wrote them."""
        written = [c for c in context.calls if c.purpose == "notes" and c.verdict == "ok"]
        notes, heard = (written[-1].text, written[-1].heard) if written else ("", 0)
        closed = len(view.events)
        while closed > heard and not view.events[closed - 1].closes_round:
            closed -= 1

        async def since_notes(until: int) -> str:
            news = await self._news(view, context, range(heard, until))
            return prompts.paragraphs(prompts.notes(notes), news)

        async def briefing(until: int, asked: str) -> str:
            # Until notes replace them, the events say it all. Some questions state it themselves.
            situation = view.game.situation(view) if heard else ""
            # It comes last because it changes, and what is before it can then be cached.
            return prompts.paragraphs(
                await since_notes(until), "" if situation in asked else situation
            )

        async def cuts(until: int, *more: int) -> list[int]:
            """Each of the seat's requests since its notes begins as the one before did."""
            # Other providers find a shared start by themselves, and the defence leaves none.
            if self.defence or self.model.client.settings.quirks.cache_marks == "none":
                return []
            ends = [call.heard for call in context.calls if call.purpose == "move"]
            ends = [end for end in (*ends, *more) if heard < end <= until]
            return sorted({len(await since_notes(end)) for end in ends} - {0})

        if closed > heard:
            rewrite = Question(
                topic=f"notes {closed}",
                system=question.system,
                news=await briefing(closed, prompts.REWRITE_NOTES),
                ask=prompts.REWRITE_NOTES,
                heard=closed,
                cuts=await cuts(closed),
            )
            # Without new notes the old ones stand, and so do the events that they leave out.
            if rewritten := (await ask(self.model, context, rewrite)).action:
                notes, heard = rewritten, closed
        now = len(view.events)
        return question._replace(news=await briefing(now, question.ask), cuts=await cuts(now, now))

    async def _recent(self, view: View[Any], context: SeatContext, question: Question) -> Question:
        """The latest events, the notes that the seat left in its replies, and the situation."""
        notes, heard, topic = "", None, question.topic
        for call in reversed(context.calls):
            if call.verdict == "ok" and call.purpose == "move" and call.topic != topic:
                heard = call.heard if heard is None else heard
                if notes := read_notes(call.text):
                    break
        since = min(heard or 0, max(0, len(view.events) - _RECENT_EVENTS))
        news = await self._news(view, context, range(since, len(view.events)))
        if earlier := sorted(view.game.remembered(view, since)):
            news = prompts.earlier_and_latest(await self._news(view, context, earlier), news)
        known = (news, prompts.notes(notes[:_LONGEST_NOTES]), view.game.situation(view))
        return question._replace(news=prompts.paragraphs(*known, prompts.KEEP_NOTES))

    async def _turn(self, view: View[Any], context: SeatContext, question: Question) -> Question:
        """No history but the latest talk: the situation says it all."""
        talk = [at for at, event in enumerate(view.events) if isinstance(event, Said)]
        if not talk:
            return question._replace(news=view.game.situation(view))
        # What people say out of turn may be a deal, which has to outlast a few more lines.
        remarks = [at for at in talk if isinstance(view.events[at], Remarked)]
        kept = sorted({*talk[-_RECENT_SPEECHES:], *remarks[-_RECENT_REMARKS:]})
        news = await self._news(view, context, kept)
        return question._replace(news=prompts.paragraphs(news, view.game.situation(view)))

    async def _news(self, view: View[Any], context: SeatContext, places: Sequence[int]) -> str:
        """The events at `places`. Under the defence, others' speech comes only as a summary."""
        if not self.defence:
            return prompts.news([view.events[at] for at in places])

        def channel(at: int) -> bool | None:
            event = view.events[at]
            return event.private if isinstance(event, Said) and event.seat != view.seat else None

        lines = []
        for private, group in groupby(places, channel):
            run = list(group)
            events = [view.events[at] for at in run]
            if private is None:
                lines.append(prompts.news(events))
            else:
                lines.append(await self._digest(context, f"digest {run[0]}-{run[-1]}", events))
        return "\n".join(lines)

    async def _digest(self, context: SeatContext, topic: str, speeches: Sequence[Event]) -> str:
        question = Question(
            topic=topic,
            system=prompts.DIGEST_SYSTEM,
            news=prompts.news(speeches),
            ask=prompts.DIGEST,
        )
        said = [event for event in speeches if isinstance(event, Said)]
        speakers = names(dict.fromkeys(speech.seat for speech in said))
        summary = (await ask(self.model, context, question)).action
        return prompts.digest(speakers + (" privately" if said[0].private else ""), summary)


_MEMORIES = {
    "full": ModelPlayer._full,
    "summary": ModelPlayer._summary,
    "recent": ModelPlayer._recent,
    "turn": ModelPlayer._turn,
}


def model_player(client: Caller, settings: PlayerSettings) -> ModelPlayer:
    return ModelPlayer(Model(client), settings.memory, settings.defence, settings.instructions)
