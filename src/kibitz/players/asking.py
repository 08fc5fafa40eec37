"""Puts one question to a model until it is answered, picking up where the journal left off."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from kibitz.core.errors import BadReply, QuestionStuck
from kibitz.core.players import (
    REPLIES,
    SETUP_ERRORS,
    Call,
    Message,
    Reply,
    SeatContext,
    still_counted,
)
from kibitz.core.reading import own_turn, split_thinking
from kibitz.players import prompts
from kibitz.players.trials import Trials
from kibitz.providers.advice import MORE_CONTEXT, about_blocks
from kibitz.providers.settings import ModelSettings
from kibitz.providers.wires.base import Completion, Request

ATTEMPTS = 4
KEPT = ("ok", "unreadable", "illegal")
"""Replies that stay in the conversation. One that keeps a refused turn keeps being refused."""
SCORE_ANYWAY = (
    "To count that against it, with random moves or forfeits, add --score-unusable "
    "(score_unusable = true in a file)."
)
_SMALLEST_WINDOW = 1_500
_TEMPLATE_TOKENS = 500


class Caller(Protocol):
    """Whatever turns a request into a stored call: a provider's client, or a stand-in for one."""

    @property
    def settings(self) -> ModelSettings: ...

    async def call(
        self,
        request: Request,
        context: SeatContext,
        topic: str,
        judge: Callable[[Completion], Call],
    ) -> Call: ...


@dataclass(frozen=True)
class Model:
    """One player's model."""

    client: Caller
    trials: Trials = field(default_factory=Trials)


class Question(NamedTuple):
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
    attempts: int = ATTEMPTS
    cuts: Sequence[int] = ()
    """As in `Request`, within `news`."""


async def ask(
    model: Model, context: SeatContext, question: Question, *, on_trial_since: int | None = None
) -> Reply:
    """Replies that the set-up spoiled use up none of the model's attempts, but four end the try."""
    settings, topic = model.client.settings, question.topic
    stored = len(context.calls) if on_trial_since is None else on_trial_since
    spoiled = ("empty", "cut_off") if settings.score_unusable else SETUP_ERRORS
    actions: dict[str, str] = {}
    while True:
        tries = {
            at: call
            for at, call in enumerate(context.calls)
            if call.topic == topic and call.verdict in REPLIES
        }
        if tries:
            last = tries[max(tries)]
            if last.verdict == "ok":
                if last.text in actions:
                    return Reply(actions[last.text], len(tries))
                try:
                    return Reply(question.read(last.text), len(tries))
                except BadReply:
                    if len(context.calls) > stored:  # Only an earlier release can have misread it.
                        raise
            everything = settings.score_unusable
            counted = tries.values() if everything else still_counted(context.calls, topic)
            if sum(call.verdict not in ("ok", *spoiled) for call in counted) >= question.attempts:
                return Reply(None, len(tries))
            lost = [call for call in context.calls[stored:] if call.verdict in spoiled]
            if len(lost) >= question.attempts or _is_looping(model, lost):
                raise QuestionStuck(_advice(settings, lost))
            if last.verdict in spoiled and on_trial_since is None:
                async with model.trials.turn():
                    return await ask(model, context, question, on_trial_since=stored)
        call = await _attempt(model.client, context, question, tries, actions)
        if call.verdict == "overflow":
            problem = f"{settings.model}: {call.problem}. {MORE_CONTEXT}"
            raise QuestionStuck(problem, is_billed=False)
        model.trials.has_answered |= call.verdict == "ok"


def _is_looping(model: Model, spoiled_calls: Sequence[Call]) -> bool:
    """Whether two paid replies were cut off, and a higher cap is not worth its price.

    Only a model that has yet to finish any reply is given still more room, while there is any.
    """
    caps = [call.max_tokens for call in spoiled_calls if call.verdict == "cut_off" and call.cost]
    if model.client.settings.max_tokens or len(caps) < 2:
        return False
    return model.trials.has_answered or caps[-1] <= caps[-2]


def conversation(calls: Sequence[Call], last: int | None) -> list[Call]:
    """`calls[last]`, after all those whose conversation it continues."""
    backwards = []
    while last is not None:
        backwards.append(calls[last])
        last = calls[last].follows
    return backwards[::-1]


