"""The baseline bot for Mafia."""

from kibitz.core import Chance, Decision, View, name
from kibitz.kit.town.hearsay import accused
from kibitz.kit.town.state import TownState
from kibitz.kit.town.suspicion import conduct
from kibitz.kit.town.tactics import Reasoner, victim

_TRADES = (
    "I bake the bread here.",
    "I mend nets by the harbour.",
    "I work at the mill.",
    "I look after the horses.",
    "I teach at the school.",
)


def baseline(view: View[TownState], decision: Decision, chance: Chance) -> str:
    state = view.state
    if not state.days:
        return f"I am {name(view.seat)}. {chance.pick(_TRADES)}"
    if state.days[-1].executed is not None:
        target = name(_agreed_victim(state, chance))
        return target if decision.options else f"Let us kill {target} tonight."
    reasoner = Reasoner(state, view.seat, {}, conduct(state))
    return name(reasoner.suspect(chance)) if decision.options else reasoner.speech(chance)


def _agreed_victim(state: TownState, chance: Chance) -> int:
    """Returns the first victim that the mafia proposed tonight, so that they all vote alike.

    If nobody has proposed a victim yet, the bot picks one itself.
    """
    for said in state.whispers:
        if (target := accused(said.words, said.seat, tuple(state.prey()))) is not None:
            return target
    return victim(state, chance)
