"""The grader is fitted on a second, faster Coup, which has to be the same game."""

import numpy as np
import pytest

from support.coup_table import COUP
from tools import coup_fit
from tools import coup_simulator as sim

from kibitz import Match
from kibitz.core import Chance
from kibitz.games.coup import features, knowledge, moves, network
from kibitz.games.coup.cards import CHARACTERS


def described(seats, turn):
    row = [0.0] * features.WIDTH
    features.describe(seats, turn, row)
    return row


def counted(cards):
    return [cards.count(card) for card in CHARACTERS]


@pytest.mark.parametrize("late_block", [True, False])
@pytest.mark.parametrize("size", [2, 3, 4, 6])
def test_the_simulator_asks_what_the_rules_ask_and_shows_a_seat_only_its_view(size, late_block):
    for seed in map(str, range(6)):
        match = Match(COUP, seed, {"seats": size, "block_after_challenge": late_block})
        records, turn = np.zeros(size, sim.SEAT), np.zeros(1, sim.TURN).view(np.recarray)[0]
        seats, chance, legal = list(records.view(np.recarray)), Chance(seed, "test"), {}
        turn.luck, turn.block_after_challenge = 1, late_block
        sim.deal(seats, turn)
        while match.outcome is None:
            ((seat, asked),), state = match.pending.items(), match.state
            # The two draw different cards, so the real ones are put in their place.
            assert list(records["hand"].sum(1)) == [len(hand) for hand in state.hands]
            assert list(records["hand"].sum(0) + turn.deck + turn.face_up) == [3] * 5
            records["hand"], turn.deck = [counted(h) for h in state.hands], counted(state.deck)

            assert (turn.asked, moves.QUESTIONS[turn.question]) == (seat, asked.kind)
            numbers = {each: moves.number_of(each, state.after(seat)) for each in asked.options}
            count = sim.list_moves(seats, turn, legal)
            assert [legal[at] for at in range(count)] == sorted(numbers.values())
            view = match.view(seat)
            assert described(seats, turn) == pytest.approx(described(*knowledge.known(view, asked)))

            action = COUP.bots[chance.pick(["random", "bluffer"])](view, asked, chance)
            match.submit(seat, action)
            sim.answer(seats, turn, numbers[action])
        assert turn.question == sim.OVER


def test_the_slopes_are_those_of_the_network():
    rng = np.random.default_rng(0)
    layers = [(rng.normal(size=shape), rng.normal(size=shape[1])) for shape in [(4, 5), (5, 3)]]
    rows, errors = rng.normal(size=(6, 4)), rng.normal(size=(6, 3))
    found = network.activations(layers, rows)
    slopes = coup_fit.slopes_of(layers, found, errors)
    for part, slope in zip([part for layer in layers for part in layer], slopes, strict=True):
        nudge = 1e-7 * rng.normal(size=part.shape)
        part += nudge
        change = (errors * (network.activations(layers, rows)[-1] - found[-1])).sum()
        part -= nudge
        assert change == pytest.approx((slope * nudge).sum(), rel=1e-4)
