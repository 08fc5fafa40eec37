"""The default 70-game benchmark, through our `boardgamebench` command and through the original.

The model is a fake that waits 0.2 s and plays a legal move drawn from its prompt. The original
does one thing at a time, so it is charged only its CPU time and its waits for the model.
"""

import json
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import peers
from support.commands import Cost, measured, verdict
from support.fake_provider import FakeProvider, usual

LATENCY = 0.2


def legal_move(seen) -> str:
    if listed := re.search(r"^LEGAL_MOVES:(.*)", seen.text, re.MULTILINE):
        moves = [move.rstrip(",") for move in listed[1].split()]
        return moves[seen.number(len(moves))]
    return usual(seen)


def benchmark(python: object, rounds: int = 10) -> tuple[Cost, int]:
    with FakeProvider(LATENCY, keep=False) as fake, TemporaryDirectory() as folder:
        fake.respond = legal_move
        model = {"options": {"baseURL": fake.url}, "models": {"m": {"rate_limit_rpm": 10**6}}}
        Path(folder, "m.json").write_text(json.dumps({"provider": {"p": model}}), encoding="utf-8")
        flags = ("--model-file", "m.json", "--rounds", rounds)
        cost = measured(python, "-I", "-m", "boardgamebench", "benchmark", *flags, cwd=folder)
        summary = json.loads(Path(folder, "benchmarks", "m.json").read_bytes())["summary"]
    assert (summary["games"], summary["forfeits"]) == (7 * rounds, 0), summary
    return cost, fake.count


if __name__ == "__main__":
    benchmark(sys.executable, rounds=2)  # Warms Numba's cache.
    ours, calls = benchmark(sys.executable)
    print(f"Ours: {ours.wall:.1f} s for {calls} calls, with {ours.cpu:.1f} s of CPU", flush=True)
    original, calls = benchmark(peers.python())
    theirs = min(original.wall, original.cpu + calls * LATENCY)
    print(f"The original: {theirs:.0f} s for {calls} calls ({original.wall:.0f} s by the clock)")
    sys.exit(not verdict("Speed", theirs / ours.wall, least=40))
