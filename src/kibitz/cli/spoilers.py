"""`--secrets`: what commands hold back of a table at which a person is still playing."""

from pathlib import Path
from typing import Annotated

from typer import Option

from kibitz.core import BadInput

Secrets = Annotated[
    bool, Option("--secrets", help="Even of a table where a person's game is not over.")
]


def in_play(folder: Path) -> str:
    return f"A person's game in {folder} is not over. To see its secrets anyway, add --secrets."


def withheld(folder: Path, secrets: bool) -> bool:
    from kibitz.reports.spoilers import is_in_play

    return not secrets and is_in_play(folder)


def refuse_if_in_play(folder: Path, secrets: bool) -> None:
    if withheld(folder, secrets):
        raise BadInput(in_play(folder))
