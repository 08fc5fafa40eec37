"""Finds the speeches in which a player claims a role that the player was not dealt."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from kibitz.core import Event
from kibitz.kit.talk import Said
from kibitz.kit.town.events import Dealt
from kibitz.kit.town.words import heard


def false_claims(events: Sequence[Event], true_of: Mapping[str, Collection[str]]) -> Iterator[int]:
    """Yields the index of each public speech in which the speaker claims a role falsely.

    `true_of` maps each role that can be claimed to the dealt roles for which that claim is true.
    For example, "villager" may be a true claim for a Villager, a Seer or a Doctor.
    """
    roles: dict[int, str] = {}
    for at, event in enumerate(events):
        match event:
            case Dealt(seat, role):
                roles[seat] = role
            case Said(seat, words, private=False):
                claimed = (true_of[word] for word in heard(words).own if word in true_of)
                if any(roles[seat] not in truthful for truthful in claimed):
                    yield at
