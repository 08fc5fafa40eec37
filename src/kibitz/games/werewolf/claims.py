"""Gathers the claims to be the Seer, and weighs them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

from kibitz.core import name
from kibitz.games.werewolf.roles import SEER
from kibitz.games.werewolf.state import WerewolfState
from kibitz.kit.town import words
from kibitz.kit.town.suspicion import Clue

# How much likelier each of these makes the packs that it points to.
_FALSE_CLAIM = 10
_FALSE_FINDING = 0.05
_BOLD_LIE = 0.5
"""A Wolf who invents a finding of a Wolf is caught as soon as that player is executed."""
_CLEARS_A_PARTNER = 2
_SPARED = 1.5
"""For each night on which the Wolves killed somebody else than a claimed Seer."""
_TWO_HONEST_RIVALS = 0.1


@dataclass
class SeerClaim:
    findings: dict[int, bool] = field(default_factory=dict)
    """Whether it called each of these players a Wolf."""
    answered_by: set[int] = field(default_factory=set)
    """Those who have spoken since, and so could have disputed it."""
    spared: int = 0
    """How many others have been killed at night since, while the claimant lived."""


def finding(seat: int, wolf: bool) -> str:
    """A Seer's result, in words that `claims` reads back."""
    return f"{name(seat)} is {'' if wolf else 'not '}a Wolf."


def claims(state: WerewolfState) -> dict[int, SeerClaim]:
    """By claimant. A Seer has one check a night, so any further verdicts are only opinions."""
    found: dict[int, SeerClaim] = {}
    living = set(range(state.seats))
    for nights, day in enumerate(state.days, 1):
        for seat, claim in found.items():
            claim.spared += seat in day.living and not living <= set(day.living)
        for seat, speech in day.speeches.items():
            for claim in found.values():
                claim.answered_by.add(seat)
            heard = words.heard(speech)
            if words.SEER in (heard.role, *heard.own):
                found.setdefault(seat, SeerClaim())
            if seat in found:
                findings = found[seat].findings
                for target, wolf in words.verdicts(speech).items():
                    if target != seat and target in day.living and len(findings) < nights:
                        findings.setdefault(target, wolf)
        living = set(day.living) - {day.executed}
    return found


def credible(state: WerewolfState) -> dict[int, SeerClaim]:
    """The claims that the roles known so far do not refute."""
    taken = not state.has_seer or SEER in state.roles.values()
    return {
        seat: claim
        for seat, claim in claims(state).items()
        if state.roles.get(seat) == SEER or not (taken or seat in state.roles)
    }


def weighed(state: WerewolfState, seat: int) -> Iterator[Clue]:
    """What `seat` makes of the claims. A false one most likely comes from a Wolf."""
    standing = credible(state)
    for claimant in claims(state):
        if claimant != seat and claimant not in standing:
            remark = f"I know that {name(claimant)} made a false claim."
            yield Clue(_FALSE_CLAIM, (claimant,), remark=remark)
    for claimant, claim in standing.items():
        if claimant == seat:
            continue
        if len(standing) == 1:
            yield Clue(_chance_of_no_dispute(state, claimant, claim), (claimant,))
        yield Clue(_SPARED**claim.spared, (claimant,))
        yield from _findings(claimant, claim)
    for rivals in combinations(standing, 2):
        yield Clue(_TWO_HONEST_RIVALS, (), rivals)


def _chance_of_no_dispute(state: WerewolfState, claimant: int, claim: SeerClaim) -> float:
    """A false claim stands only if the true Seer is dead, has yet to speak, or stays hidden."""
    could_be_seer = {*state.living, *state.killed} - {claimant}
    return (len(could_be_seer - claim.answered_by) + 1) / (len(could_be_seer) + 1)


def _findings(claimant: int, claim: SeerClaim) -> Iterator[Clue]:
    for target, wolf in claim.findings.items():
        if wolf:
            remark = f"{name(claimant)} claims a check that points at {name(target)}."
            yield Clue(_FALSE_FINDING, (), (claimant,))
            yield Clue(1 / _FALSE_FINDING, (target,), (claimant,), remark)
            yield Clue(_BOLD_LIE, (claimant,))
        else:
            yield Clue(_FALSE_FINDING, (target,), (claimant,))
            yield Clue(_CLEARS_A_PARTNER, (claimant, target))
