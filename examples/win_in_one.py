"""Teaches a small model to take a win in one at Connect Four: `win_in_one.py [STEPS]`."""

import random
import sys
from collections import Counter
from itertools import islice

import torch
from datasets import Dataset
from transformers import AutoModelForCausalLM, AutoTokenizer, pipeline
from trl import GRPOConfig, GRPOTrainer

import kibitz
from kibitz.training.positions import position_reward, position_row

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STEPS = int(sys.argv[1]) if sys.argv[1:] else 300
FRESH = 200
TRAINED_LAYERS = 10  # Of 30, so that a step takes seconds on a CPU.


def wins_in_one(rng):
    while True:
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
    with torch.autocast("cpu"):
        replies = [generate(row["prompt"], max_new_tokens=8, do_sample=False) for row in fresh]
    rewards = position_reward([each[0]["generated_text"] for each in replies], **fresh.to_dict())
    legal, won = sum(map(bool, rewards)), rewards.count(1)
    print(f"{when}: {legal} legal moves and {won} wins in {len(fresh)} positions", flush=True)


rng = random.Random(0)
rows = list(islice(wins_in_one(rng), FRESH + STEPS))
fresh, taught = Dataset.from_list(rows[:FRESH]), rows[FRESH:]
wins = Counter(move for right in fresh["right"] for move in right)
print(f"A random column would win {wins.total() / 7:.0f}, and the best one {max(wins.values())}")
model, tokenizer = AutoModelForCausalLM.from_pretrained(MODEL), AutoTokenizer.from_pretrained(MODEL)
model = model.float().requires_grad_(False)
model.model.layers[-TRAINED_LAYERS:].requires_grad_(True)
measure("Before")
config = GRPOConfig(
    "checkpoints",
    max_steps=STEPS,
    num_generations=4,
    per_device_train_batch_size=4,
    max_completion_length=8,
    learning_rate=3e-5,
    use_cpu=True,
    bf16=True,
    gradient_checkpointing=False,
    save_strategy="no",
)
GRPOTrainer(model, position_reward, config, Dataset.from_list(taught)).train()
measure("After")
