"""Reads what an Avalon speech claims about the players' roles and sides."""

import re

from kibitz.core import name
from kibitz.games.avalon.roles import (
    EVIL,
    EVIL_ROLES,
    GOOD,
    GOOD_ROLES,
    MERLIN,
    MINION,
    SERVANT,
    side_of,
)
from kibitz.kit.hearing import NAME, Heard, Vocabulary, hear, seats_in
from kibitz.kit.hearing.clauses import sentences

_VOCABULARY = Vocabulary(
    roles={role: role.lower() for role in (*GOOD_ROLES, *EVIL_ROLES)}
    | {MINION: "minion(?: of mordred)?", SERVANT: "servant(?: of arthur)?"},
    sides={GOOD: "good|loyal|clean|blue|resistance", EVIL: "evil|bad|spy|spies|traitor|red"},
    acts={MERLIN: r"\bi (?:was shown|can see|saw) (?:\w+ ){0,2}evil (?:players|ones|team)"},
    verbs={GOOD: "cleared"},
)
_GUESS = re.compile(
    rf"{NAME} (?:is|as|must be|has to be)(?: \w+ly)? merlin\b"
    rf"|\b(?:merlin is(?: \w+ly)?|name|assassinate|kill) {NAME}"
)
_NO_GUESS = re.compile(r"\b(?:if|unless|whether|either|or|not|doubt)\b|^(?:is|could|why)\b")


def heard(words: str) -> Heard:
    return hear(words, _VOCABULARY)


def verdict(seat: int, side: str) -> str:
    """Returns a statement such as "Bo is evil", in a form that `verdicts` can read."""
    return f"{name(seat)} is {side}"


def verdicts(words: str) -> dict[int, str]:
    """Maps each seat that a speech states to be good or evil to that side.

    Guesses and questions are ignored. If the speech gives a seat two sides, the last one counts.
    """
    sides = {}
    for seat, label, affirmed in heard(words).reports:
        if label in (GOOD, EVIL):
            sides[seat] = EVIL if (label == EVIL) == affirmed else GOOD
        elif affirmed:
            sides[seat] = side_of(label)
    return sides


def confesses(words: str) -> bool:
    return any(label in (EVIL, *EVIL_ROLES) for label in heard(words).own)


def merlin_guess(words: str) -> int | None:
    """Returns the last seat that a speech suggests is Merlin, or None if it suggests nobody.

    A guess such as "I think Bo is Merlin" counts, as well as a firm statement.
    """
    guesses = [
        seats_in(found[0])[0]
        for sentence in sentences(words)
        for text, _ in sentence
        if (found := _GUESS.search(text)) and not _NO_GUESS.search(text)
    ]
    return guesses[-1] if guesses else None
