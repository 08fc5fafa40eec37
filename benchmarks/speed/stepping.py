"""Steps a second with text in and out, beside TextArena: `stepping.py [all]` times every game.

The target is on bare answers. Each game is also timed with about 1,000 tokens of reasoning first.
"""

import json
import random
import subprocess
import sys
import time
from statistics import median

from benchmarks import peers
from support.commands import verdict

import kibitz
from kibitz.games import catalogue

SECONDS = 0.8
SHARED = {"connect_four": "ConnectFour-v0", "mafia": "SecretMafia-v0"}
REASONING = (
    "If I do that, the others may answer in kind, and I would be worse off [see above].\n" * 50
)


def steps_a_second(game, before=""):
    env, rng = kibitz.Env(game), random.Random(0)
    steps, began = 0, time.process_time()
    while time.process_time() - began < SECONDS:
        turn = env.reset(steps)
        while not turn.done:
            said = rng.choice(turn.options) if turn.options else f'"I trust nobody here, {steps}."'
            turn, steps = env.step(f"{before}Answer: {said}"), steps + 1
    return steps / (time.process_time() - began)


def theirs(name):
    command = [
        peers.python(),
        "-I",
        peers.SCRIPTS / "peer_textarena.py",
        name,
        str(SECONDS),
    ]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


if __name__ == "__main__":
    met = []
    for game in catalogue() if sys.argv[1:] else SHARED:
        ours = median(steps_a_second(game) for _ in range(3))
        wordy = steps_a_second(game, REASONING)
        print(f"{game}: {ours:,.0f} steps a second, {wordy:,.0f} with reasoning", flush=True)
        if game in SHARED:
            peer = median(theirs(SHARED[game]) for _ in range(3))
            met.append(verdict(f"  against TextArena's {peer:,.0f}", ours / peer, least=0.4))
    sys.exit(not all(met))
