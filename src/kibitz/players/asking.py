"""Puts one question to a model until it is answered, picking up where the journal left off."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from kibitz.core.errors import BadReply, PlayerPaused
from kibitz.core.players import (
    MISFIRES,
    MISPLAYS,
    REPLIES,
    Call,
    Message,
    Past,
    Reply,
    still_counted,
)
from kibitz.core.reading import own_turn, split_thinking
from kibitz.players import prompts
from kibitz.providers.faults import MORE_CONTEXT
from kibitz.providers.wire import Completion, Request

if TYPE_CHECKING:
    from kibitz.providers.client import Client

ATTEMPTS = 4
KEPT = ("ok", "unreadable", "illegal")
"""Replies that stay in the conversation. One that keeps a refused turn keeps being refused."""
SCORE_ANYWAY = (
    "To count that against it, with random moves or forfeits, add --score-unusable "
    "(score_unusable = true in a file)."
)
_SMALLEST_WINDOW = 1_500


@dataclass(frozen=True, kw_only=True)
class Question:
    topic: str
    system: str
    news: str
    ask: str
    read: Callable[[str], str] = str
    """Finds the answer in a reply, or raises `BadReply`."""
    options: Sequence[str] | None = None
    heard: int = 0
    follows: int | None = None
    growing: bool = False


async def ask(client: "Client", past: Past, question: Question) -> Reply:
    """Replies that the set-up spoiled use up none of the model's attempts; four pause it."""
    misfires: list[str] = []
    scoring_all, stored = client.settings.score_unusable, len(past.calls)
    while True:
        tries = [
            (at, call)
            for at, call in enumerate(past.calls)
            if call.topic == question.topic and call.verdict in REPLIES
        ]
        if tries and tries[-1][1].verdict == "ok":
            try:
                return Reply(question.read(tries[-1][1].text), len(tries))
            except BadReply:
                if len(past.calls) > stored:  # Only an earlier release can have misread it.
                    raise
        if scoring_all:
            failed = sum(call.verdict in (*MISPLAYS, "blocked") for _, call in tries)
        else:
            failed = sum(c.verdict in MISPLAYS for c in still_counted(past.calls, question.topic))
        if failed >= ATTEMPTS:
            return Reply(None, len(tries))
        if len(misfires) == ATTEMPTS:
            raise PlayerPaused(_advice(client, misfires))
        call = await _attempt(client, past, question, tries)
        if call.verdict == "overflow":
            raise PlayerPaused(f"{client.settings.model}: {call.problem}. {MORE_CONTEXT}")
        if call.verdict in MISFIRES and not (scoring_all and call.verdict == "blocked"):
            misfires.append(call.verdict)


def conversation(calls: Sequence[Call], last: int | None) -> list[Message]:
    """Every message up to and including the reply to `calls[last]`."""
    backwards: list[Message] = []
    while last is not None:
        call = calls[last]
        backwards += [Message(role="assistant", content=call.text), *reversed(call.messages)]
        last = call.follows
    return backwards[::-1]


async def _attempt(
    client: "Client", past: Past, question: Question, tries: list[tuple[int, Call]]
) -> Call:
    kept = [at for at, call in tries if call.verdict in KEPT]
    follows = kept[-1] if kept else question.follows
    problem = tries[-1][1].problem if tries else ""
    text = prompts.paragraphs("" if kept else question.news, problem, question.ask)
    new = [Message(role="system", content=question.system)] if follows is None else []
    new.append(Message(role="user", content=text))
    messages = conversation(past.calls, follows) + new
    draft = Call(
        topic=question.topic, heard=question.heard, follows=follows, messages=new, verdict="ok"
    )
    before = None if follows is None else past.calls[follows]

    def judge(completion: Completion) -> Call:
        thinking, rest = split_thinking(completion.text)
        said, overrun = own_turn(rest)  # A turn that the model made up must not be sent back.
        private = prompts.paragraphs(completion.reasoning, thinking, overrun)
        call = replace(draft, text=said, reasoning=private)
        if _truncated(messages, completion, before):
            problem = "the server cut the prompt short without saying so"
            return replace(call, verdict="overflow", problem=problem)
        if completion.ending in ("refusal", "blocked"):
            return replace(call, verdict=completion.ending, problem=prompts.REFUSED)
        if completion.ending == "cut_off":
            return replace(call, verdict="cut_off", problem=prompts.CUT_OFF)
        if not said:
            return replace(call, verdict="empty", problem="Your reply was empty.")
        try:
            for text in dict.fromkeys((rest, said)):
                question.read(text)
        except BadReply as bad:
            return replace(call, verdict=bad.kind, problem=str(bad))
        return call

    return await client.call(
        Request(messages, question.options, question.growing), past, draft, judge
    )


def _truncated(messages: Sequence[Message], completion: Completion, before: Call | None) -> bool:
    """Whether the server read less than was sent, as Ollama does when its context is full."""
    read = completion.usage.prompt if completion.usage else 0
    if not read:
        return False
    if read < _least_tokens(messages):
        return True
    # A conversation only grows, so a count that falls behind has met the end of the window.
    return (
        before is not None
        and before.model == completion.model
        and completion.host in ("", before.host)
        and before.usage.prompt >= _SMALLEST_WINDOW
        and read - before.usage.prompt < _least_tokens(messages[-2:])
    )


def _least_tokens(messages: Sequence[Message]) -> float:
    text = " ".join(message["content"] for message in messages)
    # Words bound the tokens of long runs of one mark; characters, those of a spaced-out board.
    return 0.6 * min(len(text.split()), len(text) / 4)


def _advice(client: "Client", misfires: list[str]) -> str:
    model, cap = client.settings.model, client.settings.max_tokens
    if "blocked" in misfires:
        return f"The provider's filter keeps blocking {model}. {SCORE_ANYWAY}"
    if "cut_off" in misfires:
        return (
            f"Replies from {model} keep being cut off at {cap} tokens. "
            f"Raise the cap, for example with --max-tokens {cap * 2}."
        )
    return (
        f"Replies from {model} keep coming back empty. Check the server and its chat template. "
        f"If the model reasons, raise --max-tokens from {cap}."
    )
