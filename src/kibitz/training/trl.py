"""Plays whole episodes for TRL's `GRPOTrainer`. This module needs the `trl` extra."""

from collections.abc import Callable, Collection, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from kibitz.core import Chance
from kibitz.core.players import Message
from kibitz.core.reading import opened_thinking
from kibitz.games import find
from kibitz.training.env import Env
from kibitz.training.positions import reply_reward

Tokens = list[int]
Generate = Callable[[list[Tokens]], list[Tokens]]
_PLACEHOLDER = "\x00reply\x00"
_LONGEST_TAG = 40
"""How many tokens at the end of a prompt are searched for an opening think tag.

A tokenizer may need many tokens to spell one tag.
"""


@dataclass(frozen=True)
class _Decoder:
    """Turns sampled tokens into the reply text that a model server would have returned."""

    tokenizer: Any
    ends: Collection[int]
    """The tokens that end a reply. A reply that does not end with one of them was cut off."""

    def reply(self, prompt: Tokens, tokens: Tokens) -> tuple[str, bool]:
        """Returns the text of the reply `tokens`, and whether the reply was cut off.

        If the prompt ends with an opening think tag, the text begins with that tag.
        """
        cut_off = not tokens or tokens[-1] not in self.ends
        opened = opened_thinking(self._text(prompt[-_LONGEST_TAG:]))
        return opened + self._text(tokens if cut_off else tokens[:-1]), cut_off

    def _text(self, tokens: Tokens) -> str:
        # Keep special tokens, since think tags may be among them. Without its tags, a draft in the
        # model's private reasoning could be read as its answer.
        return str(self.tokenizer.decode(tokens, skip_special_tokens=False))


def _decoder(tokenizer: Any, ends: int | Collection[int] | None) -> _Decoder:
    ends = tokenizer.eos_token_id if ends is None else ends
    return _Decoder(tokenizer, [ends] if isinstance(ends, int) else ends)


@dataclass
class _Conversation:
    """The tokens of a series of turns in which each prompt continues the turn before.

    `mask` has 1 for each token of `completion` that the model sampled, and 0 for the others.
    """

    prompt: Tokens
    completion: Tokens = field(default_factory=list)
    mask: list[int] = field(default_factory=list)

    def add(self, tokens: Tokens, *, sampled: bool) -> None:
        self.completion += tokens
        self.mask += [int(sampled)] * len(tokens)


class _Rollout:
    """An episode, and the tokens of its conversations."""

    def __init__(self, env: Env, decoder: _Decoder) -> None:
        self.env, self.seat = env, env.turn.seat or 0
        self._decoder, self._tokenizer = decoder, decoder.tokenizer
        self.conversations = [_Conversation(_prompt(self._tokenizer, env.turn.messages))]

    def prompt(self) -> Tokens:
        return self.conversations[-1].prompt + self.conversations[-1].completion

    def step(self, tokens: Tokens) -> None:
        """Plays the reply in `tokens`, and records its tokens and those of the next prompt."""
        before, (text, cut_off) = self.env.turn, self._decoder.reply(self.prompt(), tokens)
        after, latest = self.env.step(text, cut_off=cut_off), self.conversations[-1]
        latest.add(tokens, sampled=True)
        if after.done:
            return
        # The conversation continues only if the next prompt repeats this reply exactly. If the
        # reply or its reasoning was left out, or the seat has changed, a new conversation begins.
        sent = [*before.messages, Message(role="assistant", content=text.strip())]
        if after.seat == before.seat and after.messages[:-1] == sent:
            between = _after_the_reply(self._tokenizer, after.messages)
            latest.add(between[1:] if between[:1] == tokens[-1:] else between, sampled=False)
        else:
            self.conversations.append(_Conversation(_prompt(self._tokenizer, after.messages)))

    def trained_on(self, chance: Chance) -> _Conversation:
        """Chooses the one conversation of this episode that TRL will train on.

        An episode has several conversations if some prompt did not continue the one before. If the
        episode was played from its first turn, the choice is random. Otherwise its starting turn
        was already drawn at random, so the first conversation is used.
        """
        return chance.pick(self.conversations) if _is_whole(self.env) else self.conversations[0]


def rollout_func(env: Env) -> Callable[[Sequence[Any], Any], dict[str, Any]]:
    """Returns a `rollout_func` for TRL's `GRPOTrainer`, which plays episodes of `env`.

    Each prompt in the dataset is used as a seed, so all the rollouts of one prompt get the same
    deal and the same seat.
    """

    def rollout(prompts: Sequence[Any], trainer: Any) -> dict[str, Any]:
        decoder = _decoder(trainer.processing_class, trainer.generation_config.eos_token_id)
        return rollouts(
            env, prompts, decoder.tokenizer, _sampler(trainer, decoder.ends), decoder.ends
        )

    return rollout


def episode_reward(episode_reward: Sequence[float], **_: Any) -> list[float]:
    """The TRL reward function to use with `rollout_func`.

    It returns the rewards that the rollouts computed.
    """
    return list(episode_reward)


