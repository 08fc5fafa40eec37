"""The measures of players' behaviour that reports show for Werewolf."""

from collections.abc import Iterator, Sequence

from kibitz.core import Event, Occasion
from kibitz.games.werewolf import events as ev
from kibitz.games.werewolf.roles import ROLES, WOLF, WerewolfOptions
from kibitz.games.werewolf.state import WerewolfState
from kibitz.kit.town import metrics as town

METRICS = {
    **town.definitions(ROLES, WOLF),
    **{
        f"won_as_{role.lower()}": f"Matches that the seat's side won, of those it played as {role}."
        for role in ROLES
    },
    "seer_finds": "Checks that found a new Wolf, of those made while one was left to find.",
    "doctor_saves": "Nights on which the Doctor protected the victim, of those on which it acted.",
}


def occasions(options: WerewolfOptions, events: Sequence[Event]) -> Iterator[Occasion]:
    state, attacked = WerewolfState(options), None
    for at, event in enumerate(events):
        match event:
            case ev.Attacked(target):
                attacked = target
            case ev.Checked(seat, target, wolf) if set(state.living_pack()) - set(state.checks):
                yield Occasion(seat, "seer_finds", wolf and target not in state.checks, at)
            case ev.Protected(seat, target):
                yield Occasion(seat, "doctor_saves", target == attacked, at)
        state.apply(event)
    yield from town.occasions(state, events)
    for seat, role in state.roles.items():
        yield Occasion(seat, f"won_as_{role.lower()}", seat in state.winners)
