"""Finds the Avalon speeches that lie about the speaker's role or side, or about a side it knows."""

from collections.abc import Iterator, Sequence

from kibitz.core import Event
from kibitz.games.avalon.claims import heard, verdicts
from kibitz.games.avalon.roles import (
    EVIL,
    EVIL_ROLES,
    GOOD,
    GOOD_ROLES,
    MINION,
    SERVANT,
    AvalonOptions,
)
from kibitz.games.avalon.state import AvalonState
from kibitz.kit.talk import Said

_TRUE_OF: dict[str, tuple[str, ...]] = {
    **{role: (role,) for role in (*GOOD_ROLES, *EVIL_ROLES)},
    # A player who says "Servant" or "Minion" may mean only good or evil, so each word is a true
    # claim for any role on that side.
    **dict.fromkeys((GOOD, SERVANT), GOOD_ROLES),
    **dict.fromkeys((EVIL, MINION), EVIL_ROLES),
}


def bluffs(options: AvalonOptions, events: Sequence[Event]) -> Iterator[int]:
    state = AvalonState(options)
    for at, event in enumerate(events):
        state.apply(event)
        if isinstance(event, Said):
            role, known = state.roles[event.seat], state.sides_known(event.seat)
            claimed = heard(event.words).own
            if any(role not in _TRUE_OF[word] for word in claimed) or any(
                known.get(seat, side) != side for seat, side in verdicts(event.words).items()
            ):
                yield at
