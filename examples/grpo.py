"""Trains a model on Coup with GRPO, and then rates it: `python examples/grpo.py [STEPS]`."""

import sys

from datasets import Dataset
from transformers import pipeline
from trl import GRPOConfig, GRPOTrainer

import kibitz
from kibitz.training.trl import episode_reward, rollout_func

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
OPTIONS = {"seats": 2, "max_turns": 2}  # Short, so that a CPU can do it.
# A reply that reaches this cap is cut off and is not played, so leave room for a whole one.
REPLY_TOKENS = 128

env = kibitz.Env("coup", OPTIONS, opponents="bot/baseline", penalty=0.1)
trainer = GRPOTrainer(
    model=MODEL,
    args=GRPOConfig(
        "checkpoints",
        max_steps=int(sys.argv[1]) if sys.argv[1:] else 2,
        num_generations=2,
        per_device_train_batch_size=2,
        max_completion_length=REPLY_TOKENS,
        use_cpu=True,
        bf16=False,
    ),
    train_dataset=Dataset.from_dict({"prompt": [f"deal {number}" for number in range(1000)]}),
    rollout_func=rollout_func(env),
    reward_funcs=episode_reward,
)
trainer.train()

generate = pipeline("text-generation", trainer.model.eval(), tokenizer=trainer.processing_class)


def policy(messages):
    return generate(messages, max_new_tokens=REPLY_TOKENS)[0]["generated_text"][-1]["content"]


run = kibitz.run(
    games=["coup"],
    options={"coup": OPTIONS},
    players={"checkpoint": {"model": policy, "score_unusable": True}, "baseline": "bot/baseline"},
    anchor="baseline",
    matches=2,
)
for row in run.report()["ratings"]:
    print(f"{row['player']}: {row['rating']:.0f} ({row['low']:.0f} to {row['high']:.0f})")
