"""The baseline bot for One Night Ultimate Werewolf.

It uses its night power, claims a role, checks the others' claims, and lies when it is not on the
village team.
"""

from collections import Counter
from dataclasses import replace
from functools import cached_property

from kibitz.core import Chance, Decision, View, listing, name
from kibitz.games.onuw import events as ev
from kibitz.games.onuw.beliefs import Beliefs, overclaimed, weigh
from kibitz.games.onuw.cards import BOX, TANNER, VILLAGE, WOLF, team_of
from kibitz.games.onuw.claims import Claim, claims_in, in_words, intents_in
from kibitz.games.onuw.state import OnuwState

_BANDWAGON = 0.04
"""The bot adds this much to a suspect's chance of being a Werewolf for each player who has promised
to vote for that suspect. It is only enough to decide a close choice.
"""


def baseline(view: View[OnuwState], decision: Decision, chance: Chance) -> str:
    if decision.options is None:
        return _Mind(view).speech(chance)
    if decision.kind == "vote":
        return name(_Mind(view).choice)
    return chance.pick([option for option in decision.options if option != "pass"])


def true_story(view: View[OnuwState]) -> Claim:
    """Returns a truthful account of what this seat was dealt, did and saw in the night."""
    claim = Claim(view.state.woke_as(view.seat))
    for event in view.events:
        match event:
            case ev.Copied(_, target, _):
                claim = replace(claim, copied_from=target)
            case ev.Met(_, _, others):
                claim = replace(claim, fellows=others)
            case ev.Swapped(_, first, second):
                claim = replace(claim, swap=(first, second))
            case ev.Saw(_, place, card):
                claim = replace(claim, seen=(*claim.seen, (place, card)))
    return claim


