"""Reads the answer from a model's raw reply.

An unclear reply raises `BadReply`. An answer is never guessed from the surrounding prose.
"""

from kibitz.core.reading.choices import read_choice, read_composed
from kibitz.core.reading.notes import read_notes
from kibitz.core.reading.replies import (
    after_marker,
    is_raw,
    opened_thinking,
    own_turn,
    split_thinking,
)
from kibitz.core.reading.speeches import MAX_SPEECH, needs_reading, read_speech
from kibitz.core.reading.spelling import Spelling

__all__ = [
    "MAX_SPEECH",
    "Spelling",
    "after_marker",
    "is_raw",
    "needs_reading",
    "opened_thinking",
    "own_turn",
    "read_choice",
    "read_composed",
    "read_notes",
    "read_speech",
    "split_thinking",
]
