from pathlib import Path

from kibitz.games import find
from kibitz.games.onuw import events as ev
from kibitz.kit.ballots import Voted
from kibitz.testing import GameSuite

EVERY_ROLE = (
    "Doppelganger,Werewolf,Minion,Mason,Mason,Seer,Robber,Troublemaker,Drunk,Insomniac,Hunter,"
    "Tanner,Villager"
)


class TestOneNight(GameSuite):
    game = find("onuw")
    golden = Path(__file__).parent
    variants = ({}, {"seats": 3}, {"seats": 10, "rounds": 1}, {"deck": EVERY_ROLE, "rounds": 1})

    def may_differ(self, seat, event):
        own_night = isinstance(event, ev.Dealt | ev.Copied | ev.Met | ev.Saw) and event.seat == seat
        return own_night or isinstance(event, Voted | ev.Shot | ev.Revealed)

    def check(self, match):
        assert sorted(match.state.cards.values()) == sorted(match.options.cards)
