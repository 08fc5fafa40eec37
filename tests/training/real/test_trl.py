"""The examples, for one step each, with a real model on the CPU."""

import math
import re
import subprocess
import sys
from pathlib import Path

from transformers import AutoTokenizer

from kibitz.exports.training import tokens_needed

EXAMPLES = Path(__file__).parents[3] / "examples"


def example(name, *arguments):
    done = subprocess.run(
        [sys.executable, EXAMPLES / name, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_grpo_trains_and_the_checkpoint_is_rated_against_the_anchor(cli):
    shown = example("grpo.py", "1")
    assert "train_loss" in shown and "baseline: 1500" in shown and "checkpoint: " in shown


def test_sft_and_dpo_train_on_the_exports(cli, model):
    cli.play({"m": model(), "b": "bot/baseline"}, games=["dots_and_boxes_3x3"], matches=2)
    shown = example("sft.py", "run", "1")
    assert re.search(r"kept (\d+) of \1 rows", shown)
    losses = [float(loss) for loss in re.findall(r"(?:SFT|DPO) loss (\S+)", shown)]
    assert len(losses) == 2 and all(0 < loss < math.inf for loss in losses)


def test_the_length_that_an_export_states_holds_every_row(cli, model):
    cli.play({"m": model()}, games=["coup", "connect_four", "gomoku_19x19", "hex_7x7", "gang"])
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    for row in cli.export("sft"):
        text = tokenizer.apply_chat_template(row["messages"], tokenize=False)
        assert len(tokenizer.encode(text)) <= tokens_needed(row), row["game"]