class _Mind:
    """The bot's reasoning for one seat at one decision.

    Nothing is kept between decisions, so the bot recalls its earlier lies by reading its own
    speeches.
    """

    def __init__(self, view: View[OnuwState]) -> None:
        state = view.state
        self.me, self.deck, self.seats = view.seat, state.deck, state.seats
        self.others = [seat for seat in range(self.seats) if seat != self.me]
        self.truth = true_story(view)
        self.claims = claims_in(state.speeches, self.seats)
        self.intents = intents_in(state.speeches, self.seats)
        self.quiet = {said.seat for said in state.speeches} - {self.me, *self.claims}
        # The bot assumes that it holds the last card that it saw in its own position. If it never
        # looked, it assumes that it still has the role that it woke as.
        self.last_seen = dict(self.truth.seen).get(self.me, self.truth.role)

    @cached_property
    def beliefs(self) -> Beliefs:
        return weigh(self.deck, self.claims | {self.me: self.truth}, self.quiet, self.me)

    @cached_property
    def team(self) -> str:
        """Returns the team that the bot believes it is on, now that cards may have moved."""
        # The Insomniac looks at its card last, so that card cannot have moved since.
        if self.truth.role == "Insomniac":
            return team_of(self.last_seen)
        if self.beliefs.wolf[self.me] > 0.5:
            return WOLF
        if self.last_seen == "Werewolf":
            return VILLAGE
        moved = any(
            claim.swap and self.me in claim.swap and seat != self.me
            for seat, claim in self.claims.items()
            if claim.role == "Troublemaker" or self.truth.role != "Robber"
        )
        return VILLAGE if moved else team_of(self.last_seen)

    @cached_property
    def choice(self) -> int:
        """Returns the seat that the bot will vote for.

        A tie goes to the lowest seat number, so that bots that reason alike vote together.
        """
        backing = Counter(target for seat, target in self.intents.items() if seat != self.me)
        wolf = self.beliefs.wolf
        # The Tanner wins by dying, so it votes for the player with the fewest promised votes, to
        # avoid giving anyone more votes than itself.
        if self.team == TANNER:
            return min(self.others, key=lambda seat: backing[seat])
        if self.team == WOLF:
            return max(self.others, key=lambda seat: (wolf[seat] < 0.5, backing[seat]))
        # If everyone votes for the next seat, each gets one vote and nobody dies, which is how the
        # village wins when there is no Werewolf.
        if self.expects_no_wolf:
            return (self.me + 1) % self.seats
        return max(self.others, key=lambda seat: round(wolf[seat] + _BANDWAGON * backing[seat], 6))

    @property
    def expects_no_wolf(self) -> bool:
        best = max(self.beliefs.wolf[seat] for seat in self.others)
        return self.team == VILLAGE and self.beliefs.no_wolf > best

    def speech(self, chance: Chance) -> str:
        told = self.claims.get(self.me)
        if told is None:
            honest = team_of(self.last_seen) == VILLAGE or self.team == VILLAGE
            opening = in_words(self.truth if honest else self._cover(chance), self.me)
            if len(self.claims) + len(self.quiet) < len(self.others):
                return opening
        elif self.team == VILLAGE and told != self.truth:
            opening = f"I lied, and my card has since moved. {in_words(self.truth, self.me)}"
        else:
            opening = "I stand by my story."
        return " ".join([opening, *self._case()])

    def _case(self) -> list[str]:
        """Returns the sentences that announce the bot's vote, with a reason from public claims."""
        suspect = name(self.choice)
        if self.expects_no_wolf:
            return [
                "I doubt that any of us is a Werewolf.",
                f"Let us each name the next player: I will vote for {suspect}.",
            ]
        reasons = [
            f"{self._call(claimants)} {'claim' if claimants[1:] else 'claims'} the {card}, "
            f"but the deck has {self.deck.count(card) or 'none'}."
            for card, claimants in overclaimed(self.deck, self.claims).items()
            if self.choice in claimants
        ]
        reasons += [
            f"{name(seat)} claims a swap that moved {suspect}'s card."
            for seat, claim in self.claims.items()
            if seat not in (self.me, self.choice) and claim.swap and self.choice in claim.swap
        ]
        if self.choice in self.quiet:
            reasons.append(f"{suspect} has claimed no role.")
        return [*reasons[:1], f"I will vote for {suspect}."]

    def _call(self, seats: list[int]) -> str:
        others = [name(seat) for seat in seats if seat != self.me]
        return listing(others + (["I"] if self.me in seats else []))

    def _cover(self, chance: Chance) -> Claim:
        """Invents a false account of the night, for a bot that would lose by telling the truth."""
        truth, claimed = self.truth, [claim.card for claim in self.claims.values()]
        village = [card for card in BOX if card in self.deck and team_of(card) == VILLAGE]
        # The Tanner wants to be voted out, so it claims a role that others have already claimed,
        # which looks suspicious.
        if self.last_seen == "Tanner":
            taken = [card for card in village if claimed.count(card) >= self.deck.count(card)]
            return self._embroider(chance.pick(taken or village), chance)
        # The bot saw that its card changed to a card of the wolf team, so it truthfully names the
        # role that it woke as and lies about the new card.
        if self.last_seen != truth.role:
            if truth.swap:
                return self._other_robbery(truth.swap[1], village, chance)
            return replace(truth, seen=((self.me, truth.card),))

        # Avoid claiming a card that another player says they saw in the centre.
        claimed += [card for claim in self.claims.values() for at, card in claim.seen if at < 0]
        peeked = [card for _, card in truth.seen]

        def safety(card: str) -> tuple[bool, bool, bool, int]:
            spare = self.deck.count(card) - claimed.count(card)
            return card not in ("Mason", "Doppelganger"), spare > 0, card in peeked, spare

        return self._embroider(max(chance.shuffled(village), key=safety), chance)

    def _other_robbery(self, victim: int, village: list[str], chance: Chance) -> Claim:
        """Returns a false story for a Robber who stole a wolf-team card from `victim`.

        The story names a different victim, or none. The real victim would otherwise learn of the
        theft, and could tell the table what card the Robber now holds.
        """
        told = [
            (seat, claim.card)
            for seat, claim in self.claims.items()
            if seat not in (self.me, victim) and claim.card in village and claim.card != "Robber"
        ]
        if not told:
            return replace(self.truth, swap=None, seen=())
        seat, card = chance.pick(told)
        return replace(self.truth, swap=(self.me, seat), seen=((self.me, card),))

    def _embroider(self, card: str, chance: Chance) -> Claim:
        """Returns a claim to the role `card`, with invented night actions that suit the role."""
        allies = self.truth.fellows or ()
        target = chance.pick([seat for seat in self.others if seat not in allies] or self.others)
        match card:
            case "Seer":
                return Claim(card, seen=((target, "Werewolf"),))
            case "Robber":
                known = [seat for seat in self.others if seat in self.claims]
                victim = chance.pick(known or self.others)
                took = self.claims[victim].card if known else chance.pick(self._harmless(card))
                return Claim(card, swap=(self.me, victim), seen=((self.me, took),))
            case "Troublemaker":
                second = chance.pick([seat for seat in self.others if seat != target])
                return Claim(card, swap=(target, second))
            case "Drunk":
                return Claim(card, swap=(self.me, chance.pick(ev.CENTRE_PLACES)))
            case "Insomniac":
                return Claim(card, seen=((self.me, card),))
            case "Mason":
                return Claim(card, fellows=())
        return Claim(card)

    def _harmless(self, besides: str) -> list[str]:
        return [card for card in self.deck if card not in (besides, "Werewolf", "Minion")]
