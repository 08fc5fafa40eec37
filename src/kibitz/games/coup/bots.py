"""Coup's baseline bot.

It counts cards, checks rivals' claims against their earlier play, and bluffs when that looks safe.
"""

from math import prod

from kibitz.core import Chance, Decision, View, listing, name
from kibitz.games.coup.asks import read_action
from kibitz.games.coup.cards import ACTIONS, COPIES
from kibitz.games.coup.state import CoupState
from kibitz.games.coup.tells import Tells

# The bot measures every value in coins. `_CARD` is the penalty for losing a card, and `_WORTH` is
# the value of holding each character.
_CARD = 7.0
_WORTH = {"Duke": 5.0, "Captain": 4.0, "Assassin": 3.5, "Contessa": 3.0, "Ambassador": 2.0}


def baseline(view: View[CoupState], decision: Decision, chance: Chance) -> str:
    if decision.options is None:
        return _Seat(view, chance).speak()
    options = decision.options
    if decision.forced:
        return options[0]
    if decision.kind == "prove":
        return "show"
    seat = _Seat(view, chance)
    if decision.kind == "action":
        return max(options, key=seat.action_worth)
    if decision.kind == "keep":
        return max(options, key=lambda option: seat.hand_worth(option.split()[1:]))
    if decision.kind == "lose":
        return min(options, key=lambda option: seat.hand_worth(option.split()[1:]))
    return seat.respond(options)


