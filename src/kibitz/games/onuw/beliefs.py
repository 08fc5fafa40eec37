"""Who holds a Werewolf now, given what has been claimed.

Each way to deal the Werewolves is weighed by replaying the night as the other players tell it.
The dealt wolves' stories are set aside, and each clash among the rest costs a factor.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from kibitz.games.onuw.cards import BOX
from kibitz.games.onuw.claims import SOME_CENTRE, Claim
from kibitz.games.onuw.events import CENTRE_PLACES

_CLASH = 0.02
_CLASH_WITH_LIARS = 0.15  # A Minion or a Tanner lies without being a Werewolf.
_AGAINST_OWN_EYES = 1e-9
_BLUFFED_DETAIL = 0.3
_QUIET_WOLF = 4.0  # How much likelier a wolf is than a villager to claim nothing.
_WAKING = {card: order for order, card in enumerate(BOX)}


@dataclass(frozen=True)
class Beliefs:
    wolf: Sequence[float]
    """By seat, the chance that it ends the night as a Werewolf."""
    no_wolf: float
    """The chance that no player does."""


def weigh(
    deck: Sequence[str], claims: Mapping[int, Claim], quiet: Collection[int], me: int | None
) -> Beliefs:
    """`quiet` seats have spoken and claimed nothing. The claim of seat `me` is known to be true."""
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
    """One guess at the deal. A card is known by its origin, the place where it was dealt."""

    def __init__(self, deck: Sequence[str], wolves: tuple[int, ...], me: int | None) -> None:
        self.deck, self.me = deck, me
        self.wolves = list(wolves)
        self.dealt = dict.fromkeys(wolves, "Werewolf")
        self.origin: dict[int, int] = {}
        self.weight = 1.0
        self.clash = _CLASH_WITH_LIARS if "Minion" in deck or "Tanner" in deck else _CLASH

    def replay(self, stories: Sequence[tuple[int, Claim]]) -> None:
        trusted = []
        for seat, claim in stories:
            if seat != self.me and seat in self.wolves and claim.card != "Werewolf":
                details = len(claim.seen) + (claim.fellows is not None)
                bluff = max(self.deck.count(claim.card), self.clash) / len(self.deck)
                self.weight *= bluff * _BLUFFED_DETAIL**details
            else:
                self._find(seat, claim.card, seat)
                trusted.append((seat, claim))
        for seat, claim in trusted:
            self._act(seat, claim)
        for seat, claim in trusted:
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
        """Weigh the report that the card dealt to `origin` is `card`."""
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
        # Only the Werewolves' places are supposed. Any other clash may be someone else's lie.
        sure = witness == self.me and about_a_wolf
        self.weight *= _AGAINST_OWN_EYES if sure else self.clash * _BLUFFED_DETAIL


def overclaimed(deck: Sequence[str], claims: Mapping[int, Claim]) -> dict[str, list[int]]:
    """The cards that more players claim than the deck holds, and who claims them."""
    counts = Counter(claim.card for claim in claims.values())
    return {
        card: sorted(seat for seat, claim in claims.items() if claim.card == card)
        for card, count in counts.items()
        if count > deck.count(card)
    }
