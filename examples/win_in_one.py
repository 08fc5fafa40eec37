"""Teaches a small model to take a win in one at Connect Four: `python examples/win_in_one.py`.

A model this small never answers legally by itself, so GRPO would have nothing to prefer. A few
steps on random legal moves teach it the form of an answer first.
"""

import random
import sys
from itertools import count, islice

from datasets import Dataset
from transformers import AutoModelForCausalLM, AutoTokenizer, pipeline
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

import kibitz
from kibitz.training.positions import position_reward, position_row

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STEPS = int(sys.argv[1]) if sys.argv[1:] else 200
ON_A_CPU = {"output_dir": "checkpoints", "use_cpu": True, "bf16": False, "save_strategy": "no"}
ON_A_CPU |= {"gradient_checkpointing": False}


def wins_in_one(rng):
    for _ in count():
        position, moves = kibitz.Match("connect_four").state.position, []
        while position.result is None:
            if wins := [move for move in position.moves() if position.after(move).result]:
                if len(moves) < 41:  # The last disc of all may only draw.
                    yield position_row("connect_four", moves, wins)
                break
            moves.append(rng.choice(position.moves()))
            position = position.after(moves[-1])


def measure(when):
    generate = pipeline("text-generation", model.eval(), tokenizer=tokenizer)
    replies = [generate(row["prompt"], max_new_tokens=8, do_sample=False) for row in fresh]
    rewards = position_reward([each[0]["generated_text"] for each in replies], **fresh.to_dict())
    legal, won = sum(map(bool, rewards)), rewards.count(1)
    print(f"{when}: {legal} legal moves and {won} wins in {len(fresh)} positions", flush=True)


rng = random.Random(0)
rows = list(islice(wins_in_one(rng), 40 + STEPS))
fresh, taught = Dataset.from_list(rows[:40]), rows[40:]
print(f"A random move would win about {sum(map(len, fresh['right'])) / 7:.0f}", flush=True)
model, tokenizer = AutoModelForCausalLM.from_pretrained(MODEL), AutoTokenizer.from_pretrained(MODEL)
model = model.float()
measure("Before")
answers = [
    {
        "prompt": row["prompt"],
        "completion": [{"role": "assistant", "content": f"Answer: C{at % 7 + 1}"}],
    }
    for at, row in enumerate(taught[:14])
]
config = SFTConfig(
    num_train_epochs=1, per_device_train_batch_size=1, learning_rate=1e-4, **ON_A_CPU
)
SFTTrainer(model, config, train_dataset=Dataset.from_list(answers)).train()
measure("With the form")
config = GRPOConfig(
    max_steps=STEPS,
    num_generations=4,
    per_device_train_batch_size=4,
    max_completion_length=8,
    learning_rate=1e-5,
    **ON_A_CPU,
)
GRPOTrainer(model, position_reward, config, Dataset.from_list(taught)).train()
measure("After GRPO")
