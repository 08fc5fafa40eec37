"""Defines `Conversation`, which builds one seat's requests to its model and reads the replies.

A conversation does no I/O, and its only state is its list of calls. The caller sends each request:

    step = conversation.decide(view, decision, "move 3")
    while isinstance(step, Attempt):
        step = step.reply(Completion("complete", model(step.messages)))
    action = step.action

Runs, `Env` and cost estimates all use this loop. To ask a question that must not affect play, ask
it in a `copy` of the conversation.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

from kibitz.core import BadReply, Decision, View
from kibitz.core.players import REPLIES, SETUP_ERRORS, Call, Reply, still_counted
from kibitz.players import prompts
from kibitz.players.attempts import ATTEMPTS, Attempt, Question
from kibitz.players.memory import Memory
from kibitz.players.settings import PlayerSettings
from kibitz.providers.settings import ModelSettings


class _Unanswered(Exception):
    """Raised when a prompt cannot be written until the model has written its notes, or a summary of
    the talk. `attempt` is the request for that text.
    """

    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt

    def before(self, then: Callable[[], Attempt | Reply]) -> Attempt:
        """Returns the request for the missing notes or summary.

        Once that request has been answered, `then` is called to go on with the original question.
        """
        self.attempt.start_again, self.attempt.is_last_question = then, False
        return self.attempt


@dataclass
class Conversation:
    """One seat's conversation with its model.

    It builds each request and reads each reply, but sends nothing itself.
    """

    settings: ModelSettings
    calls: list[Call] = field(default_factory=list)
    memory: str | None = None
    """The kind of memory, such as "full" or "summary". None means the game's default."""
    defence: bool = False
    instructions: str = ""
    """Extra instructions that only this seat is given, after the rules."""
    forgives: bool = True
    """Whether an empty or cut-off reply is blamed on the set-up, and so uses up no attempt."""
    _system: str = ""

    @classmethod
    def of(cls, player: PlayerSettings, brief: str = "", *, forgives: bool = True) -> Self:
        instructions = prompts.paragraphs(player.instructions, brief)
        return cls(player, [], player.memory, player.defence, instructions, forgives)

    def copy(self) -> Self:
        return replace(self, calls=list(self.calls))

    @property
    def forgiven(self) -> Collection[str]:
        """The kinds of bad reply, such as "cut_off", that are blamed on the set-up and so use up
        none of the player's attempts.
        """
        if not self.forgives:
            return ()
        return ("empty", "cut_off") if self.settings.score_unusable else SETUP_ERRORS

    def decide(
        self, view: View[Any], decision: Decision, topic: str, attempts: int = ATTEMPTS
    ) -> Attempt | Reply:
        """Returns the next request to send for a decision, or the answer if there already is one.

        The exchange appears in later prompts only if `topic` starts with "move".
        """
        tries = self._tries(topic)
        if tries and (reply := self._outcome(topic, tries, decision.read, attempts)):
            return reply
        again = partial(self.decide, view, decision, topic, attempts)
        ask, memory = prompts.question(decision), self._memory(view)
        try:
            news, follows, growing, cuts = memory.recall(topic, ask)
        except _Unanswered as needed:
            return needed.before(again)
        options, heard = None if decision.composed else decision.options, len(view.events)
        question = Question(
            topic,
            memory.system,
            news,
            ask,
            decision.read,
            options,
            heard,
            follows,
            growing,
            attempts,
            cuts,
        )
        return Attempt(question, self.settings, self.calls, tries, again)

    def prepare(self, view: View[Any]) -> Attempt | Reply:
        """Requests, ahead of time, any notes and summaries that the seat's next decision will need.

        Returns an empty `Reply` once none are missing.
        """
        try:
            self._memory(view).recall("", "")
        except _Unanswered as needed:
            return needed.before(partial(self.prepare, view))
        return Reply(None)

    def ask(self, question: Question) -> Attempt | Reply:
        """Returns the next request to send for a question whose text is already written, or the
        answer if there already is one.
        """
        tries = self._tries(question.topic)
        if tries and (
            reply := self._outcome(question.topic, tries, question.read, question.attempts)
        ):
            return reply
        return Attempt(question, self.settings, self.calls, tries, partial(self.ask, question))

    def _memory(self, view: View[Any]) -> Memory:
        system = self._system or prompts.paragraphs(prompts.system(view), self.instructions)
        kind, self._system = self.memory or view.game.memory, system
        return Memory(kind, view, self.calls, system, self.defence, self.settings, self._answer_to)

    def _answer_to(self, question: Question) -> str | None:
        if isinstance(step := self.ask(question), Attempt):
            raise _Unanswered(step)
        return step.action

    def _tries(self, topic: str) -> dict[int, Call]:
        calls = enumerate(self.calls)
        return {at: call for at, call in calls if call.topic == topic and call.verdict in REPLIES}

    def _outcome(
        self, topic: str, tries: dict[int, Call], read: Callable[[str], str], attempts: int
    ) -> Reply | None:
        """Returns the final answer to the question, or None if the question must be asked again."""
        if (last := tries[max(tries)]).verdict == "ok":
            try:
                return Reply(read(last.text), len(tries))
            except BadReply:
                # An earlier release accepted this stored reply, but this release cannot read it.
                pass
        everything, free = self.settings.score_unusable, ("ok", *self.forgiven)
        counted = tries.values() if everything else still_counted(self.calls, topic)
        if sum(call.verdict not in free for call in counted) >= attempts:
            return Reply(None, len(tries))
        return None
