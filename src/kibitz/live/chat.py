"""Lets people talk out of turn during a match, and has the models answer them.

Which models answer depends only on the words and on chance, never on a secret role. The game never
waits for an answer.
"""

import asyncio
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from math import ceil, inf
from time import monotonic
from typing import NamedTuple

from kibitz.core import BadReply, Chance, Decision, IllegalAction, Match, Remark, name, names
from kibitz.core.errors import Paused
from kibitz.core.reading import read_speech
from kibitz.kit.talk import Remarked, Said, mentioned, quoted
from kibitz.live.company import Company
from kibitz.players.human import Notice
from kibitz.runner.open_run import OpenRun

CHAT = "chat"
MOST_ANSWERS = 3
"""The most models that answer one speech by a person.

Each of those answers may itself be answered by one more model.
"""
BUDGET_SHARE = 1 / 3
"""Models stop answering the chat once their answers have cost this share of the budget, or once
only this share of the budget is left.
"""
_JOINS_IN = 0.3
"""The chance that a model which was not named also answers a speech that names other players."""
_HELD_BACK = 0.1
"""The chance that a quick chat answer is deliberately delayed, as `Chat._beat` describes.

A late answer is then no proof that the model thought for long.
"""
_SAVING = " The rest of the budget is kept for moves."
_HOW = (
    "Answer in a sentence or two, as a player would across the table. This is only talk: it makes "
    "no move, and promises bind nobody."
)


class _Cue(NamedTuple):
    """A speech that a model is to answer, and the speech's index in the match's log."""

    at: int
    said: Said

    @property
    def topic(self) -> str:
        return f"{CHAT} {self.at}"


