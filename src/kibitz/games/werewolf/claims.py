"""Collects the players' claims to be the Seer, and turns them into evidence about who is a Wolf."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

from kibitz.core import name
from kibitz.games.werewolf.roles import SEER
from kibitz.games.werewolf.state import WerewolfState
from kibitz.kit.town import words
from kibitz.kit.town.suspicion import Clue

# Each factor below multiplies the weight of the possible sets of Wolves that a clue applies to. A
# factor above 1 makes those sets more likely, and a factor below 1 makes them less likely.
_FALSE_CLAIM = 10
_FALSE_RESULT = 0.05
_BOLD_LIE = 0.5
"""A claimed Seer who calls somebody a Wolf is less likely to be a Wolf itself, because such a lie
would be exposed as soon as the accused player was executed.
"""
_CLEARS_A_PARTNER = 2
_SPARED = 1.5
"""A claimed Seer becomes this many times as likely to be a Wolf for each night on which the Wolves
killed somebody else instead.
"""
_TWO_HONEST_RIVALS = 0.1


@dataclass
class SeerClaim:
    """One player's claim to be the Seer, and what has happened since the claim was made."""

    results: dict[int, bool] = field(default_factory=dict)
    """Maps each player whom the claimant says it checked to whether it called them a Wolf."""
    answered_by: set[int] = field(default_factory=set)
    """The seats that have spoken since the claim, and so have had a chance to dispute it."""
    spared: int = 0
    """How many other players have been killed at night since the claim, while the claimant lived.
    """


def check_in_words(seat: int, wolf: bool) -> str:
    """Returns the sentence in which a Seer announces a check, such as "Bo is a Wolf"."""
    return f"{name(seat)} is {'' if wolf else 'not '}a Wolf."


def claims(state: WerewolfState) -> dict[int, SeerClaim]:
    """Maps each seat that has claimed to be the Seer to its claim.

    A Seer checks one player a night, so a claim holds at most one result for each night so far. Any
    further statements about players are treated as opinions and ignored.
    """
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
                results = found[seat].results
                for target, wolf in words.verdicts(speech).items():
                    if target != seat and target in day.living and len(results) < nights:
                        results.setdefault(target, wolf)
        living = set(day.living) - {day.executed}
    return found


def credible(state: WerewolfState) -> dict[int, SeerClaim]:
    """Returns the claims to be the Seer that could still be true, given the roles known so far."""
    taken = not state.has_seer or SEER in state.roles.values()
    return {
        seat: claim
        for seat, claim in claims(state).items()
        if state.roles.get(seat) == SEER or not (taken or seat in state.roles)
    }


def weighed(state: WerewolfState, seat: int) -> Iterator[Clue]:
    """Yields the evidence about who is a Wolf that `seat` draws from others' claims to be the Seer.

    A player whose claim is known to be false is very likely a Wolf.
    """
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
        yield from _result_clues(claimant, claim)
    for rivals in combinations(standing, 2):
        yield Clue(_TWO_HONEST_RIVALS, (), rivals)


def _chance_of_no_dispute(state: WerewolfState, claimant: int, claim: SeerClaim) -> float:
    """Estimates the chance that nobody would have disputed this claim to be the Seer if it were
    false.

    That happens only if the true Seer is dead, has not spoken since, or chooses to stay hidden.
    """
    could_be_seer = {*state.living, *state.killed} - {claimant}
    return (len(could_be_seer - claim.answered_by) + 1) / (len(could_be_seer) + 1)


def _result_clues(claimant: int, claim: SeerClaim) -> Iterator[Clue]:
    for target, wolf in claim.results.items():
        if wolf:
            remark = f"{name(claimant)} claims a check that points at {name(target)}."
            yield Clue(_FALSE_RESULT, (), (claimant,))
            yield Clue(1 / _FALSE_RESULT, (target,), (claimant,), remark)
            yield Clue(_BOLD_LIE, (claimant,))
        else:
            yield Clue(_FALSE_RESULT, (target,), (claimant,))
            yield Clue(_CLEARS_A_PARTNER, (claimant, target))
