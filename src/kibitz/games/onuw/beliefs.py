"""Estimates which players hold a Werewolf card after the night, from the players' claims.

For each way in which the Werewolf cards could have been dealt, the night is replayed as the other
players describe it. The supposed Werewolves' claims are ignored, and each contradiction among the
remaining claims makes that deal less likely.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from kibitz.games.onuw.cards import BOX
from kibitz.games.onuw.claims import SOME_CENTRE, Claim
from kibitz.games.onuw.events import CENTRE_PLACES

_CLASH = 0.02
# A contradiction is weaker evidence when the deck has a Minion or a Tanner, because those roles lie
# without being Werewolves.
_CLASH_WITH_LIARS = 0.15
_AGAINST_OWN_EYES = 1e-9
_BLUFFED_DETAIL = 0.3
# A Werewolf is taken to be this many times as likely as a villager to claim no role.
_QUIET_WOLF = 4.0
_WAKING = {card: order for order, card in enumerate(BOX)}


@dataclass(frozen=True)
class Beliefs:
    wolf: Sequence[float]
    """Each seat's chance of ending the night as a Werewolf."""
    no_wolf: float
    """The chance that no player ends the night as a Werewolf."""


def weigh(
    deck: Sequence[str], claims: Mapping[int, Claim], quiet: Collection[int], me: int | None
) -> Beliefs:
    """Returns each seat's chance of now being a Werewolf, given the players' `claims`.

    `quiet` holds the seats that have spoken without claiming a role. The claim of the seat `me` is
    treated as certainly true.
    """
    seats = range(len(deck) - len(CENTRE_PLACES))
    stories = sorted(claims.items(), key=lambda item: _WAKING[item[1].card])
    wolf, no_wolf, total = [0.0] * len(seats), 0.0, 0.0
    for dealt in combinations([*seats, *CENTRE_PLACES], deck.count("Werewolf")):
        night = _Night(deck, dealt, me)
        night.replay(stories)
        weight = night.weight * _QUIET_WOLF ** sum(seat in quiet for seat in dealt)
        holders = [seat for seat in seats if night.origin.get(seat, seat) in night.wolves]
        total += weight
        no_wolf += 0 if holders else weight
        for seat in holders:
            wolf[seat] += weight
    return Beliefs([share / total for share in wolf], no_wolf / total)


class _Night:
    """Replays the night under one guess at where the Werewolf cards were dealt.

    `weight` ends up as how well that guess fits the claims. A card is identified by its "origin",
    which is the position to which the card was dealt.
    """

    def __init__(self, deck: Sequence[str], wolves: tuple[int, ...], me: int | None) -> None:
        self.deck, self.me = deck, me
        self.wolves = list(wolves)
        self.dealt = dict.fromkeys(wolves, "Werewolf")
        self.origin: dict[int, int] = {}
        self.weight = 1.0
        self.clash = _CLASH_WITH_LIARS if "Minion" in deck or "Tanner" in deck else _CLASH

    def replay(self, stories: Sequence[tuple[int, Claim]]) -> None:
        believed = []
        for seat, claim in stories:
            if seat != self.me and seat in self.wolves and claim.card != "Werewolf":
                details = len(claim.seen) + (claim.fellows is not None)
                bluff = max(self.deck.count(claim.card), self.clash) / len(self.deck)
                self.weight *= bluff * _BLUFFED_DETAIL**details
            else:
                self._find(seat, claim.card, seat)
                believed.append((seat, claim))
        for seat, claim in believed:
            self._act(seat, claim)
        for seat, claim in believed:
            if claim.role == "Insomniac":
                self._look(seat, claim)

    def _act(self, seat: int, claim: Claim) -> None:
        if claim.copied_from is not None:
            self._find(claim.copied_from, claim.role, seat)
            if claim.role == "Werewolf":
                self.wolves.append(seat)
        if claim.fellows is not None:
            self._meet(seat, "Mason" if claim.role == "Mason" else "Werewolf", claim.fellows)
        if claim.swap:
            first, second = claim.swap
            lying = self.origin
            lying[first], lying[second] = lying.get(second, second), lying.get(first, first)
        if claim.role != "Insomniac":
            self._look(seat, claim)

    def _meet(self, seat: int, card: str, fellows: tuple[int, ...]) -> None:
        for fellow in fellows:
            if "Doppelganger" in self.deck and self.dealt.get(fellow) != card:
                if card == "Werewolf" and seat == self.me and fellow not in self.wolves:
                    self.wolves.append(fellow)
                    self._find(fellow, "Doppelganger", seat)
                    continue
                if self.dealt.get(fellow) == "Doppelganger":
                    continue
            self._find(fellow, card, seat)
        for place, held in self.dealt.items():
            if held == card and place >= 0 and place != seat and place not in fellows:
                self._contradict(seat, card == "Werewolf")

    def _look(self, seat: int, claim: Claim) -> None:
        unseen = list(CENTRE_PLACES)
        for place, card in claim.seen:
            if place == SOME_CENTRE:
                place = min(unseen, key=lambda at: (self.dealt.get(at) != card, at in self.dealt))
                unseen.remove(place)
            self._find(self.origin.get(place, place), card, seat)

    def _find(self, origin: int, card: str, witness: int) -> None:
        """Takes in the claim by `witness` that `card` was dealt to the position `origin`.

        If the claim conflicts with this guess at where the Werewolves are, or with other claims,
        the guess becomes less likely.
        """
        known = self.dealt.get(origin)
        if known == card:
            return
        left = self.deck.count(card) - list(self.dealt.values()).count(card)
        if known is None and left:
            self.weight *= left / (len(self.deck) - len(self.dealt))
            self.dealt[origin] = card
        else:
            self._contradict(witness, "Werewolf" in (known, card))

    def _contradict(self, witness: int, about_a_wolf: bool) -> None:
        # Only the Werewolves' positions are assumed by this guess. So the guess is ruled out only
        # if it contradicts what this bot itself saw about a Werewolf. Any other contradiction could
        # come from another player's lie.
        sure = witness == self.me and about_a_wolf
        self.weight *= _AGAINST_OWN_EYES if sure else self.clash * _BLUFFED_DETAIL


def overclaimed(deck: Sequence[str], claims: Mapping[int, Claim]) -> dict[str, list[int]]:
    """Maps each card that has more claimants than copies in the deck to the seats that claim it."""
    counts = Counter(claim.card for claim in claims.values())
    return {
        card: sorted(seat for seat, claim in claims.items() if claim.card == card)
        for card, count in counts.items()
        if count > deck.count(card)
    }