class _Seat:
    """The bot's reasoning for a single decision. Nothing is kept from one decision to the next."""

    def __init__(self, view: View[CoupState], chance: Chance) -> None:
        self.me, self.state, self.chance = view.seat, view.state, chance
        self.hand = view.state.hands[view.seat]
        self.rivals = view.state.after(view.seat)
        self.tells = Tells(view)
        self.story = self.tells.records[view.seat]

    def action_worth(self, option: str) -> float:
        verb, target = read_action(option)
        worth = self._yield(verb, target)
        claim = ACTIONS[verb].claim
        if claim and claim not in self.hand:
            caught = self._risk(claim, target)
            worth = (1 - caught) * worth - caught * _CARD * (3 - len(self.hand))
        # A small random amount breaks ties without favouring a seat, and makes the bluffs
        # irregular.
        return worth + self.chance.fraction()

    def hand_worth(self, cards: list[str]) -> float:
        """The value of holding `cards`, in coins.

        A second copy of a character adds nothing, and a character that the bot has already claimed
        adds one coin more.
        """
        return sum(_WORTH[card] + (card in self.story.claimed) for card in dict.fromkeys(cards))

    def respond(self, options: tuple[str, ...]) -> str:
        declared, block = self.state.declared, self.state.block
        assert declared
        threatened = declared.target == self.me and not block
        blockers = ACTIONS[declared.action].blocked_by
        covered = threatened and any(card in self.hand for card in blockers)
        doomed = threatened and declared.action == "assassinate" and len(self.hand) == 1
        if "challenge" in options and self._challenges(covered, doomed):
            return "challenge"
        offered = [card for card in blockers if f"block {card}" in options]
        if held := [card for card in offered if card in self.hand]:
            return f"block {max(held, key=self.story.odds)}"
        if offered:
            card = min(offered, key=lambda card: self._risk(card, declared.seat))
            # `nerve` is the most risk of a challenge that the bot accepts for a false block. It is
            # low, because being caught with a false Contessa loses two cards at once, and a false
            # Duke only denies a rival two coins.
            nerve = {"assassinate": 0.35, "steal": 0.35, "foreign aid": 0.2}[declared.action]
            if doomed or self._risk(card, declared.seat) < nerve * self.chance.fraction():
                return f"block {card}"
        return "pass"

    def speak(self) -> str:
        state, records = self.state, self.tells.records
        leader = max(self.rivals, key=self._threat)
        remarks = [
            f"{name(seat)} has claimed {listing(records[seat].claimed)}. They cannot all be true."
            for seat in self.rivals
            if len(records[seat].claimed) > state.influence(seat)
        ]
        remarks += [
            f"Every {card} is face up, so nobody can have one."
            for card in _WORTH
            if self._face_up(card) == COPIES
        ]
        # The remarks use only public facts, so that they reveal none of the bot's cards.
        if self.story.claimed:
            remarks.append(f"I still have the {self.story.claimed[-1]}. Doubt it at your own risk.")
        if state.coins[leader] >= ACTIONS["coup"].cost:
            remarks.append(f"{name(leader)} has {state.coins[leader]} coins, enough for a coup.")
        return self.chance.pick(remarks or [f"I am keeping an eye on {name(leader)}."])

    def _yield(self, verb: str, target: int | None) -> float:
        """The expected value of an action in coins, allowing for blocks but not for challenges."""
        action, coins = ACTIONS[verb], self.state.coins
        blockers = self.rivals if target is None else [target]
        lands = prod(
            1 - self.tells.holds(seat, *action.blocked_by) for seat in blockers if action.blocked_by
        )
        if verb == "exchange":
            weak = self.hand_worth(self.hand) < 3 * len(self.hand)
            return 2.0 if weak else 0.0
        if target is None:
            return action.gain * lands
        if verb == "steal":
            return min(2, coins[target]) * lands * (1 + 1 / len(self.rivals))
        final = len(self.rivals) == 1 and self.state.influence(target) == 1
        prize = _CARD * (3 if final else 1) + self._threat(target) / 4
        return prize * lands - action.cost * 0.4

    def _threat(self, seat: int) -> int:
        return 5 * self.state.influence(seat) + self.state.coins[seat]

    def _face_up(self, card: str) -> int:
        return sum(pile.count(card) for pile in self.state.lost)

    def _risk(self, card: str, victim: int | None) -> float:
        """The chance that a false claim to `card` is challenged."""
        if self._face_up(card) == COPIES:
            return 1.0
        doubt = 1.0 + self._face_up(card)
        if card not in self.story.claimed:
            doubt *= 2.5 if len(self.story.claimed) >= len(self.hand) else 1
        if card in self.story.denied:
            doubt *= 2.5
        return 1 - prod(
            1 - min(0.95, self.tells.records[seat].suspicion * doubt * (1 + (seat == victim)))
            for seat in self.rivals
        )

    def _challenges(self, covered: bool, doomed: bool) -> bool:
        """Whether to challenge the current claim.

        `covered` means that the bot is the target and holds a card that blocks the action. `doomed`
        means that its last card is being assassinated.
        """
        declared, block = self.state.declared, self.state.block
        assert declared
        claimant = (block or declared).seat
        card = block.card if block else ACTIONS[declared.action].claim
        assert card
        false = 1 - self.tells.holds(claimant, card)
        if false == 1:
            return True
        if covered:
            return False
        # The bot must challenge or bluff a Contessa, so it picks whichever is likelier to work.
        if doomed:
            return false > 1 - self._risk("Contessa", claimant)
        if self._lost_anyway():
            return True
        # If a rival loses a card, every other player gains too, but only the bot loses a card if
        # its challenge fails. So the gain is divided by the number of rivals.
        involved = self.me in (declared.seat, declared.target)
        gain = 1 / len(self.rivals) + 0.3 * involved
        loss = 1.5 if len(self.hand) == 1 else 1.0
        if declared.action == "assassinate" and declared.target == self.me:
            gain += 1
        return false * gain > (1 - false) * loss * (0.8 + 0.7 * self.chance.fraction())

    def _lost_anyway(self) -> bool:
        """Whether the bot will lose unless it challenges this tax.

        That is so when it has one card and one rival left, the tax lets the rival afford a coup,
        and the bot cannot knock the rival out first.
        """
        declared, coins, cost = self.state.declared, self.state.coins, ACTIONS["coup"].cost
        assert declared
        if len(self.rivals) > 1 or len(self.hand) > 1 or declared.action != "tax":
            return False
        strikes_first = coins[self.me] >= (3 if "Assassin" in self.hand else cost)
        if strikes_first and self.state.influence(declared.seat) == 1:
            return False
        return coins[declared.seat] + ACTIONS["tax"].gain >= cost
