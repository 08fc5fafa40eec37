"""Runs a command as its users do, beside the tests' fake provider, and measures it."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from support.fake_provider import completion, usual


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    """At the peak."""


def measured(*command: object, cwd: Path | str) -> Cost:
    began, cpu, peak = time.monotonic(), 0.0, 0
    with tempfile.TemporaryFile() as errors:
        words = [str(word) for word in command]
        process = psutil.Popen(words, cwd=cwd, stdout=subprocess.DEVNULL, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                cpu, peak = sum(process.cpu_times()[:4]), max(peak, process.memory_info().rss)
            time.sleep(0.01)
        if process.returncode:
            errors.seek(0)
            raise SystemExit(f"{' '.join(words)} failed:\n{errors.read().decode()}")
    return Cost(time.monotonic() - began, cpu, peak / 1e6)


def kibitz(*arguments: object, cwd: Path | str) -> Cost:
    return measured(sys.executable, "-m", "kibitz", *arguments, cwd=cwd)


def wordy(tokens: int):
    """A reply of so many tokens, mostly reasoning, with the fields that Inspect insists on."""

    def respond(seen) -> dict:
        text = usual(seen)
        body = completion(seen, text, thought=("Hmm " * tokens)[len(text) :])
        body["usage"]["total_tokens"] = sum(body["usage"].values())
        body["choices"][0]["index"] = 0
        return body

    return respond


def verdict(what: str, ratio: float, *, most: float | None = None, least: float = 0) -> bool:
    met = least <= ratio <= (most or ratio)
    target = f"at most {most:g}" if most else f"at least {least:g}"
    print(f"{what}: {ratio:.2f} times ({target}: {'met' if met else 'MISSED'})", flush=True)
    return met
