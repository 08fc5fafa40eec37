"""Quitting never pays, and better play earns more.

`python -m benchmarks.training.rewards [GAME...]`

Each policy plays the same deals in every game and setting. The policies are scripted: `junk` never
gives a usable move, `random` and `baseline` are the bots, and `quits` is the baseline until its
third decision and then junk. With a penalty, each legal move comes after one bad reply.

DEALS sets the number of deals. Dense rewards search every position, so lower it for the larger
board games.
"""

import os
import sys
from functools import cache
from itertools import product
from statistics import fmean, stdev

from kibitz import BadInput, Env
from kibitz.core import Chance
from kibitz.games import catalogue
from kibitz.kit.board import grades

DEALS = int(os.environ.get("DEALS", 20))
JUNK = "I would rather not say."
POLICIES = ("junk", "quits", "random", "baseline")
OPTIONS = {"catan": {"seats": 3, "max_turns": 45, "offers": 1}}
PENALTIES = (0, 0.3)


def episode(env, policy, deal):
    """What the learner earned, and the mean score of its seats."""
    turn, chance, moves = env.reset(f"deal {deal}"), Chance(str(deal), "policy"), 0
    bot = env.match.game.bots["random" if policy == "random" else "baseline"]
    while not turn.done:
        decision = env.decision
        has_quit = policy == "junk" or (policy == "quits" and moves >= 2)
        if has_quit or (env.penalty and turn.verdict == "ok"):
            turn = env.step(JUNK)
            continue
        action = bot(env.match.view(turn.seat), decision, chance)
        said = action.replace('"', "'")
        turn = env.step(f"Answer: {action}" if decision.options else f'Answer: "{said}"')
        moves += 1
    return env.earned, fmean(env.match.outcome.scores[seat] for seat in env.learners)


def is_clearly_above(ones, others):
    gaps = [one - other for one, other in zip(ones, others, strict=True)]
    return fmean(gaps) > 2 * stdev(gaps) / len(gaps) ** 0.5


def faults(env):
    rewards, scores = {}, {}
    for policy in POLICIES:
        played = [episode(env, policy, deal) for deal in range(DEALS)]
        rewards[policy], scores[policy] = zip(*played, strict=True)
    means = {policy: fmean(each) for policy, each in rewards.items()}
    print(*(f"{mean:9.2f}" for mean in means.values()), end=" ")
    if not is_clearly_above(rewards["random"], rewards["junk"]):
        yield "junk is not clearly below random play"
    if means["quits"] > means["baseline"]:
        yield "quitting pays"
    plays_better = is_clearly_above(scores["baseline"], scores["random"])
    if plays_better and means["baseline"] <= means["random"]:
        yield "better play does not earn more"


if __name__ == "__main__":
    print(f"{'':54}", *(f"{policy:>9}" for policy in POLICIES))
    grades.analyze = cache(grades.analyze)  # Each setting meets the same positions again.
    missed = settings = 0
    for game, opponents, dense, penalty in product(
        sys.argv[1:] or catalogue(), ("bot/random", "bot/baseline", None), (False, True), PENALTIES
    ):
        try:
            env = Env(game, OPTIONS.get(game), opponents, dense=dense, penalty=penalty)
        except BadInput:  # Nothing grades this game's moves.
            continue
        print(f"{game:19}{opponents or 'self-play':13}{dense=!s:6}{penalty=:<3}", end=" ")
        found = list(faults(env))
        print("; ".join(found), flush=True)
        missed, settings = missed + bool(found), settings + 1
    print(f"{missed} of {settings} settings missed.")
    sys.exit(missed > 0)
