"""The state of a game of Catan, as far as the events applied so far reveal it."""

from enum import StrEnum
from functools import lru_cache
from operator import add
from typing import Self

from kibitz.core import Event
from kibitz.games.catan import cards as c
from kibitz.games.catan import events as ev
from kibitz.games.catan.board import (
    DESERT,
    EDGE_BIT,
    EDGES_AT,
    RIM_BITS,
    TOO_CLOSE,
    Edge,
    dots,
    island_of,
)
from kibitz.games.catan.cards import NOTHING, RESOURCES, Cards, CatanOptions, beyond, minus, plus
from kibitz.games.catan.roads import road_length


class Phase(StrEnum):
    """The part of the game that is being played, such as discarding.

    A member's value is also the `kind` of the question that a seat is asked at that point.
    """

    OPENING = "opening"
    ROLL = "roll"
    DISCARD = "discard"
    ROBBER = "robber"
    TURN = "turn"
    ANSWER = "answer"
    PICK = "pick"
    OVER = "over"


class CatanState:
    """The board, the hands and the progress of the turn.

    Every list is indexed by seat and holds only immutable values, so that copying the state is
    cheap. Sets of corners and of edges are bit masks.
    """

    def __init__(self, options: CatanOptions) -> None:
        seats = options.seats
        self.options = options
        self.seats = range(seats)
        self.island = island_of((), ())
        self.robber = ""

        self.settlements = [0] * seats
        self.cities = [0] * seats
        self.roads = [0] * seats
        self.reach = [0] * seats
        """The corners that a seat's roads and buildings touch."""
        self.built = self.crowded = self.paved = 0
        """`built` is the corners that have a building, `crowded` is those corners and their
        neighbours, and `paved` is the edges that have a road.
        """
        self.lengths = [0] * seats
        self.income = [NOTHING] * seats
        """The cards that each seat's buildings collect in 36 average rolls, ignoring the robber."""
        self.rates: list[Cards] = [(4, 4, 4, 4, 4)] * seats

        self.bank = c.BANK
        self.hands = [NOTHING] * seats
        """The cards that each seat is known to hold.

        After a theft that the viewer did not see, they may add up to fewer than the seat's entry in
        `counts`.
        """
        self.counts = [0] * seats
        self.robbed_hand = NOTHING
        """The cards that the latest victim of the robber was known to hold just before the
        theft.
        """

        self.deck: tuple[str, ...] = ()
        self.deck_size = len(c.DECK)
        self.developments: list[tuple[str, ...]] = [()] * seats
        """Each seat's unplayed development cards, oldest first.

        In a seat's view, only its own cards are filled in.
        """
        self.face_down = [0] * seats
        self.played: tuple[str, ...] = ()
        self.knights = [0] * seats
        self.longest_road: int | None = None
        self.largest_army: int | None = None

        self.phase = Phase.OPENING
        self.turn = self.active = self.bought = 0
        self.card_played = False
        self.dice: tuple[int, int] | None = None
        self.offers: tuple[ev.Offered, ...] = ()
        """The trade offers made in this turn."""
        self.awaited: tuple[int, ...] = ()
        """The seats that have yet to discard, or to answer an offer."""
        self.deals: tuple[ev.Traded, ...] = ()
        """The trades that the active seat can pick from, given the answers to its latest offer."""

        self.produced = [0] * seats
        self.expected = (0,) * seats
        """How many cards the dice were expected to give each seat so far, in 36ths of a card."""
        self._flow = (0,) * seats
        """How much each roll adds to `expected`, given the current buildings and robber."""
        self.ended: ev.Ended | None = None

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__ = fields = self.__dict__.copy()
        for key in _LISTS:
            fields[key] = fields[key].copy()
        return twin

    def without_secrets(self, seat: int) -> Self:
        """Copies the state without the deck or the other seats' cards, so that checking a move
        against the copy cannot reveal them.
        """
        twin = self.copy()
        twin.deck, twin.robbed_hand = (), NOTHING
        twin.hands, twin.developments = [NOTHING] * len(self.seats), [()] * len(self.seats)
        twin.hands[seat], twin.developments[seat] = self.hands[seat], self.developments[seat]
        return twin

    def others(self, seat: int) -> list[int]:
        """The other seats in turn order, starting with the one after `seat`."""
        return [*self.seats[seat + 1 :], *self.seats[:seat]]

    def blocked(self, seat: int) -> int:
        """The corners with another seat's building."""
        return self.built ^ (self.settlements[seat] | self.cities[seat])

    def share(self, seat: int, letter: str) -> int:
        """How many cards the hex `letter` pays the seat when its number is rolled."""
        return _share(RIM_BITS[letter], self.settlements[seat], self.cities[seat])

    def shown_points(self, seat: int) -> int:
        awards = (self.longest_road == seat) + (self.largest_army == seat)
        return self.settlements[seat].bit_count() + 2 * (self.cities[seat].bit_count() + awards)

    def points(self, seat: int) -> int:
        return self.shown_points(seat) + self.developments[seat].count(c.VICTORY_POINT)

    def playable(self, seat: int) -> tuple[str, ...]:
        """The development cards that the active seat held before this turn, or none if it has
        already played a card this turn.
        """
        held = self.developments[seat]
        return () if self.card_played else held[: self.face_down[seat] - self.bought]

    @property
    def agreed(self) -> bool:
        """Whether exactly one seat accepted the latest offer, and no seat made a counter-offer on
        other terms. The trade is then made with no further choice.
        """
        terms = [(deal.give, deal.get) for deal in self.deals]
        return self.phase is Phase.PICK and terms == [(self.offers[-1].give, self.offers[-1].get)]

    def apply(self, event: Event) -> None:
        match event:
            case ev.TurnBegan(seat, number):
                self.phase, self.active, self.turn = Phase.ROLL, seat, number
                self.bought, self.card_played, self.offers = 0, False, ()
            case ev.Rolled():
                self._roll(event)
            case ev.BankTraded(seat, give, get):
                self._pay(seat, give)
                self._collect(seat, get)
            case ev.RoadBuilt(seat, edge):
                self._pay(seat, NOTHING if self.phase is Phase.OPENING else c.ROAD)
                self._pave(seat, edge)
            case ev.Settled(seat, corner):
                self._pay(seat, NOTHING if self.phase is Phase.OPENING else c.SETTLEMENT)
                self._settle(seat, corner)
            case ev.CityBuilt(seat, corner):
                self._pay(seat, c.CITY)
                self.settlements[seat] ^= 1 << corner
                self.cities[seat] |= 1 << corner
                self._add_income(seat, corner)
            case ev.RobberMoved():
                self._move_robber(event)
            case ev.Stolen(thief, victim, resource):
                card = c.only(RESOURCES.index(resource))
                self.hands[thief] = plus(self.hands[thief], card)
                self.hands[victim] = beyond(self.robbed_hand, card)
            case ev.Discarded(seat, cards):
                self._pay(seat, cards)
                self._answered(seat, Phase.ROBBER)
            case ev.Collected(seat, cards):
                self._collect(seat, cards)
            case ev.Awarded(c.LONGEST_ROAD, seat):
                self.longest_road = seat
            case ev.Awarded(c.LARGEST_ARMY, seat):
                self.largest_army = seat
            case ev.BoardLaid(hexes, ports):
                self.island = island_of(hexes, ports)
                self.robber = next(each.letter for each in hexes if each.land == DESERT)
            case ev.Ended():
                self.phase, self.ended = Phase.OVER, event
            case ev.RoundEnded():
                pass
            case _:
                self._apply_development(event)
                self._apply_bargaining(event)

    def _apply_development(self, event: Event) -> None:
        match event:
            case ev.Shuffled(deck):
                self.deck = deck
            case ev.Bought(seat):
                self._pay(seat, c.DEVELOPMENT)
                self.deck_size -= 1
                self.face_down[seat] += 1
                self.bought += 1
            case ev.Drew(seat, card):
                self.developments[seat] += (card,)
                self.deck = self.deck[1:]
            case ev.RoadBuildingPlayed(seat, edges):
                self._play(seat, c.ROAD_BUILDING)
                for edge in edges:
                    self._pave(seat, edge)
            case ev.PlentyPlayed(seat, cards):
                self._play(seat, c.YEAR_OF_PLENTY)
                self._collect(seat, cards)
            case ev.MonopolyPlayed(seat):
                self._play(seat, c.MONOPOLY)
            case ev.Surrendered(taker, resource, counts):
                for seat, count in enumerate(counts):
                    self._hand_over(seat, taker, c.only(RESOURCES.index(resource), count))

    def _apply_bargaining(self, event: Event) -> None:
        match event:
            case ev.Offered(seat, to):
                self.phase, self.deals = Phase.ANSWER, ()
                self.offers += (event,)
                self.awaited = tuple(self.others(seat)) if to is None else (to,)
            case ev.Accepted(seat):
                offer = self.offers[-1]
                self.deals += (ev.Traded(self.active, seat, offer.give, offer.get),)
                self._answered(seat, Phase.PICK)
            case ev.Countered(seat, give, get):
                self.deals += (ev.Traded(self.active, seat, get, give),)
                self._answered(seat, Phase.PICK)
            case ev.Declined(seat):
                self._answered(seat, Phase.PICK if self.deals else Phase.TURN)
            case ev.Traded(seat, partner, give, get):
                self._hand_over(seat, partner, give)
                self._hand_over(partner, seat, get)
                self.phase, self.deals = Phase.TURN, ()
            case ev.Withdrew():
                self.phase, self.deals = Phase.TURN, ()

    def _answered(self, seat: int, then: Phase) -> None:
        self.awaited = tuple(other for other in self.awaited if other != seat)
        if not self.awaited:
            self.phase = then

    def _roll(self, roll: ev.Rolled) -> None:
        self.phase, self.dice, total = Phase.TURN, roll.dice, sum(roll.dice)
        for payout in roll.payouts:
            self._collect(payout.seat, payout.cards)
        self.expected = tuple(map(add, self.expected, self._flow))
        owed = self.owed(total) if roll.short else roll.payouts
        for payout in owed:
            self.produced[payout.seat] += sum(payout.cards)
        if total == 7:
            self.awaited = tuple(seat for seat in self.seats if self.counts[seat] > c.SAFE_HAND)
            self.phase = Phase.DISCARD if self.awaited else Phase.ROBBER

    def owed(self, total: int) -> tuple[ev.Collected, ...]:
        """The cards that each seat is owed when `total` is rolled, whether or not the bank has
        them.
        """
        hexes, rims = self.island.producing(total, self.robber)
        payouts = []
        for seat in self.seats:
            settlements, cities = self.settlements[seat] & rims, self.cities[seat] & rims
            if settlements or cities:
                payouts.append(_payout(seat, hexes, settlements, cities))
        return tuple(payouts)

    def _move_robber(self, move: ev.RobberMoved) -> None:
        self.robber = move.hex
        self._reckon_flow()
        if move.knight:
            self._play(move.seat, c.KNIGHT)
            self.knights[move.seat] += 1
        else:
            self.phase = Phase.TURN
        if move.victim is not None:
            # The stolen card could be any resource, so the victim is now known to hold one fewer of
            # each. The thief and the victim then get a `Stolen` event, which names the card and
            # corrects this.
            self.robbed_hand = self.hands[move.victim]
            self.hands[move.victim] = beyond(self.hands[move.victim], (1, 1, 1, 1, 1))
            self.counts[move.victim] -= 1
            self.counts[move.seat] += 1

    def _pave(self, seat: int, edge: Edge) -> None:
        self.roads[seat] |= EDGE_BIT[edge]
        self.paved |= EDGE_BIT[edge]
        self.reach[seat] |= 1 << edge[0] | 1 << edge[1]
        self._measure(seat)

    def _settle(self, seat: int, corner: int) -> None:
        self.settlements[seat] |= 1 << corner
        self.reach[seat] |= 1 << corner
        self.built |= 1 << corner
        self.crowded |= TOO_CLOSE[corner]
        self._add_income(seat, corner)
        self.rates[seat] = self.island.rates_with(self.rates[seat], corner)
        for other in self.others(seat):
            if self.roads[other] & EDGES_AT[corner]:
                self._measure(other)

    def _add_income(self, seat: int, corner: int) -> None:
        self.income[seat] = plus(self.income[seat], self.island.yields[corner])
        self._reckon_flow()

    def _reckon_flow(self) -> None:
        robbed = dots(self.island.hex[self.robber].number)
        self._flow = tuple(
            [sum(self.income[seat]) - robbed * self.share(seat, self.robber) for seat in self.seats]
        )

    def _measure(self, seat: int) -> None:
        self.lengths[seat] = road_length(self.roads[seat], self.blocked(seat) & self.reach[seat])

    def _play(self, seat: int, card: str) -> None:
        held = self.developments[seat]
        if card in held:
            at = held.index(card)
            self.developments[seat] = held[:at] + held[at + 1 :]
        self.face_down[seat] -= 1
        self.played += (card,)
        self.card_played = True

    def _collect(self, seat: int, cards: Cards) -> None:
        self.bank = minus(self.bank, cards)
        self.hands[seat] = plus(self.hands[seat], cards)
        self.counts[seat] += sum(cards)

    def _pay(self, seat: int, cards: Cards) -> None:
        self.bank = plus(self.bank, cards)
        self.hands[seat] = beyond(self.hands[seat], cards)
        self.counts[seat] -= sum(cards)

    def _hand_over(self, giver: int, taker: int, cards: Cards) -> None:
        self._pay(giver, cards)
        self._collect(taker, cards)


def _share(rim: int, settlements: int, cities: int) -> int:
    return (settlements & rim).bit_count() + 2 * (cities & rim).bit_count()


@lru_cache(maxsize=4096)
def _payout(
    seat: int, hexes: tuple[tuple[int, int], ...], settlements: int, cities: int
) -> ev.Collected:
    cards = [*NOTHING]
    for kind, rim in hexes:
        cards[kind] += _share(rim, settlements, cities)
    return ev.Collected(seat, tuple(cards))


_FRESH = vars(CatanState(CatanOptions.parse({}, "catan")))
_LISTS = [key for key, value in _FRESH.items() if isinstance(value, list)]
