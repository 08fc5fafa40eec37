from collections import Counter
from pathlib import Path

from kibitz.games import find
from kibitz.games.coup import events as ev
from kibitz.testing import GameSuite


class TestCoup(GameSuite):
    game = find("coup")
    golden = Path(__file__).parent
    variants = ({}, {"seats": 6}, {"seats": 4, "auto_reveal": True}, {"seats": 2, "talk": True})

    def may_differ(self, seat, event):
        own_draw = isinstance(event, ev.Drew) and event.seat == seat
        return own_draw or isinstance(event, ev.Showed | ev.Conceded | ev.Lost)

    def check(self, match):
        state = match.state
        cards = Counter(state.deck + [card for pile in state.hands + state.lost for card in pile])
        assert sorted(cards.values()) == [3] * 5
        assert min(state.coins) >= 0
        exchanging = {seat for seat, asked in match.pending.items() if asked.kind == "keep"}
        for seat in range(state.seats):
            assert len(state.hands[seat] + state.lost[seat]) == (4 if seat in exchanging else 2)
        assert len(state.deck) == 15 - 2 * state.seats - 2 * len(exchanging)
