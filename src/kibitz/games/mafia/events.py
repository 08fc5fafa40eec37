"""The events that Mafia has besides those it shares with Werewolf.

Players rewrite their notes whenever a round ends. As in MafiaBench, a round ends after the
introductions, each execution and each night's kill. MafiaBench also rewrites notes between a
discussion and its vote. Kibitz does not, so voters see the discussion in full.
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
