"""Finds speeches that claim a card which the speaker was not dealt and never saw itself hold."""

from collections.abc import Iterator, Sequence

from kibitz.core import Event
from kibitz.games.onuw.cards import VILLAGE, OnuwOptions, team_of
from kibitz.games.onuw.claims import claims_in
from kibitz.games.onuw.state import OnuwState
from kibitz.kit.talk import Said


def bluffs(options: OnuwOptions, events: Sequence[Event]) -> Iterator[int]:
    state = OnuwState(options)
    for at, event in enumerate(events):
        state.apply(event)
        if isinstance(event, Said) and (claim := claims_in([event], state.seats).get(event.seat)):
            seat = event.seat
            last_seen = state.seen[seat][seat]
            true = [state.dealt[seat], state.woke_as(seat), last_seen]
            if team_of(state.woke_as(seat)) == team_of(last_seen) == VILLAGE:
                # "I am a villager" may mean only that the speaker is on the village team, so it is
                # true for any role on that team.
                true.append("Villager")
            if claim.card not in true or claim.role not in true:
                yield at
