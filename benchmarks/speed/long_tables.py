"""Times what `every_command.py` cannot: a seat, a server, an environment and the drop-in.

Each does some work, and then ten times as much. Most play one match of Catan, to 20 turns and to
200, where a cost that grows with the match would show. Growth is for ten times the work done.
"""

import io
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import httpx2
import psutil

from benchmarks.speed.every_command import BOTS, MOST_GROWTH, NOISE, command
from support.commands import verdict, wordy
from support.fake_provider import FakeProvider

import kibitz
from kibitz.cli import boardgamebench
from kibitz.rl import KibitzEnv

Work = tuple[float, int]
"""CPU seconds, and the decisions that were made."""


def catan(size: int) -> dict[str, int]:
    return {"max_turns": 20 * size, "seats": 3}


def in_process(work: Callable[[int], int], times: int = 1) -> Callable[[int], Work]:
    def timed(size: int) -> Work:
        began = time.process_time()
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            done = sum(work(size) for _ in range(times))
        return time.process_time() - began, done

    return timed


def decisions(folder: Path | str) -> int:
    return sum(1 for _ in kibitz.open(folder).export("decisions"))


def match(size: int) -> int:
    played = kibitz.Match("catan", "s", catan(size))
    while not played.outcome:
        seat, decision = next(iter(played.pending.items()))
        played.submit(seat, decision.options[0])
    return played.step


def env(size: int) -> int:
    own, steps = kibitz.Env("catan", catan(size)), 0
    turn = own.reset("s")
    while not turn.done:
        turn, steps = own.step(f"Answer: {turn.options[0]}"), steps + 1
    return steps


def pettingzoo(size: int) -> int:
    own, steps = KibitzEnv("catan", options=catan(size)), 0
    own.reset(seed=1)
    for _ in own.agent_iter():
        ended = own.last()[2]
        own.step(None if ended else 0)
        steps += 1
    return steps


def play(size: int) -> int:
    options = [word for each in catan(size).items() for word in ("-o", "{}={}".format(*each))]
    with patch("sys.stdin", io.TextIOWrapper(io.BytesIO(b"1\n" * 10_000), "utf-8")):
        command("play", "catan", *options, "-p", "bot/random", "--seed", "s", "--out", "table")
    return decisions("table")


def drop_in(size: int) -> int:
    with FakeProvider(keep=False) as fake:
        fake.respond = wordy(1000)
        models = {"mine": {"model": "mine", "rate_limit_rpm": 10**6}}
        provider = {"options": {"baseURL": fake.url}, "models": models}
        Path("mine.json").write_text(json.dumps({"provider": {"own": provider}}), encoding="utf-8")
        rounds = ["-r", str(2 * size), "--games", "connect_four,breakthrough_6x6", "--seed", "s"]
        for words in (["benchmark", "--model-file", "mine.json", *rounds], ["report"]):
            boardgamebench.app(words, standalone_mode=False)
    return decisions(next(Path("benchmarks/runs").iterdir()))


@contextmanager
def serving(*runs: str) -> Iterator[tuple[httpx2.Client, Callable[[], float]]]:
    """A client at the lobby's address, and the server's CPU seconds since it was first asked."""
    words = [sys.executable, "-m", "kibitz", "serve", "--port", "0", *runs]
    with psutil.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            lobby = server.stdout.readline().split()[-1]
            with httpx2.Client(base_url=lobby, trust_env=False, timeout=600) as client:
                client.get("").raise_for_status()
                began = sum(server.cpu_times()[:2])
                yield client, lambda: sum(server.cpu_times()[:2]) - began
        finally:
            server.terminate()


def serve_a_table(size: int) -> Work:
    with serving() as (client, cpu):
        order = {"game": "catan", "options": catan(size), "opponents": ["bot/random"]}
        table = client.post("tables", json=order).json()
        seat, sight = client.base_url.join(f"/table/{table['seats'][0][1]}/"), {"tag": ""}
        while not sight.get("ending"):
            sight = client.get(seat.join("sight"), params={"known": sight["tag"]}).json()
            if ask := sight["ask"]:
                move = {"turn": ask["turn"], "action": ask["options"][0]}
                while client.post(seat.join("act"), json=move).status_code == 429:
                    time.sleep(0.25)
        return cpu(), decisions(Path("runs/tables", table["id"]))


def serve_a_run(size: int) -> Work:
    kibitz.run(games=["avalon", "mafia"], players=BOTS, matches=30 * size, seed="s", out="run")
    with serving("run") as (client, cpu):
        for page in ("", "matches.js", "habits.js", "matches/avalon-1.html"):
            client.get(f"runs/0/{page}").raise_for_status()
        return cpu(), decisions("run")


STEPS = {
    "Match": in_process(match, 100),
    "Env": in_process(env, 20),
    "KibitzEnv": in_process(pettingzoo, 20),
    "play": in_process(play),
    "boardgamebench": in_process(drop_in),
    "serve, a table": serve_a_table,
    "serve, a run": serve_a_run,
}


def afresh(step: Callable[[int], Work], size: int) -> Work:
    with TemporaryDirectory() as folder, chdir(folder):
        return step(size)


if __name__ == "__main__":
    met = True
    for name, step in STEPS.items():
        _, (small, few), (large, many) = (afresh(step, size) for size in (1, 1, 10))
        growth = max(large, NOISE) / max(small, NOISE) * min(1, 10 * few / many)
        what = f"{name}: {small:.2f} s for {few:,} decisions, {large:.2f} s for {many:,}"
        met &= verdict(what, growth, most=MOST_GROWTH)
    sys.exit(not met)
