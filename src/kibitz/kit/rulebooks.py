"""A rulebook is a Markdown file beside the rules, with `$name` where options go."""

from importlib.resources import files
from string import Template


def rulebook_of(package: str, /, **values: object) -> str:
    text = files(package).joinpath("rulebook.md").read_text(encoding="utf-8")
    return Template(text).substitute(values).strip()
