from pathlib import Path

from kibitz.games import find
from kibitz.testing import GameSuite


class TestConnectFour(GameSuite):
    game = find("connect_four")
    golden = Path(__file__).parent
    variants = ({}, {"opening": ["C4", "C3"], "talk": True})
    has_secrets = False
    matches = 3
