"""Reads users' text files and file names, with clear errors for bad encodings."""

from pathlib import Path

from kibitz.core.errors import BadInput

MAX_FILE = 1_000_000


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_FILE + 1)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path}, line {line}, is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    if len(text) > MAX_FILE:
        raise BadInput(f"{path} is longer than the limit of {MAX_FILE:,} characters.")
    return text


def legible(name: str) -> str:
    """Makes a path or a command-line argument safe to print and store.

    Bytes that are not valid UTF-8 become the replacement character.
    """
    return name.encode(errors="surrogateescape").decode(errors="replace")
