"""Speeches in which a player plainly claims a role that it was not dealt."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from kibitz.core import Event
from kibitz.kit.talk import Said
from kibitz.kit.town.events import Dealt
from kibitz.kit.town.words import heard


def false_claims(events: Sequence[Event], true_of: Mapping[str, Collection[str]]) -> Iterator[int]:
    """`true_of` gives, for a role as `town.words` names it, the roles that may truly use it."""
    roles: dict[int, str] = {}
    for at, event in enumerate(events):
        match event:
            case Dealt(seat, role):
                roles[seat] = role
            case Said(seat, words, private=False):
                claimed = (true_of[word] for word in heard(words).own if word in true_of)
                if any(roles[seat] not in truthful for truthful in claimed):
                    yield at
