"""Searches the purchases and bank trades of one turn, weighing them against saving up."""

from math import exp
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
_DEPTH = 4


class Plan(NamedTuple):
    value: float
    moves: tuple[Event, ...]


class Planner:
    """One position of the board, in which any hand can be valued."""

    def __init__(self, state: CatanState, seat: int, depth: int = _DEPTH) -> None:
        self.state, self.seat, self.depth = state, seat, depth
        self.goals = goals(state, seat)
        self.rates = state.rates[seat]
        self.pool = plus(state.bank, state.hands[seat])
        """The bank's cards and the seat's own, which only change places during a plan."""
        income, robbed = [*state.income[seat]], state.island.hex[state.robber]
        if robbed.number:
            lost = dots(robbed.number) * state.share(seat, robbed.letter)
            income[RESOURCES.index(robbed.land)] -= lost
        self.per_round = [(count + 0.5) * len(state.seats) / 36 for count in income]
        self.prices = [W.card + W.scarce_card * exp(-count / 6) for count in state.income[seat]]
        self._ahead = [
            (goal, net)
            for goal in self.goals
            if goal.kind != "step" and (net := (goal.gain - self._price(goal.cost)) * goal.odds) > 0
        ]
        self._after: dict[int, Planner] = {}
        self._plans: dict[Cards, Plan] = {}

    def _price(self, cards: Cards) -> float:
        return sum([count * price for count, price in zip(cards, self.prices, strict=True)])

    def keeping(self, hand: Cards) -> float:
        """The worth of ending the turn with `hand`: its cards, and the goals that they near."""
        by_kind = {"": 0.0, " ": 0.0}
        for goal, net in self._ahead:
            worth = net * self._nearness(hand, goal.cost)
            if worth > by_kind.get(goal.kind, 0):
                by_kind[goal.kind] = worth
        *_, second, best = sorted(by_kind.values())
        count = sum(hand)
        risk = W.seven * (count // 2) if count > c.SAFE_HAND else W.nearly_seven * max(0, count - 5)
        return self._price(hand) + best + W.second_goal * second - risk

    def _nearness(self, hand: Cards, cost: Cards) -> float:
        """Below 1, and less with each missing card and each round that it takes to collect them."""
        spare, rounds = minus(hand, cost), 0.0
        for _ in range(3):  # Newton's method: the balance is piecewise linear in the rounds.
            balance = slope = 0.0
            for count, income, rate in zip(spare, self.per_round, self.rates, strict=True):
                then = count + income * rounds
                share = 1 if then < 0 else W.spare / rate
                balance += then * share
                slope += income * share
            if balance > -0.01:
                break
            rounds -= balance / slope
        missing = -sum([count for count in spare if count < 0])
        return exp(-W.waiting * (1 + rounds) - W.missing * missing)

    def best(self, hand: Cards) -> Plan:
        if hand not in self._plans:
            self._plans[hand] = max(self._plans_for(hand), key=lambda plan: plan.value)
        return self._plans[hand]

    def _plans_for(self, hand: Cards) -> list[Plan]:
        plans = [Plan(self.keeping(hand), ())]
        for at, goal in enumerate(self.goals if self.depth else ()):
            if paid := self._paying(hand, goal.cost):
                trades, left = paid
                if self.state.points(self.seat) + goal.points >= c.TO_WIN:
                    return [Plan(WON, (*trades, *goal.moves))]
                rest = self._planner_after(at, goal).best(left)
                plans.append(Plan(goal.gain + rest.value, (*trades, *goal.moves, *rest.moves)))
        if sum(hand) > c.SAFE_HAND:
            plans += self._thinning(hand)
        return plans

    def _paying(self, hand: Cards, cost: Cards) -> tuple[list[Event], Cards] | None:
        """The bank trades that make `cost` affordable, and what is left after paying it."""
        if covers(hand, cost):
            return [], minus(hand, cost)
        missing, left = beyond(cost, hand), [*beyond(hand, cost)]
        if sum(left[k] // self.rates[k] for k in KINDS) < sum(missing):
            return None
        if not covers(self.pool, cost):
            return None
        trades: list[Event] = []
        for wanted in (kind for kind in KINDS for _ in range(missing[kind])):
            sellable = (kind for kind in KINDS if left[kind] >= self.rates[kind])
            sold = min(sellable, key=lambda k: (self.rates[k] * self.prices[k], -left[k]))
            left[sold] -= self.rates[sold]
            trades.append(ev.BankTraded(self.seat, only(sold, self.rates[sold]), only(wanted)))
        return trades, tuple(left)

    def _thinning(self, hand: Cards) -> list[Plan]:
        """Bank trades that buy nothing yet, but leave less for a seven to take."""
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
        return [Plan(rest.value - 0.001, (trade, *rest.moves))]

    def _planner_after(self, at: int, goal: Goal) -> "Planner":
        if at not in self._after:
            self._after[at] = self.after(goal)
        return self._after[at]

    def after(self, goal: Goal) -> "Planner":
        state = self.state.copy()
        for move in goal.moves:
            state.apply(move)
        if goal.points >= 2:
            state.longest_road = self.seat
        planner = Planner(state, self.seat, self.depth - 1)
        # Cards keep one price throughout, or plans of different lengths could not be compared.
        planner.pool, planner.prices = self.pool, self.prices
        return planner
