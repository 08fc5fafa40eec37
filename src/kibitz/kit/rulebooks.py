"""A rulebook is a Markdown file beside the rules, with `$name` where options go."""

from functools import cache
from importlib.resources import files
from string import Template


def rulebook_of(package: str, /, **values: object) -> str:
    return _template(package).substitute(values).strip()


@cache
def _template(package: str) -> Template:
    return Template(files(package).joinpath("rulebook.md").read_text(encoding="utf-8"))
