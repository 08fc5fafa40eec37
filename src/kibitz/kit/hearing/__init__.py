"""Hears claims in free English speech: the role that a speaker takes, and what it calls others.

A game gives its words for roles and sides as a `Vocabulary`, and the grammar is shared. Bots and
the marks on replays hear speech this way. It never decides a player's move.
"""

from kibitz.kit.hearing.claims import Heard, Report, hear
from kibitz.kit.hearing.clauses import NAME, plain, seats_in, statements
from kibitz.kit.hearing.vocabulary import Vocabulary, did

__all__ = [
    "NAME",
    "Heard",
    "Report",
    "Vocabulary",
    "did",
    "hear",
    "plain",
    "seats_in",
    "statements",
]
