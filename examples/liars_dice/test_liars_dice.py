from pathlib import Path

from liars_dice import Challenged, Rolled

from kibitz.games import find
from kibitz.testing import GameSuite


class TestLiarsDice(GameSuite):
    game = find("liars_dice")
    golden = Path(__file__).parent
    variants = ({}, {"seats": 2, "dice": 1})

    def may_differ(self, seat, event):
        return isinstance(event, Challenged) or (isinstance(event, Rolled) and event.seat == seat)

    def check(self, match):
        assert all(len(cup) == match.state.dice[seat] for seat, cup in match.state.cups.items())
