"""Models answer people out of turn, within bounds. Time here is simulated."""

import asyncio
from contextlib import suppress

import pytest

from support.simulated_time import StandIn, in_simulated_time

from kibitz.core import Remark, name, names
from kibitz.core.errors import PlayerPaused
from kibitz.experiment.loading import Flags
from kibitz.experiment.tables import table_of
from kibitz.jobs.fork import fork
from kibitz.journal.reader import Journal
from kibitz.kit.talk import Remarked
from kibitz.live.play import run_table
from kibitz.players.asking import Model
from kibitz.players.human import HumanPlayer
from kibitz.players.model import ModelPlayer
from kibitz.runner.progress import Watcher
from kibitz.runner.verify import verify


class Sitting(Watcher):
    """Ann is a person, who acts when a test says so. Every other seat has the one model."""

    def __init__(self, folder, monkeypatch, model, game="coup", seed="s", budget=None, **options):
        self.folder, self.monkeypatch, self.model = folder, monkeypatch, model
        options |= {"talk": True} if game == "hex_7x7" else {}
        self.table = table_of(game, options, 1, [], seed=seed, seat=0, budget=budget)
        self.match, self.times = None, {}

    def moved(self, fixture, match):
        self.match = match
        for at in range(len(match.log)):
            self.times.setdefault(at, asyncio.get_running_loop().time())

    def play(self, script, memory=None):
        async def sit():
            self.ann = HumanPlayer(lambda: None)
            players = dict.fromkeys(self.table.players, ModelPlayer(Model(self.model), memory))
            players["human"] = self.ann
            run = run_table(self.folder, self.table, self, players)
            self.playing = asyncio.create_task(run)
            await self.turn()
            await script(self)
            self.playing.cancel()
            with suppress(asyncio.CancelledError):
                await self.playing

        in_simulated_time(sit(), self.monkeypatch)
        assert not verify(self.folder).problems
        return self

    async def turn(self):
        while not (self.ann.waiting or self.playing.done()):
            await asyncio.sleep(0.1)

    async def move(self):
        self.ann.waiting.answer((self.ann.waiting.decision.options or [""])[0])
        await asyncio.sleep(0.1)
        await self.turn()

    async def say(self, words, to=None, wait=100):
        await self.ann.say(Remark(0, words, to))
        await asyncio.sleep(wait)

    async def finish(self):
        while not self.playing.done():
            await self.move()

    @property
    def answers(self):
        remarks = (told.event for told in self.match.log if isinstance(told.event, Remarked))
        return [remark for remark in remarks if remark.seat]

    def asked(self, purpose):
        return [asked for asked in self.model.asked if asked.topic.startswith(purpose)]


@pytest.fixture
def sitting(tmp_path, monkeypatch):
    def at_table(model=None, folder="run", **how):
        return Sitting(tmp_path / folder, monkeypatch, model or StandIn("m", lambda: 5), **how)

    return at_table


@pytest.mark.parametrize(
    ("game", "memory"), [("coup", None), ("coup", "summary"), ("catan", None), ("hex_7x7", None)]
)
def test_a_model_that_is_named_answers_and_remembers_at_its_move(sitting, game, memory):
    async def script(table):
        await table.say("bo, shall we have a truce?")
        await table.move()

    table = sitting(game=game).play(script, memory)
    assert Remarked(1, "Indeed.") in table.answers
    move = next(asked for asked in table.asked("move") if asked.seat == 1)
    assert "have a truce?" in move.text and 'Bo says: "Indeed."' in move.text


def test_one_model_answers_a_remark_that_names_nobody(sitting):
    table = sitting(seats=6).play(lambda table: table.say("Nice weather."))
    assert len(table.answers) == 1 and not noticed(table)


def test_models_that_keep_naming_each_other_fall_silent(sitting):
    everyone = "Bo, Cy, Di, Ed, Flo: what do you say?"
    model = StandIn("m", lambda: 5, lambda _: everyone)
    table = sitting(model, seats=6).play(lambda table: table.say(everyone, wait=1000))
    assert 3 < len(table.answers) == len(table.asked("chat")) <= 6


def test_a_burst_of_remarks_costs_two_calls(sitting):
    async def script(table):
        for number in range(20):
            await table.say(f"Hello {number}", wait=0.1)
        await asyncio.sleep(100)

    first, last = sitting(seats=2).play(script).asked("chat")
    assert "Hello 1" not in first.text and "Hello 19" in last.text


def test_play_does_not_wait_for_an_answer(sitting):
    model = StandIn("m", lambda: 5000 if model.asked[-1].topic.startswith("chat") else 1)

    async def script(table):
        await table.say("Bo?", wait=0)
        while not table.match.outcome:
            table.ann.waiting and table.ann.waiting.answer(table.ann.waiting.decision.options[0])
            await asyncio.sleep(1)
        await table.playing

    table = sitting(model, seats=2).play(script)
    assert table.times[len(table.match.log) - 1] < 5000 and not table.answers
    with Journal(table.folder) as journal:
        assert [call.purpose for _, _, call in journal.calls("coup-1")].count("chat") == 1


def test_talk_leaves_most_of_the_budget_for_play(sitting):
    async def script(table):
        for _ in range(30):
            await table.say("Bo?", wait=10)
        await table.finish()

    table = sitting(StandIn("m", lambda: 1, dollars=0.125), seats=2, budget=6).play(script)
    assert len(table.asked("chat")) == 16 and table.match.outcome
    assert noticed(table) == ["No answer from Bo. The rest of the budget is kept for moves."] * 14


