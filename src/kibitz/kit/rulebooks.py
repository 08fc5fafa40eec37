"""Loads a game's rulebook from the file rulebook.md in the game's package.

Placeholders such as `$seats` in the file are replaced by values from the game's options.
"""

from functools import cache
from importlib.resources import files
from string import Template


def rulebook_of(package: str, /, **values: object) -> str:
    return _template(package).substitute(values).strip()


@cache
def _template(package: str) -> Template:
    return Template(files(package).joinpath("rulebook.md").read_text(encoding="utf-8"))
