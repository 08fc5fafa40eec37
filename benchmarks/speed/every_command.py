"""Times each command and Python entry point on a run, and on one ten times its size.

`python -m benchmarks.speed.every_command [CASE...]`. Work that grows over 12 times is flagged. It
all runs in this process, after a warm-up, so that the time to start does not hide the growth.
"""

import gc
import io
import json
import multiprocessing
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from support import commands
from support.commands import wordy
from support.fake_provider import FakeProvider

import kibitz
from kibitz.cli import app

MOST_GROWTH, NOISE = 12, 0.05
"""A step that takes less than `NOISE` seconds is counted as taking that long."""
MOST_FOR_A_FIELD = 2
EXPORTS = (
    *("matches", "unfinished", "events", "decisions", "habits"),
    *("labels", "answers", "plans", "sft", "preferences"),
)
BOTS = ["bot/baseline", "bot/random"]
MODELS = ["openai-compatible/a", "openai-compatible/b"]
QUESTION = {"hunch": "Is it a hunch?"}
Steps = Iterator[tuple[str, Callable[[], object]]]


class Case(NamedTuple):
    games: list[str]
    players: list[str]
    matches: int
    options: dict[str, dict[str, int]]
    graded: bool = False


CASES: dict[str, Callable[[int], Case]] = {
    "catan": lambda n: Case(["catan"], [MODELS[0], BOTS[0]], 2 * n, {"catan": {"max_turns": 24}}),
    "avalon": lambda n: Case(["avalon"], BOTS, 8 * n, {"avalon": {"seats": 10}}),
    "mafia": lambda n: Case(["mafia"], MODELS, 2 * n, {"mafia": {"seats": 9, "mafia": 2}}),
    "hex": lambda n: Case(["hex_7x7"], [MODELS[0], BOTS[1]], 2 * n, {}),
    "graded": lambda n: Case(["coup", "dots_and_boxes_3x3"], BOTS, 6 * n, {}, graded=True),
    "talk": lambda n: Case(["onuw"], BOTS, 4, {"onuw": {"seats": 10, "rounds": 2 * n}}),
    "field": lambda n: Case(["coup", "onuw"], (BOTS * 32)[: round(6.4 * n)], 30 * n, {}),
}
"""By size, which is 1 or 10."""


def experiment(case: Case, url: str, seed: str) -> str:
    lines = [f"games = {json.dumps(case.games)}", f"matches = {case.matches}", f'seed = "{seed}"']
    for game, options in case.options.items():
        lines += [f"[options.{game}]", *(f"{key} = {value}" for key, value in options.items())]
    for number, model in enumerate(case.players):
        lines += [f"[players.p{number}]", f'model = "{model}"']
        if model in MODELS:
            lines += [f'base_url = "{url}"', "price = { input = 1, output = 2 }"]
    return "\n".join(lines)


def command(*words: object) -> None:
    if status := app([str(word) for word in words], standalone_mode=False):
        raise SystemExit(f"kibitz {words[0]} exited with status {status}.")


def command_steps(case: Case, url: str) -> Steps:
    match, judge = f"{case.games[0]}-1", ("--judge", "openai-compatible/judge", "--base-url", url)
    lines = {
        "run --dry-run": ("run", "experiment.toml", "--out", "run", "--dry-run"),
        "run": ("run", "experiment.toml", "--out", "run"),
        "resume": ("resume", "run"),
        "annotate": ("annotate", "run", *judge),
        "annotate --ask": ("annotate", "run", *judge, "--ask", f"hunch={QUESTION['hunch']}"),
        "grade": ("grade", "run"),
        "fork": ("fork", "run", match, "--at", 2, "-p", "bot/random", "--times", 2),
        "report": ("report", "run"),
        "report --json": ("report", "run", "--json"),
        "report --markdown": ("report", "run", "--markdown"),
        "report --html": ("report", "run", "--html", "site"),
        "show": ("show", "run"),
        "show MATCH": ("show", "run", match),
        "search": ("search", "run", "I", "--json"),
        **{f"export {what}": ("export", "run", what) for what in EXPORTS},
        "export --csv": ("export", "run", "decisions", "--csv"),
        **{name: (name, "run") for name in ("verify", "settle", "trust")},
    }
    yield from ((name, partial(command, *words)) for name, words in lines.items())