def test_a_whisper_is_answered_in_a_whisper_and_reaches_no_third_prompt(sitting):
    async def script(table):
        await table.say("Cy has no Duke, psst.", to=1)
        await table.finish()

    model = StandIn("m", lambda: 5, lambda a: "Hush, Cy." if "chat" in a.topic else "Indeed.")
    table = sitting(model).play(script)
    assert table.answers == [Remarked(1, "Hush, Cy.", True, 0)]
    third = "".join(asked.text for asked in model.asked if asked.seat == 2)
    assert "Ann has whispered to Bo" in third and "psst" not in third and "Hush" not in third


def test_an_answer_that_was_paid_for_is_given_after_a_restart_and_only_once(sitting):
    table = sitting(seats=2).play(lambda table: table.say("Bo?", wait=1))
    with Journal(table.folder) as journal:
        assert len(journal.calls("coup-1")) == 1
    for _ in range(2):
        table.play(lambda _: asyncio.sleep(100))
        assert len(table.answers) == len(table.asked("chat")) == 1


def test_who_answers_and_when_is_the_same_for_a_wolf_that_thinks_longer(sitting):
    delays = []

    def seconds():
        asked = model.asked[-1]
        return (
            70 if "chat" not in asked.topic else 60 if asked.seat in table.match.state.pack else 2
        )

    async def script(table):
        for seat in table.match.speakers[1:]:
            at = len(table.match.log)
            await table.say(f"{name(seat)}, are you one of them?", wait=500)
            speakers = [told.event.seat for told in table.match.log[at:]]
            delay = table.times[at + speakers.index(seat)] - table.times[at]
            delays.append((seat in table.match.state.pack, round(delay)))

    for seed in map(str, range(3)):
        model = StandIn("m", seconds)
        table = sitting(model, folder=seed, game="mafia", seed=seed)
        table.play(script)
    assert set(delays) == {(True, 70), (False, 70), (True, 140), (False, 140)}
    assert sum(delay == 70 for _, delay in delays) > 0.7 * len(delays)


def test_a_fork_keeps_what_was_said_before_it(sitting):
    async def script(table):
        await table.say("Early words.")
        await table.move()
        await table.say("Late words.", wait=0)
        await table.finish()

    table = sitting().play(script)
    asyncio.run(fork(table.folder, "coup-1", 1, 0, 1, Flags({}, players=["bot/random"])))
    with Journal(table.folder) as journal:
        (forked,) = journal.forks()
        said = str([event.text for event in journal.events(forked.id)])
    assert "Early words." in said and "Late words." not in said
    assert not verify(table.folder).problems


@pytest.mark.parametrize("game", ["coup", "onuw", "werewolf", "avalon"])
def test_reports_and_exports_read_a_match_full_of_remarks(cli, sitting, game):
    async def script(table):
        while not table.playing.done():
            if 0 in table.match.speakers:
                await table.say("I am the Seer. Vote for Bo, Cy.")
            await table.move()

    assert sitting(game=game).play(script).answers
    assert cli.report()["matches"]["finished"] == 1
    assert "I am the Seer" in cli("show", "run", f"{game}-1").out
    cli("report", "run", "--html", "site")
    assert "This is only talk" not in cli("export", "run", "sft").out


def test_a_deal_in_a_board_game_outlasts_more_talk(sitting):
    async def script(table):
        for words in ("A deal: you play a1.", "One.", "Two.", "Three.", "Four."):
            await table.say(words)
        await table.move()

    table = sitting(game="hex_7x7").play(script)
    assert all("A deal" in asked.text for asked in table.asked("move"))


def test_a_whisper_to_a_busy_model_is_not_lost_to_a_public_line(sitting):
    async def script(table):
        await table.say("Bo?", wait=1)
        await table.say("Psst.", to=1, wait=1)
        await table.say("Bo, hello?")

    assert Remarked(1, "Indeed.", True, 0) in sitting().play(script).answers


def test_a_restart_answers_what_an_earlier_answer_did_not(sitting):
    async def script(table):
        await table.say("One", wait=1)
        await table.say("Two", wait=6)

    table = sitting(seats=2).play(script).play(lambda _: asyncio.sleep(100))
    assert len(table.answers) == len(table.asked("chat")) == 2


def noticed(table):
    return [notice.text for notice in table.ann.notices]


@pytest.mark.parametrize("failure", [None, PlayerPaused("Its key was refused.")])
def test_a_failed_answer_is_noticed_on_the_beat_as_any_answer_would_be(
    sitting, failure, monkeypatch
):
    monkeypatch.setattr("kibitz.live.chat._HELD_BACK", 0)

    def speech(asked):
        if "chat" in asked.topic and failure:
            raise failure
        return "" if "chat" in asked.topic else "Indeed."

    async def script(table):
        seat = table.match.speakers[1]
        await table.say(f"Quite so, {name(seat)}?", wait=6.9)
        assert not noticed(table)
        await asyncio.sleep(0.2)
        assert f"No answer from {name(seat)}." in noticed(table)

    model = StandIn("m", lambda: 2 if "chat" in model.asked[-1].topic else 7, speech)
    sitting(model, game="mafia").play(script)


def test_those_beyond_the_bound_on_answers_are_noticed(sitting):
    table = sitting(seats=6).play(lambda table: table.say("Bo, Cy, Di, Ed, Flo: well?"))
    silent = {1, 2, 3, 4, 5} - {answer.seat for answer in table.answers}
    assert len(silent) == 2 and noticed(table) == [f"No answer from {names(sorted(silent))}."]
