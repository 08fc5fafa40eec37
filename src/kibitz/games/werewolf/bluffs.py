"""Finds the Werewolf speeches in which a player claims a role that the player was not dealt."""

from collections.abc import Iterator, Sequence

from kibitz.core import Event
from kibitz.games.werewolf.roles import DOCTOR, SEER, VILLAGER, WOLF, WerewolfOptions
from kibitz.kit.town import words
from kibitz.kit.town.bluffs import false_claims

_TRUE_OF = {
    words.SEER: (SEER,),
    words.DOCTOR: (DOCTOR,),
    # "I am a villager" may mean only that the speaker is on the village's side, so it is also true
    # for the Seer and the Doctor.
    words.VILLAGER: (VILLAGER, SEER, DOCTOR),
    words.PACK: (WOLF,),
}


def bluffs(options: WerewolfOptions, events: Sequence[Event]) -> Iterator[int]:
    return false_claims(events, _TRUE_OF)
