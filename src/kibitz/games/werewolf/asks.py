"""The questions that Werewolf asks a seat at night, and the summary of that seat's situation."""

from dataclasses import replace

from kibitz.core import Decision, View, name
from kibitz.games.werewolf import events as ev
from kibitz.games.werewolf.state import WerewolfState
from kibitz.kit.ballots import naming
from kibitz.kit.town import situation as town

_ASIDE = ("am", "m", "going", "player", "tonight", "name")
_VERBS = {
    "kill": ("kill", "attack", "eliminate", "target", "victim", "vote"),
    "check": ("check", "investigate", "inspect", "see", "look", "at"),
    "protect": ("protect", "save", "heal", "guard"),
}


def situation(view: View[WerewolfState]) -> str:
    checks = [event.text() for event in view.events if isinstance(event, ev.Checked)]
    return "\n".join([town.situation(view), *checks])


def hints(view: View[WerewolfState], decision: Decision) -> dict[str, str]:
    """Returns a note for a human Wolf, to show beside the victim that another Wolf named first.

    The first victim named wins a tie. With two Wolves the second Wolf's choice therefore changes
    nothing, which a person would not expect.
    """
    if decision.kind != "kill" or not (named := view.state.proposals):
        return {}
    decided = len(view.state.living_pack()) == 2
    outcome = "attacked whatever you choose" if decided else "wins a tie"
    return {name(named[0]): f"named first, so {outcome}"}


def kill(seat: int, state: WerewolfState) -> Decision:
    return _choice(seat, state, "kill", "Wolf, name a victim.", state.prey())


def check(seat: int, state: WerewolfState) -> Decision:
    return _choice(seat, state, "check", "Seer, name a player to check.", state.others(seat))


def protect(seat: int, state: WerewolfState) -> Decision:
    asked = _choice(seat, state, "protect", "Doctor, name a player to protect.", state.living)
    return replace(asked, spellings=lambda option: ("myself", "me") if option == name(seat) else ())


def _choice(seat: int, state: WerewolfState, kind: str, prompt: str, among: list[int]) -> Decision:
    return naming(seat, kind, f"Night {state.nights}. {prompt}", among, _ASIDE + _VERBS[kind])