class Chat:
    """Has the models at a table answer what people say, while the game goes on."""

    def __init__(
        self, run: OpenRun, company: Company, match: Match, publish: Callable[[], None]
    ) -> None:
        """`publish` writes the match's new events, and shows them."""
        self._run, self._company, self._match, self._publish = run, company, match, publish
        self.replying: set[int] = set()
        self._cues: dict[int, _Cue] = {}
        """For each seat, the latest speech that it must answer but has not yet
        started answering.
        """
        self._closed = asyncio.Event()
        # Start reading the log at the match's current decision. After a restart, the speeches made
        # since then may still need answers, and some of those answers may already be paid for.
        self._read = sum(told.step < match.step for told in match.log)

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Lets people talk while the `with` block runs. Models' answers that come later are
        dropped.
        """
        for person in self._company.people.values():
            person.conversation = self
        try:
            yield
        finally:
            self._closed.set()
            self._cues.clear()
            for person in self._company.people.values():
                person.conversation = None

    def replaces(self, decision: Decision) -> bool:
        """Whether to skip a speech that the rules ask of this seat.

        A person skips it because they can use the chat instead, and an engine has nothing to say.
        """
        game, seat = self._match.game, decision.seat
        if decision.options is not None or not game.free_talk:
            return False
        person = self._company.people.get(seat)
        silent = not person.every_speech if person else seat in self._company.bots and game.engines
        return game.free_talk.replaces_speeches and bool(silent)

    async def say(self, remark: Remark) -> None:
        self._match.remark(remark)
        self._publish()
        self.listen()
        await self._run.writer.durable()

    def listen(self) -> None:
        """Has models answer whatever people have said since this was last called."""
        log, people = self._match.log, self._company.people
        for at in range(self._read, len(log)):
            said = log[at].event
            if isinstance(said, Said) and said.seat in people:
                self._hand_out(_Cue(at, said))
            elif isinstance(said, Remarked) and self._answers_its_cue(said):
                # This seat answered before the run was restarted, so do not ask it again.
                del self._cues[said.seat]
        self._read = len(log)
        self._start()

    def _hand_out(self, cue: _Cue) -> None:
        """Picks the models that will answer a speech, and tells the speaker about any addressed
        seat that will not answer.
        """
        said, answerers = cue.said, self._answerers(cue)
        if answerers and not self._affordable():
            self._unanswered(cue, answerers, _SAVING)
            return
        silent = self._addressed(said) - {*answerers, *self._company.people}
        for seat in answerers:
            earlier = self._cues.get(seat)
            if earlier and earlier.said.private and not said.private:
                # This seat has yet to answer a whisper, which nobody else can answer. It therefore
                # ignores the new public speech.
                silent.add(seat)
                continue
            if (
                earlier
                and said.private
                and (earlier.said.seat, earlier.said.private) != (said.seat, True)
            ):
                self._unanswered(earlier, [seat])
            self._cues[seat] = cue
        self._unanswered(cue, silent)

    def _addressed(self, said: Said) -> set[int]:
        """Returns the seats from which the speaker expects an answer: the seats named in a public
        remark, or the listener of a whisper.
        """
        if not isinstance(said, Remarked):
            return set()
        named = mentioned(said.words) if said.to is None else {said.to}
        return named.intersection(self._match.speakers)

    def _unanswered(self, cue: _Cue, seats: Collection[int], why: str = "") -> None:
        """Tells the person who spoke that `seats` will not answer.

        The notice never says that a model failed or refused, since a refusal may be due to its
        role.
        """
        person = self._company.people.get(cue.said.seat)
        if person and seats and cue.said.seat in self._match.speakers:
            text = f"No answer from {names(sorted(seats))}.{why}"
            person.notices.append(Notice(len(self._match.log), text))
            self._publish()

    def _answers_its_cue(self, said: Remarked) -> bool:
        """Returns whether a remark in the log answers the speech that its seat is due to answer.

        This is so after a restart, if the model's answer was stored before the restart.
        """
        cue, calls = self._cues.get(said.seat), self._company.contexts[said.seat].calls
        replies = (c.text for c in calls if cue and (c.topic, c.verdict) == (cue.topic, "ok"))
        try:
            return said.words in map(read_speech, replies)
        except BadReply:
            # A stored reply that is now unreadable was accepted and spoken by an earlier release.
            return True

    def _answerers(self, cue: _Cue) -> list[int]:
        """The model seats that will answer a speech: those it names, and sometimes one more."""
        said, match = cue.said, self._match
        # A seat whose turn it is to speak can answer in that speech, so it needs no extra call.
        due = {seat for seat, asked in match.pending.items() if asked.options is None}
        free = [s for s in match.speakers if s in self._company.models and s != said.seat]
        if isinstance(said, Remarked) and said.to is not None:
            return [said.to] if said.to in free else []
        if said.private or not said.words:
            return []
        lots = Chance(self._company.contexts[0].seed, f"{CHAT}/{cue.at}")
        named, free = mentioned(said.words), lots.shuffled(free)
        chosen = [seat for seat in free if seat in named]
        if not isinstance(said, Remarked):
            return [seat for seat in chosen if seat not in due][:MOST_ANSWERS]
        if said.seat not in self._company.people:
            return chosen[:1]
        if not named or lots.fraction() < _JOINS_IN:
            chosen += [seat for seat in free if seat not in named][:1]
        return chosen[:MOST_ANSWERS]

    def _start(self) -> None:
        """Starts a task for each seat that has a speech to answer and is not yet answering."""
        if self._closed.is_set():
            self._cues.clear()
        fresh = self._cues.keys() - self.replying
        for seat in fresh:
            self.replying.add(seat)
            self._run.start(partial(self._keep_answering, seat))
        if fresh:
            self._publish()

    def _affordable(self) -> bool:
        """Whether the budget allows more chat answers.

        It does while chat has cost less than `BUDGET_SHARE` of the budget, and more than that share
        is left.
        """
        ledger = self._run.ledger
        if not ledger.budget or not ledger.spent:
            return True
        calls = (call for context in self._company.contexts for call in context.calls)
        on_talk = ledger.in_doubt + sum(call.cost or 0 for call in calls if call.purpose == CHAT)
        return on_talk < ledger.budget * BUDGET_SHARE < ledger.budget - ledger.spent

    async def _keep_answering(self, seat: int) -> None:
        """Has one seat answer speeches, one at a time, until none is waiting.

        If several speeches arrive while it is answering, it answers only the last of them.
        """
        try:
            while cue := self._cues.pop(seat, None):
                if seat not in self._match.speakers:
                    self._unanswered(cue, [seat])
                elif not self._affordable():
                    self._unanswered(cue, [seat], _SAVING)
                else:
                    await self._answer(seat, cue)
        finally:
            self.replying.discard(seat)
            if not self._closed.is_set():
                self._publish()

    async def _answer(self, seat: int, cue: _Cue) -> None:
        match, said, began, beat = self._match, cue.said, monotonic(), self._beat()
        speaker, to = name(said.seat), (said.seat if said.private else None)
        news = f"{speaker} has just said: {quoted(said.words)}\nEveryone will hear your answer."
        if said.private:
            news = f"{speaker} has whispered: {quoted(said.words)}\nOnly {speaker} will hear you."
        decision = Decision(seat, CHAT, f"{news} {_HOW}", None)
        # Cap the call, so that all the answers to one speech still leave money for a move.
        ceiling = (self._run.ledger.budget or inf) * BUDGET_SHARE / MOST_ANSWERS
        words = None
        with suppress(Paused):  # If the model keeps failing, its next move will show why.
            words = (await self._company.aside(cue.topic, match, decision, ceiling)).action
        if beat:
            took = monotonic() - began
            lots = Chance(self._company.contexts[seat].seed, f"{cue.topic}/beat/{seat}")
            beats = max(ceil(took / beat), 2 if lots.fraction() < _HELD_BACK else 1)
            await self._unless_closed(beats * beat - took)
        if self._closed.is_set():
            return
        try:
            match.remark(Remark(seat, words or "", to))
        except IllegalAction:  # The model said nothing, or its seat may no longer speak.
            self._unanswered(cue, [seat])
            return
        answer = match.log[-1].event
        self._publish()
        if said.seat in self._company.people and isinstance(answer, Remarked):
            reply = _Cue(len(match.log) - 1, answer)
            self._cues = dict.fromkeys(self._answerers(reply), reply) | self._cues
        self.listen()
        await self._run.writer.durable()

    def _beat(self) -> float:
        """Returns the unit of time, in seconds, to which the delay of a chat answer is rounded up.

        A lying model may think for longer, and rounding hides that. The unit is the duration of the
        slowest recent call of any model at the table, or 0 if the game has no secret side.
        """
        if not self._match.game.hiding:
            return 0
        latest = (self._company.replies(seat)[-3:] for seat in self._company.models)
        return max((call.latency for calls in latest for call in calls), default=0)

    async def _unless_closed(self, seconds: float) -> None:
        """Sleeps for `seconds`, or until the chat closes."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._closed.wait(), seconds)
