"""Reads the notes that a seat leaves for itself in a reply."""

import re
from functools import lru_cache

from kibitz.core.reading.replies import LIST_ITEM, markers

_LABEL = re.compile(
    r"^[ *_#-]{0,20}notes[*_]{0,3}(?::[*_ ]*|[ \r]*$)", re.IGNORECASE | re.MULTILINE
)


# If a seat leaves no notes, all its replies are searched again at every turn, so results are kept.
@lru_cache(maxsize=2048)
def read_notes(reply: str) -> str:
    """Returns the notes under the reply's last "Notes:" label, or "" if there are none.

    A label with nothing after it is skipped.
    """
    parts = _LABEL.split(reply)[1:] if "notes" in reply.lower() else []
    return next(filter(None, map(_notes_at_start, reversed(parts))), "")


def _notes_at_start(text: str) -> str:
    """Returns the notes at the start of `text`, which is everything after a "Notes:" label.

    The notes are the rest of the label's line or, if that is empty, the paragraph below. A list
    that follows is included too.
    """
    first, *lines = text.split("\n")
    kept = [first] if first.strip() else []
    in_paragraph = not kept
    for line in lines:
        if not line.strip():
            in_paragraph = not kept
            continue
        is_listed = LIST_ITEM.match(line) or line[0] in " \t"
        if any(marker.opens_line for marker in markers(line)) or not (in_paragraph or is_listed):
            break
        kept.append(line)
    return "\n".join(map(str.rstrip, kept)).strip()
