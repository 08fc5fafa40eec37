"""Defines the `kibitz` command line.

Each command imports its heavy modules only when it runs, so that --help is instant.
"""

import atexit
import gc
from typing import Annotated

from typer import Exit, Option

from kibitz.cli import (
    annotate,
    check,
    export,
    fork,
    games,
    grade,
    openenv,
    play,
    report,
    run,
    search,
    settle,
    show,
)
from kibitz.cli.terminal import Command, new_app, run_app, say

app = new_app("Language models play tabletop games, and get ratings with error bars.")
app.info.no_args_is_help = True
for command in (
    *(run.demo, games.games, check.check, run.run, run.resume, run.trust, settle.settle),
    *(report.report, show.show, search.search, show.verify, export.export),
    *(annotate.annotate, grade.grade, fork.fork, play.play, play.serve, openenv.openenv),
):
    app.command(cls=Command)(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"kibitz {version('kibitz')}")
        raise Exit


@app.callback()
def _options(
    _: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Skip Python's garbage collection at exit, which is slow over our caches and frees nothing.
    atexit.register(gc.freeze)
    run_app(app, "kibitz")
