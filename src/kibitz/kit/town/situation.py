"""Summarises a game of Mafia or Werewolf for a seat that is not shown the whole history."""

from kibitz.core import View, listing, name, names
from kibitz.kit.town import events as ev
from kibitz.kit.town.rules import TownT

_SHOWN = (ev.Dealt, ev.DayBegan, ev.NightFell, ev.Executed, ev.Killed)


def situation(view: View[TownT]) -> str:
    role, removed, when = "", [], 0
    for event in [event for event in view.events if isinstance(event, _SHOWN)]:
        if isinstance(event, ev.Dealt):
            role += event.text()
        elif isinstance(event, (ev.DayBegan, ev.NightFell)):
            when = event.number
        elif isinstance(event, ev.Executed):
            known = f", role {event.role}" if event.role else ""
            removed.append(f"{name(event.seat)} (executed on day {when}{known})")
        elif isinstance(event, ev.Killed):
            removed.append(f"{name(event.seat)} (killed in night {when})")
    return (
        f"You are {name(view.seat)}. {role}\n"
        f"Living: {names(view.state.living)}.\n"
        f"Dead: {listing(removed) or 'nobody'}."
    )
