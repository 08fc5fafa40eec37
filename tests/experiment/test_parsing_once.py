"""A command parses each player's settings once, and once more only if it changes them."""

from collections import Counter
from pathlib import Path

import pytest

from kibitz.core.settings import Settings
from kibitz.experiment.amending import amended, continuing
from kibitz.experiment.loading import Flags, load

SHORT = {"matches": 2, "options": {"coup": {"seats": 2, "max_turns": 2}}}


@pytest.fixture
def parses(cli, model, monkeypatch):
    """Plays a run of two players, and then counts what is parsed, by class."""
    price = {"input": 1, "output": 1}
    cli.play({"m": model(price=price), "r": "bot/random"}, anchor="r", **SHORT)
    counts, parse = Counter(), Settings.parse.__func__

    def counting(cls, given, where):
        counts[cls.__name__] += 1
        return parse(cls, given, where)

    monkeypatch.setattr(Settings, "parse", classmethod(counting))
    return lambda: (counts["Experiment"], counts["PlayerSettings"])


def test_resuming_with_a_budget(parses):
    assert amended(Path("run"), Flags({"budget": 5})).experiment.budget == 5
    assert parses() == (1, 2)


def test_loading_a_file_with_options(parses):
    loaded = load(Path("experiment.toml"), Flags(options=["seats=3"]))
    assert loaded.options["coup"]["seats"] == 3
    assert parses() == (1, 2)


def test_repeating_a_command_parses_the_file_and_the_run_once_each(parses):
    assert continuing(Path("run"), load(Path("experiment.toml"), Flags({"budget": 5}))).budget == 5
    assert parses()[1] == 4


def test_a_player_can_be_added_to_a_run_with_an_anchor(parses):
    experiment = amended(Path("run"), Flags(players=["bot/baseline"])).experiment
    assert (list(experiment.players), experiment.anchor) == (["m", "r", "bot/baseline"], "r")
    assert parses()[1] == 3
