"""The suite that every game must pass, and tools for testing rules.

class TestCoup(GameSuite):
    game = find("coup")
    golden = Path(__file__).parent / "golden"

    def may_differ(self, seat, event): ...
"""

from kibitz.testing.scripts import (
    Policy,
    at_random,
    dealing,
    experiences,
    play_out,
    stacked,
    steps,
    with_bots,
)
from kibitz.testing.suite import GameSuite

__all__ = [
    "GameSuite",
    "Policy",
    "at_random",
    "dealing",
    "experiences",
    "play_out",
    "stacked",
    "steps",
    "with_bots",
]
