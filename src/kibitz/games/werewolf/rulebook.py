"""Fills in the rulebook with the roles that are in play."""

from collections import Counter

from kibitz.core import listing
from kibitz.games.werewolf.roles import DOCTOR, SEER, WOLF, WerewolfOptions
from kibitz.kit.rulebooks import rulebook_of

_NIGHT = {
    WOLF: "The Wolves are asked in turn, in random order, to name a victim who is not a Wolf. Each "
    "sees the names given before; they cannot talk. The player named most often is attacked, and "
    "if several tie, the one of them who was named first.",
    SEER: "The Seer names another living player and learns whether that player is a Wolf.",
    DOCTOR: "The Doctor names a living player to protect, without knowing who is attacked. The "
    "Doctor may protect themselves, and may protect the same player night after night.",
}
_SAVE = (
    " If the Doctor protected the player who was attacked, nobody dies, and everyone learns that "
    "there was a save, but not who was saved."
)


def rulebook(options: WerewolfOptions) -> str:
    counts = Counter(options.cards)
    plural = {"Wolf": "Wolves", "Villager": "Villagers"}
    return rulebook_of(
        "kibitz.games.werewolf",
        seats=options.seats,
        deck=listing(f"{n} {plural[role] if n > 1 else role}" for role, n in counts.items()),
        night="\n".join(f"- {text}" for role, text in _NIGHT.items() if role in counts),
        save=_SAVE * options.doctor,
    )
