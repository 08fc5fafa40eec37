"""At a table with people, the clock must not tell who was awake. Time here is simulated."""

import asyncio
from random import Random
from types import SimpleNamespace

import pytest
from fake_provider import usual

from kibitz.core import Match
from kibitz.core.errors import Paused
from kibitz.experiment.tables import table_of
from kibitz.games import find
from kibitz.players.human import HumanPlayer
from kibitz.runner import match_loop as playing
from kibitz.runner import nights
from kibitz.runner.progress import Watcher
from kibitz.runner.run import run_experiment
from kibitz.testing.scripts import at_random

EVERY_POWER = "Doppelganger,Werewolf,Werewolf,Seer,Robber,Troublemaker,Drunk,Villager"


def wolves_left(match):
    return 2 - match.transcript(None).count("role was Wolf")


@pytest.mark.parametrize(
    ("game", "options", "wakings"),
    [
        ("onuw", {}, lambda _: 4),  # A lone wolf, Seer, Robber and Troublemaker.
        ("onuw", {"lone_wolf": False}, lambda _: 3),
        ("onuw", {"deck": EVERY_POWER}, lambda _: 7),  # The Doppelganger copies, then acts.
        ("mafia", {}, lambda _: 3),
        ("mafia", {"seats": 5, "mafia": 1}, lambda _: 1),
        ("werewolf", {}, lambda match: wolves_left(match) + 2),
        ("werewolf", {"seer": False}, lambda match: wolves_left(match) + 1),
    ],
)
def test_a_night_has_the_wakings_that_a_spectator_expects(game, options, wakings):
    for seed in map(str, range(30)):
        match, policy = Match(find(game), seed, options, paced=True), at_random(seed)
        expected = counted = unhushed = 0
        while not match.outcome:
            if match.lull:
                expected += wakings(match) if match.lull.dusk else 0
                counted, unhushed = counted + (not match.lull.dusk), 0
                match.go_on()
                continue
            unhushed += match.is_night
            assert unhushed <= match.is_night, "each night question has a waking of its own"
            assert all(asked.secret for asked in match.pending.values()) or not match.is_night
            for seat, decision in match.pending.items():
                match.submit(seat, policy(match, decision))
        assert counted == expected


class Evening(Watcher):
    """People who think for 7 seconds over a night question, and the length of each night."""

    def __init__(self, monkeypatch):
        self.now = self.woke = self.readied = 0
        self.dusk, self.lengths, self.packs = None, [], []
        for module in (nights, playing):
            monkeypatch.setattr(module, "monotonic", lambda: self.now)
        loop = SimpleNamespace(sleep=self.sleep, gather=asyncio.gather)
        monkeypatch.setattr(nights, "asyncio", loop)
        monkeypatch.setattr(nights, "_chance", Random(0))

    async def sleep(self, seconds):
        self.now += max(0, seconds)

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
                    self.now, self.woke = self.now + 7, self.woke + 1
                self.readied += waiting.decision.kind == "dusk"
                waiting.answer((waiting.decision.options or [""])[0])

        person = HumanPlayer(asked, seconds)
        return person

    def sit(self, folder, table, seconds, pauses=()):
        people = {n: self.person(seconds) for n, p in table.players.items() if p.is_person}
        assert asyncio.run(run_experiment(folder, lambda: table, self, people)) == list(pauses)


@pytest.mark.parametrize(("game", "allowed"), [("onuw", 40), ("mafia", 50), ("werewolf", 40)])
def test_the_first_night_is_as_long_whether_or_not_a_person_wakes(
    tmp_path, monkeypatch, game, allowed
):
    lengths = {True: [], False: []}
    for seed in map(str, range(12)):
        evening = Evening(monkeypatch)
        evening.sit(tmp_path / seed, table_of(game, {}, 2, [], seed=seed), 10)
        lengths[evening.woke > 0] += evening.lengths[:1]
    assert lengths[True] and lengths[False]
    first = lengths[False][0]
    assert allowed < first < 1.5 * allowed
    assert all(each == pytest.approx(first) for each in lengths[True] + lengths[False])


def test_a_night_that_is_broken_off_takes_all_its_time_again(tmp_path, monkeypatch):
    class Broken(Evening):
        async def sleep(self, seconds):
            await super().sleep(seconds)
            if self.now > 30:
                raise Paused("The power failed.")

    lengths = []
    for seed in map(str, range(8)):
        table = table_of("onuw", {}, 2, [], seed=seed)
        Broken(monkeypatch).sit(tmp_path / seed, table, 10, ["The power failed."])
        evening = Evening(monkeypatch)
        evening.sit(tmp_path / seed, table, 10)
        assert evening.readied == 2
        lengths += evening.lengths
    assert lengths[0] > 40 and lengths == pytest.approx(lengths[:1] * 8)


def test_one_person_among_bots_never_waits(tmp_path, monkeypatch):
    evening = Evening(monkeypatch)
    evening.sit(tmp_path, table_of("werewolf", {}, 1, [], seed="0"), 0)
    assert evening.lengths and evening.now == 7 * evening.woke


def test_a_waking_without_a_model_lasts_as_long_as_one_with(tmp_path, monkeypatch, fake, model):
    def slow(seen):
        evening.now += 20
        return usual(seen)

    fake.respond, rival, lone = slow, ("m", model(memory="full")), []
    for seed in map(str, range(4)):
        evening = Evening(monkeypatch)
        evening.sit(tmp_path / seed, table_of("mafia", {}, 1, [rival], seed=seed), 0)
        nights_of = zip(evening.lengths, evening.packs, strict=True)
        lone += [length for length, pack in nights_of if pack == 1]
    assert lone and min(lone) >= 3 * 20, "two whispers that nobody makes, and the kill"


def test_dawn_makes_up_for_wakings_before_any_model_was_heard(tmp_path, monkeypatch, fake, model):
    def slow(seen):
        evening.now += 20
        return usual(seen)

    fake.respond, lengths = slow, []
    for seed in map(str, range(8)):
        evening = Evening(monkeypatch)
        table = table_of("onuw", {"rounds": 0}, 1, [("m", model())], seed=seed)
        evening.sit(tmp_path / seed, table, 0)
        lengths += evening.lengths * any("Day breaks" not in seen.last for seen in fake.seen)
        fake.seen.clear()
    assert len(lengths) > 4 and lengths == pytest.approx([4 * 20] * len(lengths))
