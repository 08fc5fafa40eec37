"""Mafia's own events.

MafiaBench has notes rewritten after the introductions, the execution and the kill, so those close
a round. It also does so between each talk and its vote; here the vote sees the talk itself.
"""

from dataclasses import dataclass

from kibitz.core import Event
from kibitz.kit.town.events import Killed


@dataclass(frozen=True)
class IntroductionsEnded(Event):
    closes_round = True

    def text(self) -> str:
        return "The introductions are over."


@dataclass(frozen=True)
class Murdered(Killed):
    closes_round = True
