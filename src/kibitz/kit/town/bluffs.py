"""Speeches in which a player plainly claims a role that it was not dealt."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from kibitz.core import Event
from kibitz.kit.talk import Said
from kibitz.kit.town.events import Dealt
from kibitz.kit.town.hearsay import own_sentences

_SUPPOSED = re.compile(
    r"\b(?:if|unless|whether|suppose|maybe|thinks?|believes?|says?|said|claim\w*|not|pretend)\b"
)
_CLAIM = re.compile(
    r"\bi(?: am|'m)(?: (?:just|only|really|actually|an?|the|your|real|true|simple|plain|regular"
    r"|ordinary|innocent|honest|loyal|second|other))* (\w+)\b(?!['-])"
)


def false_claims(events: Sequence[Event], true_of: Mapping[str, Collection[str]]) -> Iterator[int]:
    """`true_of` gives, for each word that names a role, the roles that may truly use it."""
    roles: dict[int, str] = {}
    for at, event in enumerate(events):
        match event:
            case Dealt(seat, role):
                roles[seat] = role
            case Said(seat, words, private=False):
                claimed = (true_of[word] for word in _said_of_self(words) if word in true_of)
                if any(roles[seat] not in truthful for truthful in claimed):
                    yield at


def _said_of_self(words: str) -> Iterator[str]:
    for sentence in own_sentences(words):
        for claim in _CLAIM.finditer(sentence):
            if not sentence.endswith("?") and not _SUPPOSED.search(sentence, 0, claim.start()):
                yield claim[1]
