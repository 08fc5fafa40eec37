"""Works out whom a speech accuses, using a few patterns of English.

Bots and metrics use the result. It is never used to read a player's move from a reply.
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
# This pattern finds words that show a vote is being discussed rather than called for, as in "Bo's
# vote for Cy" or "why did you vote for Cy".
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
# This pattern finds each name with any preposition before it. A name after a preposition is not the
# subject: "Bo's defence of Cy is suspicious" accuses Bo, not Cy.
_SUBJECTS = re.compile(rf"(\b(?:of|with|on|against|to|for|at|and) )?({NAME})")


def accused(words: str, speaker: int, living: tuple[int, ...]) -> int | None:
    """Returns the living player whom a speech accuses most strongly, or None if it accuses nobody.

    In a tie, the player who was accused last is returned.
    """
    weights: dict[int, int] = {}
    for seat, weight in _charges(words):
        if seat != speaker and seat in living:
            weights[seat] = weights.pop(seat, 0) + weight
    return max(reversed(weights), key=weights.__getitem__, default=None)


# The result is cached because every bot reads every speech again at each of its decisions.
@lru_cache(maxsize=4096)
def _charges(words: str) -> tuple[tuple[int, int], ...]:
    """Returns a (seat, weight) pair for each accusation. A call to vote outweighs a suspicion."""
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
    """Returns whether the words `before` an accusation neither deny it nor merely report it."""
    return not _NEGATION.search(before) and not _REPORT.search(before)
