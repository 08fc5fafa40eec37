"""Searches the purchases and bank trades of one turn, and weighs them against saving the cards."""

from functools import lru_cache
from math import exp
from operator import floordiv, mul
from typing import NamedTuple

from kibitz.core import Event
from kibitz.games.catan import cards as c
from kibitz.games.catan import events as ev
from kibitz.games.catan.baseline.goals import Goal, goals
from kibitz.games.catan.baseline.weights import WEIGHTS as W
from kibitz.games.catan.board import dots
from kibitz.games.catan.cards import KINDS, RESOURCES, Cards, beyond, covers, minus, only, plus
from kibitz.games.catan.state import CatanState

WON = 100.0
_MOST_POSITIONS = 30


class Spending(NamedTuple):
    value: float
    moves: tuple[Event, ...]


class Spender:
    """Finds the best way for a seat to spend any given hand, in one position of the board."""

    def __init__(self, state: CatanState, seat: int, root: "Spender | None" = None) -> None:
        """A `Spender` values one position of the board, and a search makes a new one for each
        position that it reaches.

        `root` is the `Spender` that the search began with, or None to begin a new search.
        """
        self.state, self.seat = state, seat
        self.goals = goals(state, seat)
        self.rates = state.rates[seat]
        self.pool: Cards = root.pool if root else plus(state.bank, state.hands[seat])
        """The bank's cards plus the seat's own. Building and bank trades do not change this sum."""
        income, robbed = [*state.income[seat]], state.island.hex[state.robber]
        if robbed.number:
            lost = dots(robbed.number) * state.share(seat, robbed.letter)
            income[RESOURCES.index(robbed.land)] -= lost
        self.per_round = tuple([(count + 0.5) * len(state.seats) / 36 for count in income])
        prices = [W.card + W.scarce_card * exp(-count / 6) for count in state.income[seat]]
        self.prices: list[float] = root.prices if root else prices
        """What a card of each resource is worth.

        The prices stay fixed throughout a search, so that longer and shorter sequences of moves can
        be compared.
        """
        self._ahead = [
            (goal, net)
            for goal in self.goals
            if goal.kind != "step" and (net := (goal.gain - self._price(goal.cost)) * goal.odds) > 0
        ]
        self._ahead.sort(key=lambda pair: -pair[1])
        self._after: dict[int, Spender] = {}
        self._reached: dict[tuple[int, ...], Spender] = root._reached if root else {}
        """The `Spender` for each position that the search has reached.

        The whole search shares it, so that the same purchases in a different order are searched
        only once.
        """
        self._best: dict[Cards, Spending] = {}

    def _price(self, cards: Cards) -> float:
        return float(sum(map(mul, cards, self.prices)))

    def keeping(self, hand: Cards) -> float:
        """The value of ending the turn with `hand`.

        It counts the cards, how near they bring the best two kinds of purchase, and the risk of
        losing cards to a seven.
        """
        by_kind: dict[str, float] = {}
        for goal, net in self._ahead:
            known = by_kind.get(goal.kind, 0)
            if net > known:
                nearness = _nearness(minus(hand, goal.cost), self.per_round, self.rates)
                by_kind[goal.kind] = max(known, net * nearness)
        *_, second, best = 0, 0, *sorted(by_kind.values())
        count = sum(hand)
        risk = W.seven * (count // 2) if count > c.SAFE_HAND else W.nearly_seven * max(0, count - 5)
        return self._price(hand) + best + W.second_goal * second - risk

    def best(self, hand: Cards) -> Spending:
        if hand not in self._best:
            self._best[hand] = max(self._choices_for(hand), key=lambda choice: choice.value)
        return self._best[hand]

    def _choices_for(self, hand: Cards) -> list[Spending]:
        choices = [Spending(self.keeping(hand), ())]
        for at, goal in enumerate(self.goals):
            if paid := self._paying(hand, goal.cost):
                trades, left = paid
                if self.state.points(self.seat) + goal.points >= c.TO_WIN:
                    return [Spending(WON, (*trades, *goal.moves))]
                if at not in self._after and len(self._reached) >= _MOST_POSITIONS:
                    rest = Spending(self._price(left), ())
                else:
                    rest = self._spender_after(at, goal).best(left)
                choices.append(
                    Spending(goal.gain + rest.value, (*trades, *goal.moves, *rest.moves))
                )
        if sum(hand) > c.SAFE_HAND:
            choices += self._thinning(hand)
        return choices

    def _paying(self, hand: Cards, cost: Cards) -> tuple[list[Event], Cards] | None:
        """Returns the bank trades that let `hand` pay `cost`, and the cards left after paying.

        Returns None if the cost cannot be met.
        """
        if covers(hand, cost):
            return [], minus(hand, cost)
        missing, left = beyond(cost, hand), [*beyond(hand, cost)]
        if sum(map(floordiv, left, self.rates)) < sum(missing) or not covers(self.pool, cost):
            return None
        trades: list[Event] = []
        for wanted in (kind for kind in KINDS for _ in range(missing[kind])):
            sellable = (kind for kind in KINDS if left[kind] >= self.rates[kind])
            sold = min(sellable, key=lambda k: (self.rates[k] * self.prices[k], -left[k]))
            left[sold] -= self.rates[sold]
            trades.append(ev.BankTraded(self.seat, only(sold, self.rates[sold]), only(wanted)))
        return trades, tuple(left)

    def _thinning(self, hand: Cards) -> list[Spending]:
        """Finds the best bank trade that only shrinks the hand, so that a seven would take fewer
        cards.
        """
        trades = [
            ev.BankTraded(self.seat, only(sold, self.rates[sold]), only(wanted))
            for sold in KINDS
            for wanted in KINDS
            if hand[sold] >= self.rates[sold] and hand[wanted] < min(3, self.pool[wanted])
            if sold != wanted
        ]
        if not trades:
            return []
        left = {trade: plus(minus(hand, trade.give), trade.get) for trade in trades}
        trade = max(trades, key=lambda each: self.keeping(left[each]))
        rest = self.best(left[trade])
        return [Spending(rest.value - 0.001, (trade, *rest.moves))]

    def _spender_after(self, at: int, goal: Goal) -> "Spender":
        if at not in self._after:
            state, seat = self.state.copy(), self.seat
            for move in goal.moves:
                state.apply(move)
            if goal.points >= 2:
                state.longest_road = seat
            key = (state.roads[seat], state.settlements[seat], state.cities[seat], state.bought)
            if key not in self._reached:
                self._reached[key] = Spender(state, seat, self)
            self._after[at] = self._reached[key]
        return self._after[at]


@lru_cache(maxsize=16_384)
def _nearness(spare: Cards, per_round: tuple[float, ...], rates: Cards) -> float:
    """Scores how soon a purchase will be affordable, between 0 and 1.

    `spare` is the hand minus the cost, so a negative count is a missing card. The score falls with
    each missing card, and with each round needed to collect them.
    """
    rounds = 0.0
    # Newton's method finds how many rounds of income cover the missing cards. Three steps are
    # enough, because the balance is piecewise linear in the number of rounds.
    for _ in range(3):
        balance = slope = 0.0
        for count, income, rate in zip(spare, per_round, rates, strict=True):
            then = count + income * rounds
            share = 1 if then < 0 else W.spare / rate
            balance += then * share
            slope += income * share
        if balance > -0.01:
            break
        rounds -= balance / slope
    missing = -sum([count for count in spare if count < 0])
    return exp(-W.waiting * (1 + rounds) - W.missing * missing)
