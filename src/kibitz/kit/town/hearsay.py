"""Reads whom a free speech accuses, by a few English patterns.

Bots and metrics use it. It never decides a player's move.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from kibitz.core import seat_of
from kibitz.kit.hearing import NAME, plain
from kibitz.kit.town.words import verdicts

_CALL, _DOUBT = 3, 1
_CLAUSE_END = re.compile(
    rf"[.!?;\n\u2014]|\b(?:but|because|since|while|although|though|so)\b"
    rf"|(?:,|\band\b)(?= (?:i|we|let|my|please|vote|{NAME} (?:is|seems|looks))\b)"
)
_NEGATION = re.compile(r"n't\b|\b(?:not|no|never|neither|nor|cannot|dont|nobody|nothing|less)\b")
# "Bo's vote for Cy" and "why did you vote for Cy" report a call without making one.
_REPORT = re.compile(
    r"\b(?:if|why|unless)\b|(?:(?<!let)'s|\b(?:your|his|her|their|for|by|(?:tried|quick) to)) $"
)
_CALLS = re.compile(
    r"\b(?:vot(?:e|ing)|execute|eliminate|lynch|remove|kill|accuse|suspect|distrust"
    r"|get rid of|i (?:think|bet|say|reckon) it(?: is|'?s)(?! \w+'s)"
    r"|suspicious of|(?:don't|do not) trust|suspicions? (?:is|falls|lies))"
    rf":?(?: (?:for|out|off|against|on|to|is|goes|today|will be))* (?P<name>{NAME})"
    r"(?! (?:is|was) (?:not|innocent|town|the seer|the doctor|a villager))"
)
_DOUBTS = re.compile(
    r"\b(?:suspicious(?:ly)?|sus|lying|liar|evasive|deflecting|shady|guilty|(?:main|top) suspect"
    r"|(?:is|are|be|'s|'re|as|like)(?: \w+ly)?(?: (?:a|the|our|one of the))?"
    r" (?:(?:were)?wol(?:f|ves)|mafia|mafioso))\b"
)
# In "Bo's defence of Cy is suspicious" the doubt falls on Bo.
_SUBJECTS = re.compile(rf"(\b(?:of|with|on|against|to|for|at|and) )?({NAME})")


def accused(words: str, speaker: int, living: tuple[int, ...]) -> int | None:
    """The living player whom a speech accuses most; of several, the last one accused."""
    weights: dict[int, int] = {}
    for seat, weight in _charges(words):
        if seat != speaker and seat in living:
            weights[seat] = weights.pop(seat, 0) + weight
    return max(reversed(weights), key=weights.__getitem__, default=None)


@lru_cache(maxsize=4096)  # Every bot at the table reads every speech at every decision.
def _charges(words: str) -> tuple[tuple[int, int], ...]:
    charges = [
        (seat_of(who.capitalize()), weight)
        for clause in _CLAUSE_END.split(plain(words))
        for who, weight in _charges_in(clause)
    ]
    charged = {seat for seat, _ in charges}
    reported = [
        seat for seat, in_pack in verdicts(words).items() if in_pack and seat not in charged
    ]
    return (*charges, *((seat, _DOUBT) for seat in reported))


def _charges_in(clause: str) -> Iterator[tuple[str, int]]:
    for call in _CALLS.finditer(clause):
        if _meant(clause[: call.start()]):
            yield call["name"], _CALL
    for doubt in _DOUBTS.finditer(clause):
        before = clause[: doubt.start()]
        subjects = [who for preposition, who in _SUBJECTS.findall(before) if not preposition]
        if subjects and _meant(before):
            yield subjects[-1], _DOUBT


def _meant(before: str) -> bool:
    return not _NEGATION.search(before) and not _REPORT.search(before)
