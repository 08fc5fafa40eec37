"""Reads an experiment file, and points to the line of a mistake in it."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from kibitz.core import BadInput
from kibitz.core.errors import about
from kibitz.core.files import read_text
from kibitz.core.settings import plain, proper
from kibitz.runner.experiment import Experiment

_MOST_LINES = 1_000
"""Finding a line takes many parses, so a longer file's mistakes are named by key alone."""
_SLIPS = {
    r"^\s*```": "Remove the code fence.",
    "[\u2018\u2019\u201c\u201d]": "Use straight quotes.",
    r"[^\S \t]|[\u200b\ufeff]": "The line has a no-break or invisible space. Type it again.",
    r'"[^"]*\\': "Put a path with backslashes in single quotes.",
    r"^\s*\[": 'Quote a name that is more than A-Z, digits, - and _, as in [players."a/b"].',
    r"=\s*(True|TRUE|False|FALSE)\b": "Write true and false in lower case.",
    r"=\s*(\$|\d+,)\d": "Write a number with no comma or currency sign, as in 1000.5.",
    r"=\s*[A-Za-z]": "Put text in quotes.",
}


def read_file(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        written = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}.{_hint(text, str(error))}") from None
    preset = {"preset": written.pop(key) for key in list(written) if plain(key) == "preset"}  # noqa: B035
    with pointing_into(path):
        known = Experiment.known(written, "the experiment")
        if isinstance(known.get("players"), dict):
            _check_tables(known["players"])
    if isinstance(known.get("plugins"), list):  # They lie beside the file, wherever it is run from.
        known["plugins"] = [str(path.parent / str(plugin)) for plugin in known["plugins"]]
    return known | preset


def _hint(text: str, problem: str) -> str:
    """The line itself is not shown, as it may hold a key."""
    number = re.search(r"at line (\d+)", problem)
    line = text.split("\n")[int(number[1]) - 1] if number else ""
    return next((f" {hint}" for slip, hint in _SLIPS.items() if re.search(slip, line)), "")


def _check_tables(players: Mapping[str, Any]) -> None:
    """Two slips that are valid TOML, and would only be reported as unknown settings."""
    for name, table in players.items():
        for key, value in table.items() if isinstance(table, dict) else ():
            with about("players", name, key):
                if isinstance(value, dict) and "model" in value and proper(key) != "extra_body":
                    raise BadInput(f'Quote a name with a dot: [players."{name}.{key}"].')
                if plain(key) in Experiment.model_fields:
                    raise BadInput(
                        f"{key} is under [players.{name}]. Move it above the first table."
                    )


@contextmanager
def pointing_into(path: Path | None, overridden: Container[str] = ()) -> Iterator[None]:
    """Put the file and line before a bad setting's message, unless a flag gave that setting."""
    try:
        yield
    except BadInput as error:
        flagged = any(key in overridden for key in error.keys)
        if path and path.is_file() and not flagged:  # A pipe cannot be read twice.
            lines = read_text(path).split("\n")
            if len(lines) <= _MOST_LINES and (number := _line_of(lines, error.keys)):
                raise BadInput(f"{path}, line {number}: {error}") from None
        raise


def _line_of(lines: Sequence[str], keys: Sequence[str]) -> int:
    """The first line by which the file has set all that it ever does of `keys`, or else 0."""
    closers = [at for at, line in enumerate(lines, 1) if re.search("]|'''|\"\"\"", line)]

    def found_by(count: int) -> list[str]:
        # A list or a long string may go on for several lines.
        for end in [count, *(at for at in closers if at > count)]:
            with suppress(tomllib.TOMLDecodeError):
                return _as_typed(tomllib.loads("\n".join(lines[:end])), keys)
        return []

    typed = found_by(len(lines))
    if len(keys) > 1 and keys[0] == "players" and keys[1] not in map(str.strip, typed[1:2]):
        return 0  # The player came from a flag.
    return bisect_left(range(len(lines) + 1), True, key=lambda count: found_by(count) == typed)


def _as_typed(table: Any, keys: Sequence[str]) -> list[str]:
    if keys and isinstance(table, dict):
        for key in sorted(table, key=lambda key: key != keys[0]):
            if proper(key) == proper(keys[0]):
                return [key, *_as_typed(table[key], keys[1:])]
    return []
