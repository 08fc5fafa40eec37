"""Where a game of Mafia stands."""

from kibitz.core import View
from kibitz.kit.town import situation as town
from kibitz.kit.town.state import TownState


def situation(view: View[TownState]) -> str:
    if not view.state.days:  # No notes have replaced the deal yet, so it is still in view.
        return "The game opens with introductions."
    return town.situation(view)
