"""What one seat can work out about the hidden cards, by counting and by watching."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations
from math import prod

from kibitz.core import Event, View
from kibitz.games.coup import events as ev
from kibitz.games.coup.cards import ACTIONS, CHARACTERS, COPIES
from kibitz.games.coup.state import CoupState

# Each number is the chance that a player who holds a card does something, divided by the chance
# that a player without the card does it. The three acts are claiming the card, missing a chance to
# use it, and conceding a challenge to it.
_CLAIMED = 8.0
_WENT_UNUSED = 0.2
_CONCEDED = 0.05


@dataclass
class Record:
    """What one seat has done in public.

    `claimed` lists the cards that it claims to hold now. `denied` maps each card that its play
    suggests it lacks to a factor below 1, which scales the odds that it holds that card.
    """

    claimed: list[str] = field(default_factory=list)
    denied: dict[str, float] = field(default_factory=dict)
    lies: int = 0
    challenges: int = 0
    passes: int = 0

    def claim(self, card: str, influence: int) -> None:
        if card not in self.claimed:
            self.claimed.append(card)
            self.lies += len(self.claimed) > influence or card in self.denied

    def deny(self, card: str, odds: float) -> None:
        self.denied[card] = min(odds, self.denied.get(card, 1))

    def forget(self, card: str) -> None:
        self.claimed = [other for other in self.claimed if other != card]

    def odds(self, card: str) -> float:
        credence = 1 + (_CLAIMED - 1) / (1 + 2 * self.lies)
        return (credence if card in self.claimed else 1) * self.denied.get(card, 1)

    @property
    def suspicion(self) -> float:
        """Estimates the fraction of claims that the seat challenges.

        With no evidence it is 1 in 10.
        """
        return (self.challenges + 0.3) / (self.challenges + self.passes + 3)


class Tells:
    def __init__(self, view: View[CoupState]) -> None:
        self._state = state = view.state
        self.records = [Record() for _ in range(state.seats)]
        self._influence = [2] * state.seats
        self._blockers: tuple[str, ...] = ()
        for event in view.events:
            self._watch(event)
        seen = Counter(state.hands[view.seat] + [card for pile in state.lost for card in pile])
        self.unseen = [card for card in CHARACTERS for _ in range(COPIES - seen[card])]

    def holds(self, seat: int, *cards: str) -> float:
        """The chance that another seat holds at least one of `cards`."""
        odds = {card: self.records[seat].odds(card) for card in CHARACTERS}
        having = total = 0.0
        for hand, ways in Counter(combinations(self.unseen, self._state.influence(seat))).items():
            weight = ways * prod(odds[card] for card in dict.fromkeys(hand))
            total += weight
            having += weight * any(card in hand for card in cards)
        return having / total

    def _watch(self, event: Event) -> None:
        records = self.records
        match event:
            case ev.Declared(seat, verb):
                self._blockers = ACTIONS[verb].blocked_by
                if card := ACTIONS[verb].claim:
                    records[seat].claim(card, self._influence[seat])
                # A player with a Duke would probably have taken tax, which pays more.
                elif verb != "coup":
                    records[seat].deny("Duke", _WENT_UNUSED)
            case ev.Blocked(seat, card):
                records[seat].claim(card, self._influence[seat])
            case ev.Unblocked(seat):
                for card in self._blockers:
                    records[seat].deny(card, _WENT_UNUSED)
            case ev.Challenged(seat):
                records[seat].challenges += 1
            case ev.Unchallenged(seat):
                records[seat].passes += 1
            case ev.Conceded(seat, card):
                records[seat].forget(card)
                records[seat].deny(card, _CONCEDED)
                records[seat].lies += 1
            case ev.Showed(seat, card):
                records[seat].forget(card)
                records[seat].denied = {}
            case ev.Exchanged(seat):
                records[seat].claimed, records[seat].denied = [], {}
            case ev.Lost(seat, card):
                records[seat].forget(card)
                self._influence[seat] -= 1
