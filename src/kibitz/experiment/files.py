"""Reads an experiment file, and points to the line of a mistake in it."""

import re
import tomllib
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from kibitz.core import BadInput
from kibitz.core.errors import about
from kibitz.core.files import read_text
from kibitz.core.settings import plain, proper
from kibitz.experiment.settings import Experiment

_KEYS = re.compile(r"""\s*(\[?)((?:[^=\]"'#]|"[^"]*"|'[^']*')+)[=\]]""")
"""Matches the keys of a TOML line: a table's heading, or what comes before an equals sign."""
_COMMON_MISTAKES = {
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
    if isinstance(known.get("plugins"), list):  # Plugin paths are relative to the file.
        known["plugins"] = [str(path.parent / str(plugin)) for plugin in known["plugins"]]
    return known | preset


def _hint(text: str, problem: str) -> str:
    """Returns advice on fixing the TOML line that failed to parse, or "" if there is none.

    The advice never quotes the line, which may hold an API key.
    """
    number = re.search(r"at line (\d+)", problem)
    line = text.split("\n")[int(number[1]) - 1] if number else ""
    hints = _COMMON_MISTAKES.items()
    return next((f" {hint}" for pattern, hint in hints if re.search(pattern, line)), "")


def _check_tables(players: Mapping[str, Any]) -> None:
    """Raises a helpful error for two mistakes that would otherwise look like unknown settings.

    One is a player's name with a dot but no quotes. The other is a setting of the whole experiment
    that was written under a player's heading.
    """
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
    """Adds the file's name and line number to any error about a setting in the `with` block.

    The error is left alone if the setting is in `overridden`, since its value came from a flag.
    """
    try:
        yield
    except BadInput as error:
        flagged = any(key in overridden for key in error.keys)
        # Only a regular file is read again, because a pipe can be read just once.
        if (
            path
            and path.is_file()
            and not flagged
            and (number := _line_of(read_text(path), error.keys))
        ):
            raise BadInput(f"{path}, line {number}: {error}") from None
        raise


def _line_of(text: str, keys: Sequence[str]) -> int:
    """Returns the number of the TOML line that best matches `keys`, or 0 if no line matches.

    `keys` is the path to a setting, such as ("players", "mine", "model"). The best line is the
    first that matches the longest start of that path.
    """
    table, places = list[str](), {}
    for number, line in enumerate(text.split("\n"), 1):
        if found := _KEYS.match(line):
            with suppress(tomllib.TOMLDecodeError):
                own = list(_path(tomllib.loads(f"{found[2]} = 0")))
                table = own if found[1] else table
                pairs = zip(own if found[1] else table + own, keys, strict=False)
                same = list(takewhile(lambda pair: proper(pair[0]) == proper(pair[1]), pairs))
                # Two players' names may differ only in case, so an exact spelling wins.
                places[number] = (len(same), sum(typed == key for typed, key in same))
    best = max(places, key=places.__getitem__, default=0)
    # An error about a player must point to a line with that player's name. If the file has no such
    # line, the player came from a `-p` flag.
    least = 2 if keys[1:] and keys[0] == "players" and "players = {" not in text else 1
    return best if best and places[best][0] >= least else 0


def _path(table: Any) -> Iterator[str]:
    while isinstance(table, dict):
        ((key, table),) = table.items()
        yield key
