"""The baseline bot for Werewolf, which reasons from votes, accusations and Seer claims."""

from kibitz.core import Chance, Decision, View, name
from kibitz.games.werewolf.claims import check_in_words, claims, credible, weighed
from kibitz.games.werewolf.state import WerewolfState
from kibitz.kit.town.suspicion import conduct
from kibitz.kit.town.tactics import Reasoner, highest, victim

_LATE = 3
"""From this day on, the Seer bot reveals its checks even if it has found no living Wolf and nobody
else claims to be the Seer.
"""


def baseline(view: View[WerewolfState], decision: Decision, chance: Chance) -> str:
    if decision.kind == "speech":
        return _speech(view, chance)
    choose = {"vote": _vote, "kill": _kill, "check": _check, "protect": _protect}[decision.kind]
    return name(choose(view, chance))


def _reasoner(view: View[WerewolfState]) -> Reasoner:
    state = view.state
    return Reasoner(state, view.seat, state.known(), [*conduct(state), *weighed(state, view.seat)])


def _speech(view: View[WerewolfState], chance: Chance) -> str:
    state, reasoner = view.state, _reasoner(view)
    caught = [seat for seat in state.living if state.checks.get(seat)]
    impostors = [seat for seat in claims(state) if seat in state.others(view.seat)]
    if not (caught or (state.checks and (impostors or len(state.days) >= _LATE))):
        return reasoner.speech(chance)
    results = " ".join(check_in_words(seat, wolf) for seat, wolf in state.checks.items())
    target = caught[0] if caught else reasoner.suspect(chance)
    return f"I am the Seer, and these are my checks. {results} I will vote for {name(target)}."


def _vote(view: View[WerewolfState], chance: Chance) -> int:
    return _reasoner(view).suspect(chance)


def _kill(view: View[WerewolfState], chance: Chance) -> int:
    state = view.state
    if state.proposals:
        return state.proposals[0]
    seers = [seat for seat in claims(state) if seat in state.prey()]
    # The Wolves attack a claimed Seer only half the time, because the Doctor is likely to protect
    # that player.
    return chance.pick(seers) if seers and chance.below(2) else victim(state, chance)


def _check(view: View[WerewolfState], chance: Chance) -> int:
    others = view.state.others(view.seat)
    unchecked = [seat for seat in others if seat not in view.state.checks]
    return highest(_reasoner(view).chances, unchecked or others, chance)


def _protect(view: View[WerewolfState], chance: Chance) -> int:
    """Chooses whom the Doctor protects: the most believable claimed Seer, or else the Doctor
    itself.
    """
    innocence = {seat: 1 - wolf for seat, wolf in _reasoner(view).chances.items()}
    seers = [seat for seat in credible(view.state) if innocence.get(seat, 0) > 0.5]
    return highest(innocence, seers or [view.seat], chance)
