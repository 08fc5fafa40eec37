"""Finds the Mafia speeches in which a player claims to be on the side that it is not on."""

from collections.abc import Iterator, Sequence

from kibitz.core import Event
from kibitz.games.mafia.roles import MAFIOSO, TOWNSPERSON, MafiaOptions
from kibitz.kit.town import words
from kibitz.kit.town.bluffs import false_claims

_TRUE_OF = {words.VILLAGER: (TOWNSPERSON,), words.PACK: (MAFIOSO,)}


def bluffs(options: MafiaOptions, events: Sequence[Event]) -> Iterator[int]:
    return false_claims(events, _TRUE_OF)
