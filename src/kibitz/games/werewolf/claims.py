"""Reads claims to be the Seer from free speech, and weighs them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

from kibitz.core import name, seat_of
from kibitz.games.werewolf.roles import SEER
from kibitz.games.werewolf.state import WerewolfState
from kibitz.kit.town.hearsay import NAME, plain
from kibitz.kit.town.suspicion import Clue

_CLAIM = re.compile(r"(?:(?<!if )\bi(?: am|'m)|(?:^|[.!] )as) (?:the|a|your) (?:\w+ )?seer\b(?!')")
_FINDING = re.compile(
    rf"({NAME})(?:,? (?:and|who)(?: he| she| they)?)? (?:is|are)( not|n't)? a (?:were)?wolf\b"
)


def finding(seat: int, wolf: bool) -> str:
    """A Seer's result, in words that `claims` reads back."""
    return f"{name(seat)} is {'' if wolf else 'not '}a Wolf."


def claims(state: WerewolfState) -> dict[int, dict[int, bool]]:
    """Each player who has claimed to be the Seer, and whether it called others Wolves."""
    found: dict[int, dict[int, bool]] = {}
    for day in state.days:
        for seat, words in day.speeches.items():
            claimed, findings = _read(words)
            if claimed:
                found.setdefault(seat, {}).update(
                    (target, wolf) for target, wolf in findings if target < state.seats
                )
    return found


def weighed(state: WerewolfState, seat: int) -> Iterator[Clue]:
    """What `seat` makes of the claims. A false one most likely comes from a Wolf."""
    claimed = claims(state)
    seer_known = SEER in state.roles.values()
    for claimant, findings in claimed.items():
        if claimant == seat:
            continue
        if seer_known and state.roles.get(claimant) != SEER:
            remark = f"I know that {name(claimant)} made a false claim."
            yield Clue(10, (claimant,), remark=remark)
            continue
        yield Clue(0.3, (claimant,))
        for target, wolf in findings.items():
            if target == claimant:
                continue
            if wolf:
                remark = f"{name(claimant)} claims a check that points at {name(target)}."
                yield Clue(20, (target,), (claimant,), remark)
                yield Clue(0.05, (), (claimant,))
            else:
                yield Clue(0.05, (target,), (claimant,))
    if not seer_known:
        for rivals in combinations(claimed, 2):
            yield Clue(0.1, (), rivals)


@lru_cache(maxsize=4096)
def _read(words: str) -> tuple[bool, tuple[tuple[int, bool], ...]]:
    text = plain(words)
    findings = tuple((seat_of(who.capitalize()), not no) for who, no in _FINDING.findall(text))
    return _CLAIM.search(text) is not None, findings
