"""One attempt at one question: the request to send, and what to make of the reply."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kibitz.core.errors import BadReply
from kibitz.core.players import Call, Message, Reply, Verdict
from kibitz.core.reading import own_turn, split_thinking
from kibitz.players import prompts
from kibitz.providers.settings import ModelSettings
from kibitz.providers.wires.base import Completion, Request

ATTEMPTS = 4
KEPT = ("ok", "unreadable", "illegal")
"""The verdicts whose replies stay in the conversation.

A refusal is left out, because a model that sees its own refusal goes on refusing.
"""
_SMALLEST_WINDOW = 1_500
_TEMPLATE_TOKENS = 500


class Question(NamedTuple):
    topic: str
    """Its purpose and a number, such as "move 3". All the attempts at it are stored under this."""
    system: str
    news: str
    """What the model is told before it is asked."""
    ask: str
    read: Callable[[str], str] = str
    """Finds the answer in a reply, or raises `BadReply`."""
    options: Sequence[str] | None = None
    heard: int = 0
    """How many of the seat's events the model will have been told, with this question's news."""
    follows: int | None = None
    """The place of the earlier call whose messages this question continues."""
    growing: bool = False
    """Whether later questions will continue this one."""
    attempts: int = ATTEMPTS
    cuts: Sequence[int] = ()
    """The places in `news` up to which it matches another request, for a provider's cache."""


@dataclass(slots=True)
class Attempt:
    """The next request of a conversation. Give it the model's `reply` to get what comes next."""

    question: Question
    settings: ModelSettings
    calls: list[Call]
    """All the calls of the conversation, to which this attempt's call will be added."""
    tries: Mapping[int, Call]
    """The earlier replies to this question, by their places in `calls`."""
    start_again: Callable[[], "Attempt | Reply"]
    is_last_question: bool = True
    """False for a question that only prepares for another, such as a request for notes."""
    _action: str | None = field(default=None, init=False)
    _follows: int | None = field(init=False)
    _text: str = field(init=False)

    def __post_init__(self) -> None:
        """A reply that stays in the conversation has already been told the news."""
        question = self.question
        self._follows, news, problem = question.follows, question.news, ""
        for at, call in self.tries.items():
            if call.verdict in KEPT:
                self._follows, news = at, ""
            if call.verdict != "cut_off":  # After a cut-off, the request is sent again as it was.
                problem = call.problem
        self._text = prompts.paragraphs(news, problem, question.ask)

    @property
    def messages(self) -> list[Message]:
        """All that the model is sent. The list and its messages are new, so they can be changed."""
        if self._follows is None:
            return self._new_messages()
        messages: list[Message] = []
        for call in thread_of(self.calls, self._follows):
            messages += [message.copy() for message in call.messages]
            messages.append({"role": "assistant", "content": call.text})
        return messages + self._new_messages()

    def request(self) -> Request:
        """The messages, with what a provider needs in order to cache them and bound their cost."""
        question, settings, messages = self.question, self.settings, self.messages
        is_repeat, earlier = self._follows != question.follows, thread_of(self.calls, self._follows)
        constrained = settings.constrained and (
            is_repeat or settings.quirks.schema != "spoils cache"
        )
        options = question.options if constrained else None
        replies = [at for at, message in enumerate(messages) if message["role"] == "assistant"]
        reasonings = {at: c.reusable for at, c in zip(replies, earlier, strict=True) if c.reusable}
        most = _TEMPLATE_TOKENS + (len(json.dumps(options)) if options else 0)
        # No token is shorter than a byte, and the provider has already counted the last request.
        uncounted = messages
        if earlier and (usage := earlier[-1].usage).prompt:
            most += usage.prompt + (usage.output if earlier[-1].reusable else 0)
            uncounted = messages[-2:]
        most += sum(len(message["content"].encode()) + 8 for message in uncounted)
        cuts = () if is_repeat else question.cuts
        return Request(messages, options, question.growing, reasonings, most, cuts)

    def read(self, completion: Completion) -> Call:
        """Gives the reply its verdict. The caller adds the call to the conversation."""
        question, follows = self.question, self._follows
        thinking, rest = split_thinking(completion.text)
        said, made_up = own_turn(rest)  # A turn that the model made up must not be sent back.
        verdict: Verdict = "ok"
        problem, self._action = "", None
        if completion.usage and self._was_cut_short(completion):
            verdict, problem = "overflow", "the server cut the prompt short without saying so"
        elif completion.ending in ("refusal", "blocked"):
            verdict, problem = completion.ending, prompts.REFUSED
        elif completion.ending == "cut_off":
            verdict, problem = "cut_off", "It reached the output cap."
        elif not said:
            verdict, problem = "empty", "Your reply was empty."
        else:
            try:
                if rest != said:  # The part that is dropped may hold a second answer.
                    question.read(rest)
                self._action = question.read(said)
            except BadReply as bad:
                verdict, problem = bad.kind, str(bad)
        return Call(
            topic=question.topic,
            heard=question.heard,
            follows=follows,
            messages=self._new_messages(),
            verdict=verdict,
            problem=problem,
            text=said,
            reasoning=prompts.paragraphs(completion.reasoning, thinking, made_up),
            reusable=completion.reusable if question.growing else "",
        )

    def next(self) -> "Attempt | Reply":
        """What follows, once the call that `read` made has been added to the conversation."""
        if self._action is not None and self.is_last_question:
            return Reply(self._action, len(self.tries) + 1)
        return self.start_again()

    def reply(self, completion: Completion) -> "Attempt | Reply":
        self.calls.append(self.read(completion))
        return self.next()

    def _new_messages(self) -> list[Message]:
        asked: Message = {"role": "user", "content": self._text}
        if self._follows is None:
            return [{"role": "system", "content": self.question.system}, asked]
        return [asked]

    def _was_cut_short(self, completion: Completion) -> bool:
        """Whether the server read less than was sent, as some do when their context is full."""
        if not (completion.usage and (read := completion.usage.prompt)):
            return False
        request, follows = self.request(), self._follows
        if read < _least_tokens(request.messages):
            return True
        # A schema or signed reasoning may be counted in one prompt and not in the next.
        if follows is None or self.settings.constrained or request.has_signed_reasoning:
            return False
        # A conversation only grows, so a count that stops growing has met the end of the window.
        before = self.calls[follows]
        return (
            before.model == completion.model
            and completion.host in ("", before.host)
            and before.usage.prompt >= _SMALLEST_WINDOW
            and read - before.usage.prompt < _least_tokens(request.messages[-2:])
        )


def thread_of(calls: Sequence[Call], last: int | None) -> list[Call]:
    """The call at the place `last`, after all the calls whose messages it continues."""
    backwards = []
    while last is not None:
        backwards.append(calls[last])
        last = calls[last].follows
    return backwards[::-1]


def _least_tokens(messages: Sequence[Message]) -> float:
    """A count that no tokenizer would go below."""
    text = " ".join(message["content"] for message in messages)
    # Characters overstate the tokens in a long run of one mark, and words those in a board.
    return 0.6 * min(len(text.split()), len(text) / 4)
