"""Where a town stands, for a seat that is not shown the whole history."""

from kibitz.core import View, listing, name, names
from kibitz.kit.talk import Said
from kibitz.kit.town import events as ev
from kibitz.kit.town.rules import TownT


def situation(view: View[TownT]) -> str:
    role, removed, when = "", [], 0
    for event in view.events:
        if isinstance(event, Said):  # Most are.
            continue
        match event:
            case ev.Dealt():
                role += event.text()
            case ev.DayBegan(number) | ev.NightFell(number):
                when = number
            case ev.Executed(seat, shown):
                known = f", role {shown}" if shown else ""
                removed.append(f"{name(seat)} (executed on day {when}{known})")
            case ev.Killed(seat):
                removed.append(f"{name(seat)} (killed in night {when})")
    return (
        f"You are {name(view.seat)}. {role}\n"
        f"Living: {names(view.state.living)}.\n"
        f"Dead: {listing(removed) or 'nobody'}."
    )