async def _attempt(
    client: Caller,
    context: SeatContext,
    question: Question,
    tries: Mapping[int, Call],
    actions: dict[str, str],
) -> Call:
    """`tries` are the earlier replies by their places. `actions` gets what this one is read as."""
    settings, follows, problem, again = client.settings, question.follows, "", False
    for at, tried in tries.items():
        if tried.verdict != "cut_off":  # That request is sent again as it was.
            problem = tried.problem
        if tried.verdict in KEPT:
            follows, again = at, True
    text = prompts.paragraphs("" if again else question.news, problem, question.ask)
    new: list[Message] = [{"role": "user", "content": text}]
    if follows is None:
        new.insert(0, {"role": "system", "content": question.system})
    earlier = conversation(context.calls, follows)
    constrained = settings.constrained and (again or settings.quirks.schema != "spoils cache")
    options, cuts = question.options if constrained else None, () if again else question.cuts
    request = _request(earlier, new, options, question.growing, cuts)
    # A schema or signed reasoning may be counted in one prompt and not in the next.
    comparable = earlier and not (settings.constrained or request.has_signed_reasoning)

    def judge(completion: Completion) -> Call:
        thinking, rest = split_thinking(completion.text)
        said, overrun = own_turn(rest)  # A turn that the model made up must not be sent back.
        verdict, problem = "ok", ""
        if _truncated(request.messages, completion, earlier[-1] if comparable else None):
            verdict, problem = "overflow", "the server cut the prompt short without saying so"
        elif completion.ending in ("refusal", "blocked"):
            verdict, problem = completion.ending, prompts.REFUSED
        elif completion.ending == "cut_off":
            verdict, problem = "cut_off", "It reached the output cap."
        elif not said:
            verdict, problem = "empty", "Your reply was empty."
        else:
            try:
                for text in dict.fromkeys((rest, said)):
                    actions[text] = question.read(text)
            except BadReply as bad:
                verdict, problem = bad.kind, str(bad)
        return Call(
            topic=question.topic,
            heard=question.heard,
            follows=follows,
            messages=new,
            verdict=verdict,
            problem=problem,
            text=said,
            reasoning=prompts.paragraphs(completion.reasoning, thinking, overrun),
            reusable=completion.reusable if question.growing else "",
        )

    return await client.call(request, context, question.topic, judge)


def _request(
    earlier: Sequence[Call],
    new: Sequence[Message],
    options: Sequence[str] | None,
    growing: bool,
    cuts: Sequence[int],
) -> Request:
    messages: list[Message] = []
    reasonings: dict[int, str] = {}
    for call in earlier:
        messages += call.messages
        messages.append({"role": "assistant", "content": call.text})
        if call.reusable:
            reasonings[len(messages) - 1] = call.reusable
    # No token is shorter than a byte, and the provider has counted the last request for us.
    counted = earlier[-1].usage if earlier and earlier[-1].usage.prompt else None
    most = _TEMPLATE_TOKENS + (len(json.dumps(options)) if options else 0)
    for message in (*(messages[-1:] if counted else messages), *new):
        most += len(message["content"].encode()) + 8
    if counted:
        most += counted.prompt + (counted.output if earlier[-1].reusable else 0)
    return Request([*messages, *new], options, growing, reasonings, most, cuts)


def _truncated(messages: Sequence[Message], completion: Completion, before: Call | None) -> bool:
    """Whether the server read less than was sent, as some do when their context is full."""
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


def _advice(settings: ModelSettings, spoiled_calls: Sequence[Call]) -> str:
    model, cap = settings.model, max(call.max_tokens for call in spoiled_calls)
    verdicts = {call.verdict for call in spoiled_calls}
    if "blocked" in verdicts:
        why = about_blocks(spoiled_calls)
        return f"The provider's filter keeps blocking {model}. {why}{SCORE_ANYWAY}"
    if "cut_off" in verdicts and settings.max_tokens:
        return (
            f"Replies from {model} keep being cut off at {cap} tokens. Raise the cap, for example "
            f"with --max-tokens {cap * 2}, or leave it to Kibitz with --unset max_tokens."
        )
    if "cut_off" in verdicts:
        return (
            f"Replies from {model} keep being cut off, even at {cap} tokens. It may be repeating "
            "itself, or have too little context: see its replies with `kibitz show`."
        )
    return f"Replies from {model} keep coming back empty. Check the server and its chat template."
