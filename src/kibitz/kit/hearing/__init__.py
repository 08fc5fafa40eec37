"""Finds the claims in an English speech: the speaker's own role, and others' roles or sides.

Each game supplies its words for roles and sides as a `Vocabulary`, and the grammar is shared. Bots
use the claims, and replays use them to mark bluffs. They are never used to read a player's move
from a reply.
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
