"""Finds words in the speeches and reasoning of finished matches."""

import re
from collections.abc import Iterator, Sequence
from typing import TypedDict

from kibitz.core import BadInput
from kibitz.journal.records import Played
from kibitz.reports.passages import REASONING, SPEECHES, passages, remarked
from kibitz.reports.sources import Source
from kibitz.reports.spoilers import is_whisper, whisperers

KINDS = (SPEECHES, REASONING)
_CONTEXT = 90


class Written(TypedDict):
    match: str
    game: str
    step: int
    seat: int
    player: str
    side: str
    kind: str
    text: str


def written(
    source: Source, played: Played, kinds: Sequence[str] = KINDS, *, whispers: bool = True
) -> Iterator[Written]:
    """Yields a match's speeches and reasoning in the order of play.

    An unfinished match yields nothing, because its secrets must still be kept.
    """
    fixture, outcome = played.fixture, played.outcome
    if outcome is None:
        return
    # A fork is a match played again from some step. Whatever was written before that step belongs
    # to the original match, and is not yielded for the fork.
    began = fixture.tags.fork.step if fixture.tags.fork else 0
    found = [(each, kind) for kind in kinds for each in passages(source.journal, fixture.id, kind)]
    events = source.journal.events(fixture.id)
    if not whispers:
        private = whisperers(events)
        found = [
            (each, kind) for each, kind in found if kind == SPEECHES or each.seat not in private
        ]
        events = [event for event in events if not is_whisper(event)]
    if SPEECHES in kinds:
        found += [(each, SPEECHES) for each in remarked(events)]
    for passage, kind in sorted(found, key=lambda pair: (*pair[0][:2], pair[1])):
        if passage.step >= began:
            yield {
                "match": source.prefix + fixture.id,
                "game": source.game_of(fixture),
                "step": passage.step,
                "seat": passage.seat,
                "player": source.seated(fixture)[passage.seat],
                "side": outcome.sides[passage.seat],
                "kind": kind,
                "text": passage.text,
            }


def pattern_for(words: str, *, regex: bool = False) -> re.Pattern[str]:
    """Compiles a search pattern that ignores case.

    Unless `regex` is set, a space in `words` matches any run of whitespace, and straight and curly
    apostrophes match each other.
    """
    if not regex:
        words = r"\s+".join(map(re.escape, words.split()))
        words = re.sub("['\u2019]", "['\u2019]", words)
    try:
        return re.compile(words, re.IGNORECASE)
    except re.error as error:
        raise BadInput(f"That is not a regular expression: {error}. Leave out --regex.") from None


def excerpt(text: str, found: re.Match[str]) -> str:
    start, end = max(0, found.start() - _CONTEXT), found.end() + _CONTEXT
    before, after = "..." if start else "", "..." if end < len(text) else ""
    return before + " ".join(text[start:end].split()) + after
