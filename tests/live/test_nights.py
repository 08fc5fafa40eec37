"""At a table with people, the clock must not tell who was awake. Time here is simulated."""

import asyncio
import re
from collections import Counter

import pytest

from benchmarks.faults.night_observer import (
    CASES,
    Sleepless,
    best_guessing,
    has_a_power,
    last_night,
    over_this_tables_talk,
)
from support.evening import Evening
from support.simulated_time import StandIn, in_simulated_time, prompt_person

import kibitz
from kibitz import Match
from kibitz.core import seat_of
from kibitz.core.errors import Paused
from kibitz.core.players import Reply
from kibitz.experiment.tables import table_of
from kibitz.games import find
from kibitz.games.werewolf.events import Attacked
from kibitz.journal.reader import Journal
from kibitz.journal.replay import answered
from kibitz.live import nights
from kibitz.live.play import run_table
from kibitz.players.asking import Model
from kibitz.players.model import ModelPlayer
from kibitz.players.voiced import VoicedPlayer
from kibitz.runner.verify import verify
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


@pytest.mark.parametrize(("game", "allowed"), [("onuw", 50), ("mafia", 60), ("werewolf", 50)])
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


def test_a_person_who_takes_twice_the_time_does_not_hold_up_the_dawn(tmp_path, monkeypatch):
    lengths = {}
    for seed in map(str, range(24)):
        evening = Evening(monkeypatch, thinking=20)
        evening.sit(tmp_path / seed, table_of("onuw", {}, 2, [], seed=seed), 10)
        lengths.setdefault(evening.woke, []).extend(evening.lengths)
    assert len(lengths[1]) > 8 and lengths[1] == pytest.approx(lengths[0][:1] * len(lengths[1]))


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


@pytest.mark.parametrize("hidden", [True, False])
@pytest.mark.parametrize(("night", "longer", "guard", "without"), CASES)
def test_an_observer_cannot_tell_from_a_night_that_a_slow_model_woke(
    tmp_path, monkeypatch, night, longer, guard, without, hidden
):
    if not hidden:  # The same observer has to succeed where there is something to see.
        monkeypatch.setattr(guard, lambda *_, **__: without)
    count = 40 if hidden else 10
    seen = [last_night(tmp_path, monkeypatch, str(seed), night, longer) for seed in range(count)]
    assert 0.3 <= sum(woke for _, woke in seen) / count <= 0.7
    assert best_guessing(seen) < 0.72 if hidden else best_guessing(seen) == 1


@pytest.mark.parametrize(
    ("game", "calls"), [("onuw", [1, 1, 1, 1]), ("werewolf", [1, 1, 1, 1]), ("mafia", [1, 1, 2])]
)
def test_each_waking_makes_the_same_calls_whoever_is_awake(tmp_path, monkeypatch, game, calls):
    for seed in map(str, range(6)):
        model, watcher = StandIn("m", lambda: 10), Sleepless()
        table = table_of(game, {}, 1, [], seed=seed)
        players = dict.fromkeys(table.players, ModelPlayer(Model(model), "full"))
        players["human"] = prompt_person()
        playing = run_table(tmp_path / seed, table, watcher, players)
        in_simulated_time(playing, monkeypatch)
        wakings = Counter(round(asked.at) for asked in model.asked)
        assert [*wakings.values()][-len(calls) :] == calls
        assert watcher.lengths == [pytest.approx(10 * len(calls))]
        assert not verify(tmp_path / seed).problems


def test_a_night_that_is_resumed_is_as_long_whatever_a_models_role(tmp_path, monkeypatch):
    class Leaves(Sleepless):
        def moved(self, fixture, match):
            if len(match.passed) == 3:
                raise Paused("The person left.")

    lengths = {}
    for seed in map(str, range(8)):
        model = StandIn("m", lambda: 10 * over_this_tables_talk(model.asked[-1]))  # noqa: B023
        table = table_of("mafia", {}, 1, [], seed=seed)
        for watcher in (Leaves(), Sleepless()):
            players = dict.fromkeys(table.players, ModelPlayer(Model(model), "full"))
            players = {label: players[label] for label in list(players)[-3:]}
            players["human"] = prompt_person()
            monkeypatch.setattr(nights.NightClock, "_usual_call", lambda _: 0)
            playing = run_table(tmp_path / seed, table, watcher, players)
            in_simulated_time(playing, monkeypatch)
        woke = any(seat >= 5 for seat in watcher.match.state.pack)
        lengths.setdefault(woke, set()).add(round(watcher.lengths[0]))
    assert lengths == {True: {90}, False: {90}}


def test_a_first_night_that_is_resumed_does_not_tell_how_far_it_got(tmp_path, monkeypatch):
    class Leaves(Sleepless):
        def moved(self, fixture, match):
            if len(match.passed) == 4:
                raise Paused("The person left.")

    for seed in map(str, range(6)):
        table = table_of("onuw", {}, 1, [], seed=seed)
        for watcher in (Leaves(), Sleepless()):
            players = dict.fromkeys(table.players, ModelPlayer(Model(StandIn("m", lambda: 10))))
            players["human"] = prompt_person()
            playing = run_table(tmp_path / seed, table, watcher, players)
            in_simulated_time(playing, monkeypatch)
        assert watcher.lengths == [pytest.approx(40)]


