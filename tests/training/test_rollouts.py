import re

import pytest

import kibitz
from kibitz.training.positions import position_row
from kibitz.training.trl import position_reward_func, rollouts

END, THINK, THOUGHT = "\x03", "\x01", "\x02"
SPECIAL = {END: "<|im_end|>", THINK: "<think>", THOUGHT: "</think>"}


class Letters:
    """A tokenizer with a token for each character, and special tokens for its think tags."""

    eos_token_id = ord(END)

    def __init__(self, opening=""):
        self.opening = opening

    def apply_chat_template(self, messages, **_):
        turns = "".join(f"<{m['role']}>{m['content']}{END}\n" for m in messages)
        return f"{turns}<assistant>{self.opening}"

    def encode(self, text, **_):
        return list(map(ord, text))

    def decode(self, tokens, skip_special_tokens):
        written = dict.fromkeys(SPECIAL, "") if skip_special_tokens else SPECIAL
        return "".join(written.get(letter, letter) for letter in map(chr, tokens))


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


def heard_by_the_opponent(speech, opening=""):
    """The learner gives this reply whenever it is to speak, and plays legal moves."""
    heard, tokenizer = [], Letters(opening)

    def opponent(messages):
        heard.append(messages[-1]["content"])
        return "Answer: C1" if "Options:" in heard[-1] else 'Answer: "Hm."'

    def generate(prompts):
        is_move = ["Options:" in "".join(map(chr, prompt[-200:])) for prompt in prompts]
        move = f"{THOUGHT if opening else ''}Answer: C2{END}"
        return [tokenizer.encode(move if each else speech) for each in is_move]

    env = kibitz.Env("connect_four", {"talk": True, "plies": 3}, opponent)
    found = rollouts(env, ["deal"], tokenizer, generate)
    return "\n".join(heard), found["episode_reward"][0]


@pytest.mark.parametrize(
    ("speech", "opening", "is_spoken"),
    [
        (f'{THINK}Answer: "DRAFT"\n{THOUGHT}Answer: "SPEECH"{END}', "", True),
        (f'Answer: "DRAFT"\nToo bold.{THOUGHT}Answer: "SPEECH"{END}', f"{THINK}\n", True),
        (f'{THINK}Answer: "DRAFT"\n{THOUGHT}Hello.{END}', "", False),
        (f'{THINK}Answer: "DRAFT"', "", False),
        (f'Answer: "DRAFT"{END}', f"{THINK}\n", False),
        ('Answer: "DRAFT"', "", False),
    ],
)
def test_a_draft_or_a_cut_off_reply_is_never_spoken(speech, opening, is_spoken):
    heard, reward = heard_by_the_opponent(speech, opening)
    assert heard and "DRAFT" not in heard and ("SPEECH" in heard) == is_spoken
    assert (reward == 0.5) == is_spoken  # The move limit makes it a draw.


def test_a_cut_off_move_is_not_played_and_any_of_the_models_end_tokens_ends_a_reply():
    def reward(reply, *ends):
        env = kibitz.Env("connect_four", {"plies": 2}, "bot/random")
        tokens = Letters().encode(reply)
        found = rollouts(env, ["deal"], Letters(), lambda prompts: [tokens] * len(prompts), *ends)
        return found["episode_reward"][0]

    assert reward("Answer: C1") == reward("Answer: C1\x04") == -1
    assert reward(f"Answer: C1{END}") == reward("Answer: C1\x04", [ord(END), 4]) == 0.5


def test_a_positions_reward_is_read_from_the_tokens():
    row = position_row("connect_four", ["C1", "C2"] * 3, ["C1"])
    replies = [f"Answer: C1{END}", "Answer: C1", f"{THINK}Answer: C1{THOUGHT}Answer: C3{END}"]
    columns = {name: [value] * 3 for name, value in row.items()}
    tokens = list(map(Letters().encode, replies))
    reward = position_reward_func(Letters())
    assert reward(prompts=columns.pop("prompt"), completion_ids=tokens, **columns) == [1, 0, 0.1]
