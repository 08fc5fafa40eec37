import re

import pytest

import kibitz
from kibitz.training.trl import rollouts

END = "\x03"


class Letters:
    """A tokenizer with a token for each character."""

    def apply_chat_template(self, messages, **_):
        return "".join(f"<{m['role']}>{m['content']}{END}\n" for m in messages) + "<assistant>"

    def encode(self, text, **_):
        return list(map(ord, text))

    def decode(self, tokens, **_):
        return "".join(map(chr, tokens)).replace(END, "")


def played(env, seeds, thinking=""):
    asked = []

    def generate(prompts):
        texts = ["".join(map(chr, prompt)) for prompt in prompts]
        listed = [
            re.findall(r"^Options: (.*)$", text, re.MULTILINE)[-1].split(" | ") for text in texts
        ]
        replies = [f"{thinking}Answer: {own[at % len(own)]}{END}" for at, own in enumerate(listed)]
        asked.extend(zip(texts, replies, strict=True))
        return [Letters().encode(reply) for reply in replies]

    return rollouts(env, seeds, Letters(), generate), asked


def test_only_the_models_own_tokens_are_unmasked_and_the_rest_is_what_a_run_would_send():
    env = kibitz.Env("coup", {"seats": 2}, "bot/random")
    found, asked = played(env, ["deal"])
    ((tokens,), (mask,)) = found["completion_ids"], found["env_mask"]
    own = "".join(chr(token) for token, is_own in zip(tokens, mask, strict=True) if is_own)
    assert len(asked) > 2 and own == "".join(reply for _, reply in asked)
    turn = env.reset("deal")
    for prompt, reply in asked:
        assert prompt == Letters().apply_chat_template(turn.messages)
        turn = env.step(reply.removesuffix(END))
    assert found["episode_reward"] == [turn.rewards[env.learners[0]]]


@pytest.mark.parametrize("game", ["coup", "connect_four"])
def test_a_group_starts_from_one_state(game):
    found, _ = played(kibitz.Env(game, opponents="bot/random"), ["a", "a", "a", "b"])
    prompts = found["prompt_ids"]
    assert prompts[0] == prompts[1] == prompts[2] != prompts[3]
    assert found["completion_ids"][0] != found["completion_ids"][1]


def test_every_turn_of_a_model_that_thinks_has_its_chance():
    env = kibitz.Env("coup", {"seats": 2}, "bot/baseline")
    _, asked = played(env, ["deal"], "<think>hm</think>")
    thought = dict(asked)

    def generate(prompts):
        return [Letters().encode(thought["".join(map(chr, prompt))]) for prompt in prompts]

    found = rollouts(env, ["deal"] * 12 * len(asked), Letters(), generate)
    trained = {
        ("".join(map(chr, prompt)), "".join(map(chr, completion)))
        for prompt, completion in zip(found["prompt_ids"], found["completion_ids"], strict=True)
    }
    assert len(asked) > 2 and trained == set(asked)
    assert all(map(all, found["env_mask"]))
