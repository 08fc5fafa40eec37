"""The programs that benchmarks compare against, in a virtual environment of their own."""

import json
import subprocess
import venv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

REQUIREMENTS = (
    "bitbully==0.0.79",
    "boardgamebench==0.1.2",
    "inspect-ai==0.3.299",
    "open-spiel==2.0.2",
    "openai[aiohttp]==3.77.0",
    "textarena==0.7.4",
)
SCRIPTS = Path(__file__).parent
HOME = SCRIPTS / ".venv"


def python() -> Path:
    """The environment's interpreter. The first call installs the peers from PyPI."""
    builder, stamp = venv.EnvBuilder(with_pip=True), HOME / "installed.txt"
    interpreter = Path(builder.ensure_directories(HOME).env_exe)
    if not stamp.exists() or stamp.read_text("utf-8").split() != list(REQUIREMENTS):
        builder.create(HOME)
        subprocess.run([interpreter, "-I", "-m", "pip", "install", "-q", *REQUIREMENTS], check=True)
        stamp.write_text("\n".join(REQUIREMENTS), "utf-8")
    return interpreter


@contextmanager
def engines() -> Iterator[Callable[..., dict[str, Any]]]:
    """A function that sends a request to peer_engines.py, and returns its answer."""
    command = [python(), "-I", SCRIPTS / "peer_engines.py"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:

        def ask(**request: Any) -> dict[str, Any]:
            print(json.dumps(request), file=run.stdin, flush=True)
            if not (answer := run.stdout.readline()):
                raise SystemExit(f"The peer stopped at {request}.")
            return json.loads(answer)

        yield ask
