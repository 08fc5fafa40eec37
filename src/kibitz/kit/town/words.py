"""The words that players of Mafia and Werewolf use for roles and sides.

"The pack" is the hidden team: the mafia in Mafia, and the Wolves in Werewolf.
"""

from kibitz.kit.hearing import NAME, Heard, Vocabulary, did, hear
from kibitz.kit.hearing.vocabulary import LOOKED

PACK, SEER, DOCTOR, VILLAGER = "pack", "seer", "doctor", "villager"
GUILTY, INNOCENT = "guilty", "innocent"

_PACK = r"(?:were)?wol(?:f|ve)|mafia|mafios[oi]|scum"
_VILLAGER = r"villager|town(?:sperson|speople|sfolk|ie)?|civilian|citizen"
_INNOCENT = r"inno(?:cent)?|clean|clear(?:ed)?|human|good|green|village|safe"
_VOCABULARY = Vocabulary(
    roles={
        PACK: _PACK,
        SEER: r"seer|detective|cop|sheriff|investigator",
        DOCTOR: r"doctor|doc|medic|healer",
        VILLAGER: _VILLAGER,
    },
    sides={GUILTY: r"guilty|evil|red", INNOCENT: _INNOCENT},
    acts={
        SEER: did(LOOKED)
        + r"|\bmy (?:\w+ )?(?:check|vision|investigation|peek|scan)s?\b"
        + rf"|^\W*(?:night|n) ?(?:\d|one|two|three),? {NAME},? (?:is |was )?(?:an? )?"
        + rf"(?:{_PACK}|{_VILLAGER}|{_INNOCENT}|$)",
        DOCTOR: did("protected|protecting|saved|healed|guarded|shielded"),
    },
    verbs={INNOCENT: "cleared|can (?:vouch for|clear)", PACK: "caught"},
)


def heard(words: str) -> Heard:
    return hear(words, _VOCABULARY)


def verdicts(words: str) -> dict[int, bool]:
    """Maps each player whose side a speech states to True for a wolf or mafioso, and else False.

    "Bo is a Wolf" gives True for Bo, and "Cy is innocent" gives False for Cy. Guesses and questions
    are ignored.
    """
    found = {}
    for seat, label, affirmed in heard(words).reports:
        # "Bo is not a Villager" does not reveal Bo's side, since Bo could be the Seer, so a denial
        # of that role is ignored.
        if label in (PACK, GUILTY) or label == INNOCENT or (label == VILLAGER and affirmed):
            found[seat] = (label in (PACK, GUILTY)) == affirmed
    return found


def confesses(words: str) -> bool:
    return PACK in heard(words).own
