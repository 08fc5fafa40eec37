"""Writes rows as CSV, escaping any text that a spreadsheet would run as a formula."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any, TextIO

_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_SEAT = dict.fromkeys(("player", "side", "team", "score", "role", "final_role"))
"""The columns of a seat. In a game without roles, the last two stay empty."""


def write_csv(rows: Iterable[dict[str, Any]], file: TextIO) -> None:
    """Writes rows as CSV. A row that is a match becomes one line for each seat."""
    # Everything is quoted, since some locales' spreadsheets also split a line at semicolons.
    writer, headed = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC), False
    for line in (line for row in rows for line in _lines(row)):
        if not headed:
            writer.writerow(line)
            headed = True
        writer.writerow(map(_cell, line.values()))


def _lines(row: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if not row.get("seats"):
        yield row
        return
    rest = {key: value for key, value in row.items() if key not in ("seats", "luck", "distrust")}
    for at, (seat, luck) in enumerate(zip_longest(row["seats"], row.get("luck", ()))):
        yield rest | {"seat": at} | _SEAT | seat | {"luck": luck}


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    text = _CONTROLS.sub("\ufffd", value)
    return f"'{text}" if _FORMULA.match(text) else text
