"""Finds the role that each seat was dealt, and the role that it held when the match ended."""

from collections.abc import Iterable
from typing import NamedTuple

from kibitz.core import Told
from kibitz.journal.records import StoredEvent


class Roles(NamedTuple):
    dealt: dict[int, str]
    final: dict[int, str]


def roles_in(events: Iterable[Told | StoredEvent]) -> Roles:
    """Reads roles from `Dealt(seat, role)` events, and from `Revealed(cards)` if cards move."""
    dealt: dict[int, str] = {}
    moved: dict[int, str] = {}
    for each in events:
        kind = type(each.event).__name__ if isinstance(each, Told) else each.kind
        if kind in ("Dealt", "Revealed"):
            fields = each.event.data() if isinstance(each, Told) else each.data
            if kind == "Dealt" and "role" in fields and "seat" in fields:
                dealt[fields["seat"]] = fields["role"]
            elif kind == "Revealed" and dealt:
                moved = dict(enumerate(fields.get("cards", ())))
    return Roles(dealt, dealt | moved)
