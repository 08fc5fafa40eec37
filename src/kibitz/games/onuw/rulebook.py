"""Fills in the rulebook with the roles that are in the deck."""

from kibitz.core import listing
from kibitz.games.onuw.cards import BOX, OnuwOptions
from kibitz.kit.rulebooks import rulebook_of

_ROLES = {
    "Doppelganger": "must look at another player's card, and from then on counts as that role, "
    "also when deaths and winners are settled. As Seer, "
    "Robber, Troublemaker, Drunk or Minion it acts at once, and only then; as Werewolf, Mason or "
    "Insomniac it wakes with that role. The copied role travels with the Doppelganger card, but "
    "whoever looks at that card sees only Doppelganger. If it was dealt to the centre, it has no "
    "power and is on the village team.",
    "Werewolf": "(wolf team) sees who else woke as a Werewolf.",
    "Minion": "(wolf team, but not a Werewolf) sees who woke as a Werewolf, and is not seen.",
    "Mason": "(village team) sees who else woke as a Mason.",
    "Seer": "(village team) may look at one other player's card, or at two centre cards.",
    "Robber": "(village team) may swap cards with another player, then looks at the new card.",
    "Troublemaker": "(village team) may swap the cards of two other players, without looking.",
    "Drunk": "(village team) must swap their own card with a centre card, without looking.",
    "Insomniac": "(village team) looks at their own card at the end of the night.",
    "Hunter": "(village team) does not wake. If the player who ends with this card dies, so does "
    "the player they voted for.",
    "Tanner": "(on no team) does not wake, and wins only by dying.",
    "Villager": "(village team) does not wake.",
}


def rulebook(options: OnuwOptions) -> str:
    cards = options.cards
    used = [role for role in BOX if role in cards]
    peek = " A Werewolf who wakes alone may look at one centre card." if options.lone_wolf else ""
    return rulebook_of(
        "kibitz.games.onuw",
        seats=options.seats,
        talk=_talk(options.rounds),
        deck=listing(f"{cards.count(role)} {role}" for role in used),
        roles="\n".join(f"- {role} {_ROLES[role]}{peek * (role == 'Werewolf')}" for role in used),
        endings="\n".join(f"- {ending}" for ending in _endings(options)),
    )


def _talk(rounds: int) -> str:
    if not rounds:
        return "There is no talk in this game."
    count = "is one round" if rounds == 1 else f"are {rounds} rounds"
    return (
        f"There {count} of talk. The first speaker is drawn at random. In every round each player "
        "speaks once, in seat order from that speaker. You may say anything, true or false."
    )


def _endings(options: OnuwOptions) -> list[str]:
    # Each sentence must be true when read alone, so the general rules mention the Tanner and Minion
    # exceptions whenever the deck has those cards.
    tanner = " or Tanner" if "Tanner" in options.cards else ""
    minion = "Minion" in options.cards
    endings = [
        "If at least one Werewolf dies, the village team wins.",
        f"If some player is a Werewolf and no Werewolf{tanner} dies, the wolf team wins.",
        "If no player is a Werewolf and nobody dies, the village team wins.",
        "If no player is a Werewolf and somebody dies, nobody wins"
        + (", except as follows." if minion or tanner else "."),
    ]
    if minion:
        alone = "the village team" if options.minion_dies_alone == "village" else "nobody"
        endings.append(
            "If no player is a Werewolf, a Minion wins if a player who is not a Minion dies"
            f"{' and no Tanner dies' if tanner else ''}."
        )
        endings.append(f"If no player is a Werewolf and only Minions die, {alone} wins.")
    if "Tanner" in options.cards:
        endings.append(
            "A Tanner who dies wins, and then the wolf team cannot. The village team wins beside "
            "that Tanner only if a Werewolf died too."
        )
    return endings