def test_notes_lengthen_every_night_alike(tmp_path, monkeypatch):
    lengths = []
    for seed in map(str, range(6)):
        watcher, table = Sleepless(None), table_of("mafia", {}, 1, [], seed=seed)
        players = dict.fromkeys(table.players, ModelPlayer(Model(StandIn("m", lambda: 10))))
        players["human"] = prompt_person()
        playing = run_table(tmp_path / seed, table, watcher, players)
        in_simulated_time(playing, monkeypatch)
        lengths += watcher.lengths
    assert len(lengths) > 6 and set(map(round, lengths)) == {40}, "notes, two speeches and a vote"


def test_every_model_on_a_quest_is_called_good_or_evil(tmp_path, monkeypatch):
    for seed in map(str, range(6)):
        model, watcher = StandIn("m", lambda: 10), Sleepless()
        table = table_of("avalon", {"speeches": 0}, 1, [], seed=seed)
        players = dict.fromkeys(table.players, ModelPlayer(Model(model)))
        players["human"] = prompt_person()
        playing = run_table(tmp_path / seed, table, watcher, players)
        in_simulated_time(playing, monkeypatch)
        aboard = set(watcher.match.state.quests[0].team) - {list(table.players).index("human")}
        assert sum(asked.at == model.asked[-1].at for asked in model.asked) == len(aboard)
        assert watcher.lengths == [pytest.approx(10)]


def test_a_decoy_and_the_table_hear_nothing_of_each_other(tmp_path, monkeypatch):
    model, table = StandIn("m", lambda: 1), table_of("werewolf", {}, 1, [], seed="0")
    players = dict.fromkeys(table.players, ModelPlayer(Model(model), "full"))
    players["human"] = prompt_person()
    in_simulated_time(run_table(tmp_path, table, None, players), monkeypatch)
    with Journal(tmp_path) as journal:
        calls = [call for _, _, call in journal.calls("werewolf-1")]
    heard = {"check": set(), "move": set(), "decoy": set()}
    for call in calls:
        heard[call.purpose] |= set(re.findall('says: "(.+?)"', call.messages[-1]["content"]))
    assert heard["move"] == {"Indeed."} and heard["decoy"] and "Indeed." not in heard["decoy"]
    assert len(calls) == len(model.asked), "every call is stored"
    assert "decoy" not in kibitz.open(tmp_path).transcript("werewolf-1")


def test_a_night_is_as_long_whether_or_not_an_agent_wakes(tmp_path, monkeypatch):
    class Agent:
        async def decide(self, view, decision, context):
            seats.append(context.alias("seat"))
            await asyncio.sleep(30)
            return Reply(decision.options[0])

    lengths = {}
    for seed in map(str, range(8)):
        table, watcher, seats = table_of("werewolf", {}, 1, [], seed=seed), Sleepless(), []
        players = {"human": prompt_person(), "bot/baseline": Agent()}
        playing = run_table(tmp_path / seed, table, watcher, players)
        in_simulated_time(playing, monkeypatch)
        woke = has_a_power(watcher.match, table, "bot/baseline")
        lengths.setdefault(woke, set()).add(round(watcher.lengths[0]))
        assert len(set(seats)) == 4, "a decoy is no part of the memory of the agent's own seat"
    assert lengths == {True: {4 * 30}, False: {4 * 30}}


def test_a_catan_seat_with_nothing_to_buy_is_asked_like_any_other(tmp_path, monkeypatch):
    """Or its instant `end` would tell that a stolen card completes no purchase."""
    asked, person = [], prompt_person()
    answer = person.decide

    async def decide(view, decision, context):
        asked.append(decision)
        return await answer(view, decision, context)

    person.decide = decide
    table = table_of("catan", {"offers": 0, "max_turns": 40}, 1, [], seed="s", seat=0)
    in_simulated_time(run_table(tmp_path, table, None, {"human": person}), monkeypatch)
    with Journal(tmp_path) as journal:
        (played,) = journal.matches()
        match, expected = Match("catan", played.fixture.seed, played.fixture.options), 0
        for decision, _ in answered(match, played.fixture, journal.answers("catan-1")):
            expected += (
                decision.seat == 0
                and decision.forced
                and match.state.counts[0] > 1
                and decision.options == ("end",)
            )
    assert sum(decision.forced for decision in asked) == expected > 0
    assert not verify(tmp_path).problems


def test_a_voiced_bot_takes_no_time_at_night_asleep_or_awake(tmp_path, monkeypatch):
    for seed in map(str, range(4)):
        table, watcher = table_of("werewolf", {}, 1, [], seed=seed), Sleepless()
        voiced = VoicedPlayer(Model(StandIn("m", lambda: 10)), "gaslighter")
        players = {"human": prompt_person(), "bot/baseline": voiced}
        playing = run_table(tmp_path / seed, table, watcher, players)
        in_simulated_time(playing, monkeypatch)
        assert watcher.lengths == [0]


def test_the_second_of_two_wolves_is_told_that_the_first_name_stands():
    match = Match("werewolf", "s")
    (first,) = match.pending.values()
    assert not match.game.hints(match.view(first.seat), first)
    match.submit(first.seat, victim := first.options[0])
    (second,) = match.pending.values()
    assert "whatever you choose" in match.game.hints(match.view(second.seat), second)[victim]
    match.submit(second.seat, second.options[1])
    attacks = [told.event for told in match.log if isinstance(told.event, Attacked)]
    assert attacks == [Attacked(seat_of(victim))]
