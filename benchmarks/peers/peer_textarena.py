"""Prints TextArena's steps a second under random legal replies."""

import random
import sys
import time

import textarena

name, seconds = sys.argv[1], float(sys.argv[2])
rng, steps, began = random.Random(0), 0, time.process_time()
while time.process_time() - began < seconds:
    env, done = textarena.make(name), False
    env.reset(num_players=2 if "Connect" in name else 8, seed=steps)
    while not done:
        env.get_observation()
        state = env.state.game_state
        if "Connect" in name:
            free = [at for at, top in enumerate(state["board"][0]) if top == "."]
            reply = f"[col {rng.choice(free)}]"
        else:
            reply = f"I trust nobody here. [{rng.choice(state['alive_players'])}]"
        (done, _), steps = env.step(reply), steps + 1
print(steps / (time.process_time() - began))
