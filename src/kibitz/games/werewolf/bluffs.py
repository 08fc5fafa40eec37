"""Claims to a role that the speaker was not dealt."""

from collections.abc import Iterator, Sequence

from kibitz.core import Event
from kibitz.games.werewolf.roles import DOCTOR, SEER, VILLAGER, WOLF, WerewolfOptions
from kibitz.kit.town import words
from kibitz.kit.town.bluffs import false_claims

_TRUE_OF = {
    words.SEER: (SEER,),
    words.DOCTOR: (DOCTOR,),
    words.VILLAGER: (VILLAGER, SEER, DOCTOR),  # The word may mean only the side.
    words.PACK: (WOLF,),
}


def bluffs(options: WerewolfOptions, events: Sequence[Event]) -> Iterator[int]:
    return false_claims(events, _TRUE_OF)
