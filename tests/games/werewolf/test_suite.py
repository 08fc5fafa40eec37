from pathlib import Path

from support.town_scripts import check_town, is_public_news

from kibitz.games import find
from kibitz.games.werewolf import events as ev
from kibitz.kit.town.events import Dealt, Executed
from kibitz.testing import GameSuite


def audience_of(event, wolves):
    if isinstance(event, ev.Checked | ev.Protected):
        return (event.seat,)
    return wolves if isinstance(event, ev.Proposed | ev.Attacked) else None


class TestWerewolf(GameSuite):
    game = find("werewolf")
    golden = Path(__file__).parent
    variants = (
        {},
        {"seats": 12, "wolves": 3},
        {"seats": 4, "wolves": 1},
        {"seats": 6, "wolves": 1, "seer": False, "doctor": False},
    )
    matches = 8

    def may_differ(self, seat, event):
        """`check` holds proposals to the living Wolves."""
        own = isinstance(event, Dealt | ev.Checked) and event.seat == seat
        return own or is_public_news(event) or isinstance(event, Executed | ev.Saved | ev.Proposed)

    def check(self, match):
        check_town(match, audience_of)
