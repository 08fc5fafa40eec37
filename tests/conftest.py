import gc
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from support import seeded
from support.fake_provider import FakeProvider
from support.forked import CAN_FORK, Forked

from kibitz.cli import main
from kibitz.core import chance
from kibitz.providers import retries
from kibitz.providers.table import PROVIDERS

PROVIDER_VARIABLES = (
    *(name.upper() for name in PROVIDERS),
    *("GEMINI", "AWS", "CLOUD_ML"),
)
SOURCE = Path(__file__).parents[1] / "src"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    # Many containers forbid writing bytecode. Each process that a test starts would then compile
    # the package and its libraries again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    # At Python's default thresholds, a sixth of the tests' time goes on looking for cycles.
    gc.set_threshold(50_000, 20, 20)


def pytest_collection_finish():
    """The modules and the tests live until the end, so the collector need not look at them."""
    gc.freeze()


def pytest_collection_modifyitems(items):
    """The longest go first, or one process would still be on them when the others had finished."""
    longest = ("test_real_model.py", "test_soaks.py", "test_packaging.py")
    items.sort(key=lambda item: item.path.name not in longest)


@pytest.fixture(scope="session")
def reference():
    """The folder of outside answers, which is not part of the project."""
    if not os.environ.get("KIBITZ_REFERENCE"):
        pytest.skip("KIBITZ_REFERENCE is not set")
    return Path(os.environ["KIBITZ_REFERENCE"])


@pytest.fixture
def fake():
    with FakeProvider() as server:
        yield server


@dataclass
class Done:
    code: int
    out: str
    err: str


class Cli:
    """Runs commands in an empty folder, where no key or provider's address is set."""

    def __init__(self, capsys, monkeypatch):
        self._capsys, self._monkeypatch = capsys, monkeypatch

    def __call__(self, *args, code=0, main=main):
        self._monkeypatch.setattr(sys, "argv", ["kibitz", *map(str, args)])
        # In a thread, because Playwright keeps an event loop running in this one.
        with pytest.raises(SystemExit) as ended, ThreadPoolExecutor(1) as thread:
            thread.submit(main).result()
        done = Done(ended.value.code or 0, *self._capsys.readouterr())
        assert done.code == code, done.err
        return done

    def report(self, *runs):
        return json.loads(self("report", *(runs or ["run"]), "--json").out)

    def export(self, what, *flags, run="run"):
        return [json.loads(line) for line in self("export", run, what, *flags).out.splitlines()]

    def start(self, *args, command=None, **how):
        """As a process of its own."""
        command = command or [sys.executable, "-P", seeded.__file__, *map(str, args)]
        env = os.environ | {"PYTHONPATH": str(SOURCE), "PYTHONIOENCODING": "utf-8"}
        env |= how.pop("env", {})
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen(command, env=env, **pipes | how)

    def start_quickly(self, *args):
        """As `start`, for a test that needs no say in how the process starts."""
        return Forked(args) if CAN_FORK else self.start(*args)

    def experiment(self, players, path="experiment.toml", **settings):
        def toml(value):
            if isinstance(value, dict):
                return "{" + ", ".join(f'"{k}" = {toml(v)}' for k, v in value.items()) + "}"
            return json.dumps(value)

        values = {"games": ["coup"], "seed": "test", "matches": 1} | settings | {"players": players}
        lines = (f"{key} = {toml(value)}\n" for key, value in values.items() if value is not None)
        Path(path).write_text("".join(lines), encoding="utf-8")
        return path

    def play(self, players, *flags, code=0, out="run", **settings):
        return self("run", self.experiment(players, **settings), "--out", out, *flags, code=code)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    # A patient player backs off no longer than one of `model`'s, which waits a tenth of a second.
    monkeypatch.setattr(retries, "BACKOFF", lambda _: 0.1)
    monkeypatch.setattr(chance, "token_hex", seeded.repeatable())
    for name in ("XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path.with_name(f"{tmp_path.name}-state")))
    for name in list(os.environ):
        if name.startswith(PROVIDER_VARIABLES) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    return Cli(capsys, monkeypatch)


@pytest.fixture
def model(fake):
    """Settings for a player on the fake provider."""

    def settings(name="openai-compatible/fake", **more):
        return {"model": name, "base_url": fake.url, "patience": 0.4} | more

    return settings
