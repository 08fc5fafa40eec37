"""Whole episodes for TRL's `GRPOTrainer`. It needs the `trl` extra."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from kibitz.core import Chance
from kibitz.core.players import Message
from kibitz.games import find
from kibitz.training.env import Env

Tokens = list[int]
Generate = Callable[[list[Tokens]], list[Tokens]]
_PLACEHOLDER = "\x00reply\x00"


@dataclass
class _Rollout:
    """An episode, and the tokens of its first conversation."""

    env: Env
    prompt: Tokens
    completion: Tokens = field(default_factory=list)
    mask: list[int] = field(default_factory=list)
    is_growing: bool = True

    def __post_init__(self) -> None:
        self.seat = self.env.turn.seat or 0

    def step(self, tokens: Tokens, tokenizer: Any) -> None:
        before, text = self.env.turn, tokenizer.decode(tokens, skip_special_tokens=True)
        after = self.env.step(text)
        if not self.is_growing:
            return
        self.completion += tokens
        self.mask += [1] * len(tokens)
        # If thinking was left out of the reply, later prompts do not hold the tokens sampled here.
        sent = [*before.messages, Message(role="assistant", content=text.strip())]
        self.is_growing = after.seat == self.seat and after.messages[:-1] == sent
        if self.is_growing:
            between = _after_the_reply(tokenizer, after.messages)
            between = between[1:] if between[:1] == tokens[-1:] else between
            self.completion += between
            self.mask += [0] * len(between)


def rollout_func(env: Env) -> Callable[[Sequence[Any], Any], dict[str, Any]]:
    """Each prompt of the dataset is a seed, so that a group shares its deal and its seat."""

    def rollout(prompts: Sequence[Any], trainer: Any) -> dict[str, Any]:
        return rollouts(env, prompts, trainer.processing_class, _sampler(trainer))

    return rollout


def episode_reward(episode_reward: Sequence[float], **_: Any) -> list[float]:
    """The reward function that goes with `rollout_func`."""
    return list(episode_reward)


def rollouts(env: Env, seeds: Sequence[Any], tokenizer: Any, generate: Generate) -> dict[str, Any]:
    starts = {
        seed: _start(env, seed, tokenizer, generate) for seed in dict.fromkeys(map(str, seeds))
    }
    played = [
        _Rollout(deepcopy(starts[seed]), _prompt(tokenizer, starts[seed].turn.messages))
        for seed in map(str, seeds)
    ]
    while going := [each for each in played if not each.env.turn.done]:
        prompts = [
            each.prompt + each.completion
            if each.is_growing
            else _prompt(tokenizer, each.env.turn.messages)
            for each in going
        ]
        for each, tokens in zip(going, generate(prompts), strict=True):
            each.step(tokens, tokenizer)
    return {
        "prompt_ids": [each.prompt for each in played],
        "completion_ids": [each.completion for each in played],
        "logprobs": None,  # TRL works them out, since the same weights sampled these tokens.
        "env_mask": [each.mask for each in played],
        "episode_reward": [each.env.turn.rewards[each.seat] for each in played],
    }


def _start(env: Env, seed: str, tokenizer: Any, generate: Generate) -> Env:
    """TRL takes one conversation from an episode. Where there are many, the group shares one."""
    env, attempt = deepcopy(env), 0
    while env.reset(f"{seed}{'+' * attempt}").done:  # The learner was out before it was asked.
        attempt += 1
    if env.opponents and (env.memory or find(env.game).memory) == "full":
        return env
    turns = []
    while not env.turn.done:
        turns.append(deepcopy(env))
        (tokens,) = generate([_prompt(tokenizer, env.turn.messages)])
        env.step(tokenizer.decode(tokens, skip_special_tokens=True))
    return Chance(seed, "turn").pick(turns)


def _written(tokenizer: Any, messages: Sequence[Message]) -> str:
    return str(tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))


def _prompt(tokenizer: Any, messages: Sequence[Message]) -> Tokens:
    return list(tokenizer.encode(_written(tokenizer, messages), add_special_tokens=False))


def _after_the_reply(tokenizer: Any, messages: Sequence[Message]) -> Tokens:
    marked = [*messages[:-2], Message(role="assistant", content=_PLACEHOLDER), messages[-1]]
    text = _written(tokenizer, marked).partition(_PLACEHOLDER)[2]
    return list(tokenizer.encode(text, add_special_tokens=False))


def _sampler(trainer: Any) -> Generate:
    tokenizer, config = trainer.processing_class, trainer.generation_config
    model = trainer.accelerator.unwrap_model(trainer.model)
    ends = config.eos_token_id if isinstance(config.eos_token_id, list) else [config.eos_token_id]

    def generate(prompts: list[Tokens]) -> list[Tokens]:
        batch = tokenizer.pad({"input_ids": prompts}, padding_side="left", return_tensors="pt")
        was_training = model.training
        model.eval()  # Gradient checkpointing turns the cache off while a model is training.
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
