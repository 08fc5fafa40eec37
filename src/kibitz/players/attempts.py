"""Builds the request for one attempt at a question, and reads the model's reply to it."""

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
"""No server's context window is assumed to be smaller than this many tokens."""
_TEMPLATE_TOKENS = 500
"""The tokens that are allowed for whatever a server's chat template adds to a prompt."""


class Question(NamedTuple):
    """A question for a model, with the text to send and the function that reads the reply."""

    topic: str
    """The question's purpose and a number, such as "move 3".

    Every attempt at the question is stored under this topic.
    """
    system: str
    news: str
    """The text that comes before the question itself, such as the events since the seat's last
    turn.
    """
    ask: str
    read: Callable[[str], str] = str
    """Finds the answer in a reply, or raises `BadReply`."""
    options: Sequence[str] | None = None
    heard: int = 0
    """How many of the seat's events the model will have been told, once it has read `news`."""
    follows: int | None = None
    """The index of the earlier call whose conversation this question continues, if there is one."""
    growing: bool = False
    """Whether later questions will continue this question's conversation."""
    attempts: int = ATTEMPTS
    cuts: Sequence[int] = ()
    """The character offsets in `news` at which a provider is asked to cache the prompt.

    The text up to each offset also starts another request.
    """


@dataclass(slots=True)
class Attempt:
    """The next request to send to a model.

    Pass the model's response to `reply`, which returns either another attempt or the final answer.
    """

    question: Question
    settings: ModelSettings
    calls: list[Call]
    """All the calls of the conversation, to which this attempt's call will be added."""
    tries: Mapping[int, Call]
    """The earlier replies to this question, keyed by their indexes in `calls`."""
    start_again: Callable[[], "Attempt | Reply"]
    is_last_question: bool = True
    """Whether the answer to this question is the final answer.

    It is False for a question that only prepares for another, such as a request for notes.
    """
    _action: str | None = field(default=None, init=False)
    _follows: int | None = field(init=False)
    _text: str = field(init=False)

    def __post_init__(self) -> None:
        """Writes this attempt's message to the model.

        The message says what was wrong with the previous reply, if there was one. It leaves out the
        question's `news` (the account of the match) if an earlier attempt has already put that text
        in the conversation.
        """
        question = self.question
        self._follows, news, problem = question.follows, question.news, ""
        for at, call in self.tries.items():
            if call.verdict in KEPT:
                self._follows, news = at, ""
            # A reply that was cut off is not mentioned to the model. The same request is just sent
            # again.
            if call.verdict != "cut_off":
                problem = call.problem
        self._text = prompts.paragraphs(news, problem, question.ask)

    @property
    def messages(self) -> list[Message]:
        """Every message that the model is sent.

        The list and its messages are copies, so the caller may change them.
        """
        if self._follows is None:
            return self._new_messages()
        messages: list[Message] = []
        for call in thread_of(self.calls, self._follows):
            messages += [message.copy() for message in call.messages]
            messages.append({"role": "assistant", "content": call.text})
        return messages + self._new_messages()

    def request(self) -> Request:
        """Builds the provider's request: the messages, hints for caching them, and an upper bound
        on their tokens.
        """
        question, settings, messages = self.question, self.settings, self.messages
        is_repeat, earlier = self._follows != question.follows, thread_of(self.calls, self._follows)
        constrained = settings.constrained and (
            is_repeat or settings.quirks.schema != "spoils cache"
        )
        options = question.options if constrained else None
        replies = [at for at, message in enumerate(messages) if message["role"] == "assistant"]
        reasonings = {at: c.reusable for at, c in zip(replies, earlier, strict=True) if c.reusable}
        most = _TEMPLATE_TOKENS + (len(json.dumps(options)) if options else 0)
        # To bound the prompt's tokens, use the provider's count for the previous request if there
        # is one. Count the remaining text at one token per byte, since no token is shorter.
        uncounted = messages
        if earlier and (usage := earlier[-1].usage).prompt:
            most += usage.prompt + (usage.output if earlier[-1].reusable else 0)
            uncounted = messages[-2:]
        most += sum(len(message["content"].encode()) + 8 for message in uncounted)
        cuts = () if is_repeat else question.cuts
        return Request(messages, options, question.growing, reasonings, most, cuts)

    def read(self, completion: Completion) -> Call:
        """Reads the model's reply and returns it as a `Call` with a verdict.

        The caller must add that call to the conversation.
        """
        question, follows = self.question, self._follows
        thinking, rest = split_thinking(completion.text)
        # A model may run on and invent the next turn of the chat. That part is cut off, so that it
        # is never sent back to the model.
        said, made_up = own_turn(rest)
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
                # The invented turn may hold a second answer, so read the whole reply too.
                if rest != said:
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
        """Returns the final answer, or the next attempt if there is no answer yet.

        Call this after the result of `read` has been added to the conversation.
        """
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
        """Whether the server read less of the prompt than was sent.

        Some servers silently drop text when their context window is full.
        """
        if not (completion.usage and (read := completion.usage.prompt)):
            return False
        request, follows = self.request(), self._follows
        if read < _least_tokens(request.messages):
            return True
        # The token counts of two prompts cannot be compared if only one of the counts may include a
        # JSON schema, or earlier reasoning that was sent back to the provider.
        if follows is None or self.settings.constrained or request.has_signed_reasoning:
            return False
        # Each prompt of a conversation is longer than the one before. If the server's count has
        # stopped growing, the prompt no longer fits its context window.
        before = self.calls[follows]
        return (
            before.model == completion.model
            and completion.host in ("", before.host)
            and before.usage.prompt >= _SMALLEST_WINDOW
            and read - before.usage.prompt < _least_tokens(request.messages[-2:])
        )


def thread_of(calls: Sequence[Call], last: int | None) -> list[Call]:
    """Returns the calls of the conversation that ends with `calls[last]`, oldest first."""
    backwards = []
    while last is not None:
        backwards.append(calls[last])
        last = calls[last].follows
    return backwards[::-1]


def _least_tokens(messages: Sequence[Message]) -> float:
    """Returns a lower bound on the number of tokens in `messages`, for any tokenizer."""
    text = " ".join(message["content"] for message in messages)
    # Counting characters overstates the tokens in a long run of one symbol, and counting words
    # overstates those in a drawn board, so take the smaller count.
    return 0.6 * min(len(text.split()), len(text) / 4)