def position_reward_func(
    tokenizer: Any, ends: int | Collection[int] | None = None
) -> Callable[..., list[float]]:
    """Returns a TRL reward function for the rows that `positions` makes.

    The function reads each completion's tokens, because TRL strips think tags from its text.
    """
    decoder = _decoder(tokenizer, ends)

    def position_reward(
        prompts: Sequence[Sequence[Message]], completion_ids: Sequence[Tokens], **columns: Any
    ) -> list[float]:
        rows = zip(columns["game"], columns["moves"], columns["right"], strict=True)
        return [
            reply_reward(*row, *decoder.reply(_prompt(tokenizer, prompt), tokens))
            for prompt, tokens, row in zip(prompts, completion_ids, rows, strict=True)
        ]

    return position_reward


def rollouts(
    env: Env,
    seeds: Sequence[Any],
    tokenizer: Any,
    generate: Generate,
    ends: int | Collection[int] | None = None,
) -> dict[str, Any]:
    """Plays one episode for each seed, and returns the tokens and rewards in the form that TRL
    expects.

    `generate` samples a reply to each prompt in a list. `ends` are the tokens that end a reply, and
    default to the tokenizer's end-of-sequence token.
    """
    decoder = _decoder(tokenizer, ends)
    starts = {seed: _start(env, seed, decoder, generate) for seed in dict.fromkeys(map(str, seeds))}
    played = [_Rollout(deepcopy(starts[seed]), decoder) for seed in map(str, seeds)]
    while going := [each for each in played if not each.env.turn.done]:
        for each, tokens in zip(going, generate([each.prompt() for each in going]), strict=True):
            each.step(tokens)
    chosen = [
        each.trained_on(Chance(str(seed), f"conversation {at}"))
        for at, (seed, each) in enumerate(zip(seeds, played, strict=True))
    ]
    return {
        "prompt_ids": [each.prompt for each in chosen],
        "completion_ids": [each.completion for each in chosen],
        # TRL can compute the log probabilities itself, since these tokens were sampled from the
        # same weights that it is training.
        "logprobs": None,
        "env_mask": [each.mask for each in chosen],
        "episode_reward": [each.env.turn.rewards[each.seat] for each in played],
    }


def _is_whole(env: Env) -> bool:
    """Whether an episode of `env` is a single growing conversation, provided that every reply is
    repeated unchanged in the next prompt.
    """
    return bool(env.opponents) and (env.memory or find(env.game).memory) == "full"


def _start(env: Env, seed: str, decoder: _Decoder, generate: Generate) -> Env:
    """Returns a copy of `env` at the turn from which all the rollouts of this seed start.

    TRL trains on one conversation from each episode. If an episode is a single conversation, the
    start is its first turn. Otherwise one episode is played through, and one of its turns is drawn
    at random.
    """
    env, attempt = deepcopy(env), 0
    # Deal again if the match ended before the learner was asked anything.
    while env.reset(f"{seed}{'+' * attempt}").done:
        attempt += 1
    if _is_whole(env):
        return env
    turns = []
    while not env.turn.done:
        turns.append(deepcopy(env))
        prompt = _prompt(decoder.tokenizer, env.turn.messages)
        text, cut_off = decoder.reply(prompt, *generate([prompt]))
        env.step(text, cut_off=cut_off)
    return Chance(seed, "turn").pick(turns)


def _written(tokenizer: Any, messages: Sequence[Message]) -> str:
    return str(tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))


def _prompt(tokenizer: Any, messages: Sequence[Message]) -> Tokens:
    return list(tokenizer.encode(_written(tokenizer, messages), add_special_tokens=False))


def _after_the_reply(tokenizer: Any, messages: Sequence[Message]) -> Tokens:
    """Returns the tokens that the chat template puts between the model's last reply and its next
    one.
    """
    marked = [*messages[:-2], Message(role="assistant", content=_PLACEHOLDER), messages[-1]]
    text = _written(tokenizer, marked).partition(_PLACEHOLDER)[2]
    return list(tokenizer.encode(text, add_special_tokens=False))


def _sampler(trainer: Any, ends: Collection[int]) -> Generate:
    """Returns a function that samples a reply to each prompt from the trainer's current model."""
    tokenizer, config = trainer.processing_class, trainer.generation_config
    model = trainer.accelerator.unwrap_model(trainer.model)

    def generate(prompts: list[Tokens]) -> list[Tokens]:
        batch = tokenizer.pad({"input_ids": prompts}, padding_side="left", return_tensors="pt")
        was_training = model.training
        # Switch to evaluation mode, because gradient checkpointing turns the attention cache off
        # while a model is in training mode.
        model.eval()
        try:
            rows = model.generate(
                **batch.to(model.device), generation_config=config, use_cache=True
            )
        finally:
            model.train(was_training)
        replies = rows[:, batch["input_ids"].shape[1] :].tolist()
        return [
            reply[: next((at + 1 for at, token in enumerate(reply) if token in ends), None)]
            for reply in replies
        ]

    return generate
