"""Rows as CSV that a spreadsheet opens without running anything in it."""

import csv
import json
import re
from collections.abc import Iterable
from typing import Any, TextIO

_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def write_csv(rows: Iterable[dict[str, Any]], file: TextIO) -> None:
    """A match becomes one line for each seat."""
    # Everything is quoted, since some locales' spreadsheets also split a line at semicolons.
    writer, headed = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC), False
    for row in rows:
        seats = row.get("seats")
        rest = {key: value for key, value in row.items() if key != "seats"}
        for line in (
            [rest | {"seat": at} | seat for at, seat in enumerate(seats)] if seats else [row]
        ):
            if not headed:
                writer.writerow(line)
                headed = True
            writer.writerow(map(_cell, line.values()))


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    text = _CONTROLS.sub("\ufffd", value)
    return f"'{text}" if _FORMULA.match(text) else text
