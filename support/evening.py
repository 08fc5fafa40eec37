"""People who play through the nights of a game, for tests that measure each night."""

import asyncio
from random import Random

from support.clock import FakeClock

from kibitz.live import nights
from kibitz.live import play as playing
from kibitz.live.play import run_table
from kibitz.players.human import HumanPlayer
from kibitz.runner.progress import Watcher


class Evening(Watcher, FakeClock):
    """People who think for some seconds over a night question, and the length of each night."""

    def __init__(self, monkeypatch, thinking=7):
        FakeClock.__init__(self)
        self.woke = self.readied = 0
        self.thinking = thinking
        self.dusk, self.lengths, self.packs = None, [], []
        self.replace_time(monkeypatch, playing)
        self.replace_sleep(monkeypatch, nights)
        monkeypatch.setattr(nights, "_chance", Random(0))

    def moved(self, fixture, match):
        if match.is_night and self.dusk is None:
            self.dusk = self.now
            if fixture.game == "mafia":
                self.packs.append(len(match.state.living_pack()))
        elif not match.is_night and self.dusk is not None:
            self.lengths.append(self.now - self.dusk)
            self.dusk = None

    def person(self, seconds):
        def asked():
            if waiting := person.waiting:
                if self.dusk is not None and waiting.decision.kind != "dusk":
                    self.now, self.woke = self.now + self.thinking, self.woke + 1
                self.readied += waiting.decision.kind == "dusk"
                waiting.answer((waiting.decision.options or [""])[0])

        person = HumanPlayer(asked, seconds)
        return person

    def sit(self, folder, table, seconds, pauses=()):
        people = {n: self.person(seconds) for n, p in table.players.items() if p.is_person}
        assert asyncio.run(run_table(folder, table, self, people)) == list(pauses)
