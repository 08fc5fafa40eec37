from pathlib import Path

from support.town_scripts import check_town, is_public_news

from kibitz.games import find
from kibitz.kit.talk import Said
from kibitz.kit.town.events import Dealt
from kibitz.testing import GameSuite


class TestMafia(GameSuite):
    game = find("mafia")
    golden = Path(__file__).parent
    variants = ({}, {"seats": 12, "mafia": 3}, {"seats": 3, "mafia": 1}, {"seats": 6, "mafia": 1})
    matches = 8

    def may_differ(self, seat, event):
        """`check` holds private talk and ballots to the living mafia."""
        own_role = isinstance(event, Dealt) and event.seat == seat
        return own_role or is_public_news(event) or (isinstance(event, Said) and event.private)

    def check(self, match):
        check_town(match)
