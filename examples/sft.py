"""Fine-tunes a small model on a run's chats, and then on its preferences: `sft.py RUN [STEPS]`."""

import sys

from datasets import Dataset
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

import kibitz
from kibitz.exports.training import tokens_needed

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
run, steps = kibitz.open(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else -1
settings = {"max_steps": steps, "per_device_train_batch_size": 1, "use_cpu": True, "bf16": False}

chats = list(run.export("sft", per_turn=True, reasoning=True))
config = SFTConfig("sft", max_length=max(map(tokens_needed, chats)), **settings)
trainer = SFTTrainer(MODEL, config, train_dataset=Dataset.from_list(chats))
print(f"SFT kept {len(trainer.train_dataset)} of {len(chats)} rows")
print("SFT loss", trainer.train().training_loss)
trainer.save_model()

pairs = list(run.grade().export("preferences"))
config = DPOConfig("dpo", max_length=max(map(tokens_needed, pairs)), **settings)
trainer = DPOTrainer("sft", args=config, train_dataset=Dataset.from_list(pairs))
print("DPO loss", trainer.train().training_loss)