def python_steps(case: Case, url: str) -> Steps:
    match, run = f"{case.games[0]}-1", kibitz.Run(Path("again"))
    yield "kibitz.estimate", partial(kibitz.estimate, "experiment.toml", out="again")
    yield "kibitz.run", partial(kibitz.run, "experiment.toml", out="again")
    yield "kibitz.open", partial(kibitz.open, "again")
    yield "Run.resume", run.resume
    yield "Run.annotate", partial(run.annotate, "openai-compatible/judge", base_url=url)
    yield "Run.grade", run.grade
    yield "Run.fork", partial(run.fork, match, at=2, player="bot/random")
    yield "Run.report", run.report
    yield "Run.markdown", run.markdown
    yield "Run.write_site", partial(run.write_site, "site")
    yield "Run.transcript", partial(run.transcript, match)
    yield "Run.export", lambda: deque(run.export("decisions"), maxlen=0)
    yield "Run.verify", run.verify
    yield "Run.trust", run.trust
    yield "Env.from_run", partial(kibitz.Env.from_run, "again", match, 2)
    yield "kibitz.rate", partial(kibitz.rate, list(run.export("matches")))


def applies(step: str, case: Case) -> bool:
    if step == "annotate --ask":
        return not case.graded
    return case.graded or not step.endswith("grade")


def cpu_time() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def timed(case: Case, url: str, seed: str) -> tuple[dict[str, float], int]:
    """The CPU seconds of each step, and the run's size in events."""
    seconds = {}
    with TemporaryDirectory() as folder, chdir(folder):
        Path("experiment.toml").write_text(experiment(case, url, seed), encoding="utf-8")
        for steps in (command_steps, python_steps):
            for name, step in steps(case, url):
                if applies(name, case):
                    gc.collect()
                    began = cpu_time()
                    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                        step()
                    seconds[name] = cpu_time() - began
        return seconds, sum(1 for _ in kibitz.open("again").export("events"))


def compared(name: str, url: str) -> Iterator[str]:
    """Prints a table, and yields what misses its target."""
    timed(CASES[name](1), url, "warm-up")
    gc.freeze()  # Or each collection would go through every library that the warm-up loaded.
    (small, few), (large, many) = (timed(CASES[name](n), url, f"size {n}") for n in (1, 10))
    print(f"\n{name}: CPU seconds for {few:,} and {many:,} events, and growth for ten times")
    for step in small:
        # Matches come in whole blocks, and differ in length.
        growth = max(large[step], NOISE) / max(small[step], NOISE) * min(1, 10 * few / many)
        flag = " TOO STEEP" if growth > MOST_GROWTH else ""
        print(f"  {step:20} {small[step]:6.2f} {large[step]:6.2f} {growth:5.1f}{flag}", flush=True)
        if flag:
            yield f"{name}: {step} grows {growth:.0f} times"
    if name == "field" and large["report --json"] > MOST_FOR_A_FIELD:
        yield f"field: report --json takes over {MOST_FOR_A_FIELD} s"


def of_one_size(url: str) -> None:
    print("CPU seconds, starting included, of the commands that read no run")
    check = ("check", "-p", MODELS[0], "--base-url", url)
    with TemporaryDirectory() as folder:
        for words in (("--help",), ("games",), check, ("demo", "--out", "demo")):
            print(f"  {words[0]:20} {commands.kibitz(*words, cwd=folder).cpu:6.2f}", flush=True)


def provide(pipe) -> None:
    """In a process of its own, so that its time is not counted."""
    player = wordy(1000)
    with FakeProvider(keep=False) as fake:
        fake.respond = lambda seen: "Answer: []" if seen.body["model"] == "judge" else player(seen)
        pipe.send(fake.url)
        pipe.recv()


if __name__ == "__main__":
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.get_context("spawn").Process(target=provide, args=[theirs], daemon=True).start()
    url = ours.recv()
    if not sys.argv[1:]:
        of_one_size(url)
    missed = [miss for name in sys.argv[1:] or CASES for miss in compared(name, url)]
    sys.exit("\n".join(["\nMissed:", *missed]) if missed else 0)
