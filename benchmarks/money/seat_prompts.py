"""Counts the calls and the prompt characters that a match of Catan or Coup would take.

Bots choose the moves, and each prompt is the one that a run would send to a model in that seat.

`python -m benchmarks.money.seat_prompts [MATCHES]`
"""

import json
import sys
from collections import Counter

from kibitz import Env
from kibitz.core import Chance

WORDY = json.dumps(("Let me explain to Ann why this is good for all of us. " * 8)[:400])


def whole_turns(answer):
    return answer


def single_moves(answer):
    """As a model does that only picks from the listed options."""
    moves = answer.partition(' "')[0]
    return answer if moves.startswith("settle") and "; road" in moves else moves.partition(";")[0]


def wordy(answer):
    return f"{answer.partition(' ' + WORDY[0])[0]} {WORDY}"


def measure(game, style, matches):
    calls, sizes = Counter(), []
    for number in range(matches):
        env = Env(game)
        turn = env.reset(seed=f"prompts-{number}")
        while not turn.done:
            calls[env.decision.kind] += 1
            sizes.append(sum(len(message["content"]) for message in turn.messages))
            lots = Chance(str(number), str(env.match.step))
            answer = env.match.game.bots["baseline"](env.match.view(turn.seat), env.decision, lots)
            turn = env.step(f"Answer: {style(answer)}")
    kinds = ", ".join(f"{kind} {count / matches:.1f}" for kind, count in sorted(calls.items()))
    print(
        f"{game}, {style.__name__}: {len(sizes) / matches:.1f} calls a match ({kinds});",
        f"{sum(sizes) / len(sizes):,.0f} characters a prompt, at most {max(sizes):,};",
        f"{sum(sizes) / matches:,.0f} a match",
    )


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 30
    for each in (whole_turns, single_moves, wordy):
        measure("catan", each, count)
    measure("coup", whole_turns, count)
