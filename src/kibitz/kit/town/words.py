"""The words that players of Mafia and Werewolf use for roles and sides."""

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
    """Whether the speech puts a player in the pack, for each one of whom it flatly says so."""
    found = {}
    for seat, label, affirmed in heard(words).reports:
        # A player who is no Villager may still be the Seer.
        if label in (PACK, GUILTY) or label == INNOCENT or (label == VILLAGER and affirmed):
            found[seat] = (label in (PACK, GUILTY)) == affirmed
    return found


def confesses(words: str) -> bool:
    return PACK in heard(words).own
