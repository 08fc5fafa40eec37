"""Reads what a free speech says of people's sides, by a few English patterns.

Bots and replays use it. It never decides a player's move.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from kibitz.core import name, seat_of
from kibitz.games.avalon.roles import EVIL, GOOD
from kibitz.kit.town.hearsay import NAME, own_sentences

_HEDGED = re.compile(
    r"\b(?:if|unless|whether|suppose|maybe|either|or|one of|says?|said|claim\w*|not|doubt)\b|n't\b"
)
_VERDICT = re.compile(
    rf"(?P<who>{NAME}(?:(?:,|,? and) {NAME})*)(?:,? (?:and|who)(?: he| she| they)?)?"
    r" (?:is|are|was|were|as|came up|showed as)(?: \w+ly| both| confirmed)?"
    rf"(?P<negated> not|n't)? (?P<side>{GOOD}|{EVIL})\b(?! (?:to|for|with|at|choices?|picks?)\b)"
)
_GUESS = re.compile(
    rf"(?P<before>{NAME}) (?:is|as|must be|has to be)(?: \w+ly)? merlin\b"
    rf"|\b(?:merlin is(?: \w+ly)?|name|assassinate|kill) (?P<after>{NAME})"
)
_OF_SELF = re.compile(
    r"\bi(?: am|'m)(?: (?:just|only|really|actually|an?|the|your|real|true|simple|plain|loyal))* "
    r"(?P<word>\w+)\b(?!['-]| (?:to|for|with|at|on|either)\b)"
)


def verdict(seat: int, side: str) -> str:
    """In words that `verdicts` reads back."""
    return f"{name(seat)} is {side}"


@lru_cache(maxsize=4096)  # Every bot at the table reads every speech at every decision.
def verdicts(words: str) -> tuple[tuple[int, str], ...]:
    """Each seat that the speech flatly calls good or evil, with the last side that it gives."""
    sides = {
        seat_of(who.capitalize()): EVIL
        if (found["side"] == EVIL) != bool(found["negated"])
        else GOOD
        for found in _asserted(_VERDICT, words)
        for who in re.findall(NAME, found["who"])
    }
    return tuple(sides.items())


@lru_cache(maxsize=4096)
def said_of_self(words: str) -> frozenset[str]:
    """The words that follow "I am", such as "merlin" or "good"."""
    return frozenset(found["word"] for found in _asserted(_OF_SELF, words))


def merlin_guess(words: str) -> int | None:
    """The last seat that the speech takes for Merlin."""
    guesses = [found["before"] or found["after"] for found in _asserted(_GUESS, words)]
    return seat_of(guesses[-1].capitalize()) if guesses else None


def _asserted(pattern: re.Pattern[str], words: str) -> Iterator[re.Match[str]]:
    for sentence in own_sentences(words):
        for found in pattern.finditer(sentence):
            if not sentence.endswith("?") and not _HEDGED.search(sentence, 0, found.start()):
                yield found
