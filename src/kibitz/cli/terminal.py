"""Writes to the terminal, escaping any control characters in what a user or a model wrote."""

import codecs
import io
import os
import re
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text
from typer.core import TyperCommand, TyperOption

from kibitz.cli.signals import hangup_as_termination
from kibitz.core.errors import BadInput, Paused

if TYPE_CHECKING:
    from kibitz.layout.sections import Section

FAILED, BAD_INPUT, PAUSED, INTERRUPTED = 1, 2, 3, 130
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def safe(text: str) -> str:
    """Escapes the characters that could control the terminal or reorder its text."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(text: str = "") -> None:
    """Prints a result, on standard output."""
    print(safe(text))


def tell(text: str) -> None:
    """Prints progress or a problem, on standard error."""
    print(safe(text), file=sys.stderr, flush=True)


def typed(path: Path) -> str:
    """Quotes a path for the user's shell. Windows's cmd does not understand single quotes."""
    windows = sys.platform == "win32"
    return subprocess.list2cmdline([path]) if windows else shlex.quote(str(path))


def writing_a_file(newline: str | None = None) -> None:
    """Switches standard output to UTF-8, for output that the user will save as a file."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors, newline=newline)


def console(*, stderr: bool = False) -> Console:
    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, width=200 if piped else None, highlight=False, markup=False)


def show_sections(sections: Iterable["Section"], *, stderr: bool = False) -> None:
    out = console(stderr=stderr)
    for section in sections:
        out.print(Text(safe(section.title), "bold"))
        if section.columns:
            table = Table(
                box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True, header_style="dim"
            )
            for column in section.columns:
                words = column in section.words
                table.add_column(
                    Text(safe(column)), justify="left" if words else "right", overflow="fold"
                )
            for row in section.rows:
                table.add_row(*(Text(safe(cell)) for cell in row))
            out.print(table)
        for note in section.notes:
            out.print(Text(safe(note)), soft_wrap=True)
        out.print()


class Command(TyperCommand):
    """Refuses a flag that is given twice, where the usual parser would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for flag, times in Counter(given).items():
            takes_one_value = isinstance(flag, TyperOption) and not (flag.multiple or flag.is_flag)
            if times > 1 and takes_one_value:
                raise BadInput(
                    f"{flag.opts[0]} is given {times} times, and takes one value. Give it once. "
                    "Settings that differ between players go in an experiment file."
                )
        return super().parse_args(ctx, args)


def new_app(purpose: str) -> typer.Typer:
    return typer.Typer(
        help=purpose,
        add_completion=False,
        # Typer's tracebacks print local variables, which may hold an API key.
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def _escape(error: UnicodeError) -> tuple[str | bytes, int]:
    """Handles a character that the locale cannot encode, by printing a backslash escape.

    Undecodable bytes from the command line are instead written back as they came, so that a printed
    path still works.
    """
    assert isinstance(error, UnicodeEncodeError)
    if any(error.object[error.start : error.end] in argument for argument in sys.argv):
        with suppress(UnicodeError):
            return codecs.lookup_error("surrogateescape")(error)
    return codecs.backslashreplace_errors(error)


def run_app(app: typer.Typer, name: str) -> None:
    """Runs a command, and turns each expected error into one message and an exit status."""
    codecs.register_error("kibitz", _escape)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="kibitz")
    try:
        try:
            with hangup_as_termination():
                app(prog_name=name)
        finally:
            sys.stdout.flush()
    except BadInput as error:
        tell(f"Error: {error}")
        sys.exit(BAD_INPUT)
    except Paused as pause:
        tell(f"Paused: {pause}")
        sys.exit(PAUSED)
    # This happens when a path from an experiment file is passed to the operating system.
    except UnicodeEncodeError as error:
        tell(f"Error: this locale cannot express {error.object[:200]!r}. Set PYTHONUTF8=1.")
        sys.exit(BAD_INPUT)
    except BrokenPipeError:  # The reader, such as `head`, has closed the pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        tell(f"Error: cannot use {error.filename or 'the output'}: {error.strerror}.")
        sys.exit(BAD_INPUT)
