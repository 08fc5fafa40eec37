"""Writes sections as Markdown. Names are escaped, so that they cannot become markup or links."""

import re
from collections.abc import Iterable

from kibitz.layout.sections import Section

_SPECIAL = re.compile(
    r"[\\`*\[\]|~$!]|(?<![^\W_])_|_(?![^\W_])|^[#+-](?=.)|(?<=\w):(?=//)|(?<=www)\."
)


def markdown(sections: Iterable[Section]) -> str:
    parts = []
    for section in sections:
        parts.append(f"## {_text(section.title)}")
        if section.columns:
            rule = [":--" if column in section.words else "--:" for column in section.columns]
            rows = [map(_text, section.columns), rule, *(map(_text, row) for row in section.rows)]
            parts.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
        parts += map(_text, section.notes)
    return "\n\n".join(parts)


def _text(text: str) -> str:
    escaped = _SPECIAL.sub(lambda found: "\\" + found[0], " ".join(text.split()))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
