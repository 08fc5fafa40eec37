"""A game from outside that has a grader gets what our own graded games get.

The game is Nim with one heap: take one or two sticks, and whoever takes the last stick wins. A
move wins exactly when it leaves a multiple of three, so the right grades follow from the rules.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import pytest

import kibitz
from kibitz import games
from kibitz.core import (
    EVERYONE,
    Decision,
    Event,
    Game,
    Grade,
    Grader,
    Options,
    Oracle,
    Outcome,
    events_in,
)
from kibitz.kit.bots import random_bot

STICKS = 10


class NimOptions(Options):
    seats: int = 2


@dataclass(frozen=True)
class Took(Event):
    sticks: int

    def text(self):
        return f"{self.sticks} taken."


class Heap:
    def __init__(self, _):
        self.sticks = STICKS

    def apply(self, event):
        if isinstance(event, Took):
            self.sticks -= event.sticks


async def play(table):
    seat = 1
    while table.state.sticks:
        seat = 1 - seat
        options = ("take 1", "take 2")[: table.state.sticks]
        move = await table.ask(Decision(seat, "take", "Take some sticks.", options))
        table.tell(Took(int(move[-1])), to=EVERYONE)
    return Outcome((float(seat == 0), float(seat == 1)), "the last stick")


def values(view, decision):
    return {move: float((view.state.sticks - int(move[-1])) % 3 == 0) for move in decision.options}


def analyze(view, decision):
    return {move: Grade(value, exact=True) for move, value in values(view, decision).items()}


NIM = Game(
    name="nim",
    title="Nim",
    summary="Take the last stick.",
    version=1,
    options=NimOptions,
    state=Heap,
    events=events_in(Took),
    play=play,
    rulebook=lambda _: "Take one or two sticks. Whoever takes the last one wins.",
    situation=lambda view: f"{view.state.sticks} sticks are left.",
    bots={"random": random_bot, "baseline": lambda _, decision, __: decision.options[0]},
    perfect_information=True,
)
GRADERS = {
    "values": Grader(values=values),
    "oracle": Grader.from_oracle(
        Oracle(analyze=analyze, position=lambda view: str(view.state.sticks))
    ),
}


@pytest.fixture(params=GRADERS)
def grader(request, monkeypatch):
    monkeypatch.setitem(games.catalogue(), "nim", replace(NIM, grader=GRADERS[request.param]))
    return request.param


def test_a_plugins_grades_reach_the_report_the_replays_and_training_data(cli, fake, model, grader):
    fake.respond = lambda _: "Answer: take 1"
    cli.play({"m": model(), "b": "bot/baseline"}, games=["nim"], matches=2)
    shown = cli("grade", "run").out
    assert ("blunders" if grader == "oracle" else "worst moments") in shown

    # Both players always take one stick, which throws away a win from 8, 5 and 2 sticks. Over the
    # two matches, each player has each of those positions once.
    rows = cli.report()["grades"]
    assert {r["player"]: r["hits"] for r in rows if r["name"] == "value_lost"} == {"m": 3, "b": 3}
    pairs = cli.export("preferences")
    assert [pair["chosen"][0]["content"] for pair in pairs] == ["Answer: take 2"] * 3
    sound = {STICKS - row["step"] for row in cli.export("decisions", "--max-loss", 0)}
    assert sound - {1} == {10, 9, 7, 6, 4, 3}

    cli("report", "run", "--html", "site")
    page = Path("site/matches/nim-1.html").read_text("utf-8")
    assert page.count("take 2 was better") >= 3 and 'id="graph"' in page


def test_a_plugins_grader_gives_dense_rewards(grader):
    def reward_of_the_winner(dense):
        env = kibitz.Env("nim", dense=dense)
        turn = env.reset(seed="any")
        while not turn.done:
            turn = env.step("Answer: take 1")
        return turn.rewards[1]

    assert reward_of_the_winner(dense=True) < reward_of_the_winner(dense=False) == 1
