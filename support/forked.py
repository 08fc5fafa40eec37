"""Starts the kibitz command in a real process whose libraries are already imported.

The SDKs take longer to import than most tests take to run, and a test that kills a run starts it
many times. Kibitz itself is imported afresh in each process.
"""

import multiprocessing
import os
import sys
from concurrent.futures import ThreadPoolExecutor

CAN_FORK = sys.platform == "linux"
_LIBRARIES = ["aiohttp", "anthropic", "jinja2", "numpy", "openai", "scipy.special", "typer"]


def _run(arguments, variables, pipes):
    for number, pipe in enumerate(pipes, 1):
        os.dup2(pipe.fileno(), number)
        pipe.close()
    # The inherited streams were opened on pytest's capture files, and would try to seek.
    sys.stdout, sys.stderr = (os.fdopen(n, "w", buffering=1, encoding="utf-8") for n in (1, 2))
    os.environ.clear()
    os.environ.update(variables)
    sys.argv = ["kibitz", *arguments]
    from support import seeded

    seeded.run()


class Forked:
    """Offers the part of `subprocess.Popen` that the tests use."""

    def __init__(self, arguments):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_LIBRARIES)
        readers, writers = zip(*(context.Pipe(duplex=False) for _ in range(2)), strict=True)
        words = [str(argument) for argument in arguments]
        self._process = context.Process(target=_run, args=(words, dict(os.environ), writers))
        self._process.start()
        self.pid = self._process.pid
        self.stdout, self.stderr = (
            os.fdopen(os.dup(reader.fileno()), encoding="utf-8") for reader in readers
        )
        for pipe in (*readers, *writers):
            pipe.close()

    @property
    def returncode(self):
        return self._process.exitcode

    def wait(self):
        self._process.join()

    def kill(self):
        self._process.kill()

    def communicate(self):
        with ThreadPoolExecutor(1) as thread:
            errors = thread.submit(self.stderr.read)
            said = self.stdout.read(), errors.result()
        self.wait()
        return said

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stdout.close()
        self.stderr.close()
        self.wait()
