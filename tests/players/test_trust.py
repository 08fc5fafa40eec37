"""A run from someone else starts no command and sends no key away until the user says so."""

import shutil
import sys
from pathlib import Path

import pytest

from support.outside_engines import stand_in

import kibitz
from kibitz.core import BadInput
from kibitz.experiment.amending import amended
from kibitz.experiment.loading import Flags, load
from kibitz.experiment.players import select_players
from kibitz.players import trust
from kibitz.players.settings import PlayerSettings

AWAY = "https://gateway.example/v1"
SHORT = {"games": ["connect_four"], "options": {"connect_four": {"plies": 2}}}


def on_another_machine():
    trust._given.clear()
    shutil.rmtree(trust._record("").parent, ignore_errors=True)


@pytest.fixture
def engine(cli):
    """It leaves a file wherever it starts. `run` is a finished run of it."""
    script = stand_in("pons")["command"][1]
    marks = f"open('started', 'w'); import runpy; runpy.run_path({script!r}, run_name='__main__')"
    settings = {"model": "pons", "command": [sys.executable, "-c", marks, "pons"]}
    cli.play({"e": settings, "r": "bot/random"}, **SHORT)
    Path("started").unlink()
    return settings


@pytest.mark.parametrize(
    "command",
    [
        ("resume", "run", "--matches", 4),
        ("fork", "run", "connect_four-1", "--at", 0, "-p", "e"),
        ("grade", "run", "--oracle", "e"),
    ],
)
def test_a_strangers_command_runs_only_once_it_is_trusted(cli, engine, command):
    on_another_machine()
    refusal = cli(*command, code=2).err
    assert "kibitz trust run" in refusal and "runpy" in refusal and not Path("started").exists()
    assert "e may run" in cli("trust", "run").out
    trust._given.clear()  # A later process.
    cli(*command)
    assert Path("started").exists()


def test_your_own_run_needs_no_word_and_nor_does_reading_a_strangers(cli, engine):
    trust._given.clear()
    cli("resume", "run", "--matches", 4)
    on_another_machine()
    assert cli.report()["rated_matches"] == 4
    cli("resume", "run", "--players-from", "experiment.toml", "--matches", 6)
    on_another_machine()
    with pytest.raises(kibitz.BadInput):
        kibitz.open("run").resume(matches=8)
    assert len(kibitz.open("run").trust()) == 1


def test_an_engine_plays_where_nothing_can_be_recorded(cli, monkeypatch):
    Path("file").touch()
    monkeypatch.setattr(trust, "user_state_path", lambda _: Path("file"))
    cli.play({"e": stand_in("pons", "unrecorded"), "r": "bot/random"}, **SHORT)
    assert cli.report()["rated_matches"] == 2


def is_refused(**settings):
    player = PlayerSettings.of("p", {"model": "openai-compatible/x"} | settings)
    try:
        trust.require_approval(Path("run"), {"p": player})
    except BadInput:
        return True
    return False


@pytest.mark.parametrize(
    ("settings", "refused"),
    [
        ({"base_url": AWAY, "api_key_env": "OPENAI_API_KEY"}, True),
        ({"base_url": AWAY, "headers": {"x-team": "${HOME}"}}, True),
        ({"base_url": AWAY, "key_file": ["models/mine.json", "mine"]}, True),
        ({"base_url": AWAY, "api_key_env": "K", "model": "remote/x"}, True),
        ({"base_url": "http://localhost.gateway.example", "api_key_env": "K"}, True),
        ({"base_url": "http://10.0.0.7:8000/v1", "api_key_env": "K"}, True),
        ({"base_url": "http://api.openai.com/v1", "api_key_env": "OPENAI_API_KEY"}, True),
        ({"model": "openrouter/a/b", "headers": {"X-Title": "${K}"}, "api_key_env": "K"}, True),
        ({"base_url": AWAY}, False),
        ({"base_url": "http://[::1]:8000/v1", "api_key_env": "K"}, False),
        ({"base_url": "http://localhost:8000/v1", "api_key_env": "K"}, False),
        ({"base_url": "https://openrouter.ai/api/v1", "api_key_env": "K"}, False),
        ({"model": "openai/gpt-5", "api_key_env": "K"}, False),
    ],
)
def test_only_a_secret_for_an_unknown_server_needs_trust(cli, settings, refused):
    on_another_machine()
    assert is_refused(**settings) == refused


def test_an_address_that_you_give_is_yours_and_a_stored_one_is_not(cli):
    keyed = {"base_url": AWAY, "api_key_env": "K"}
    stored = {"p": {"model": "openai-compatible/x"} | keyed}
    on_another_machine()
    select_players(["p"], None, stored, {"api_key_env": "MINE", "max_tokens": 100}).approved()
    assert is_refused(**keyed)
    select_players(["p"], None, stored, {"base_url": AWAY}).approved()
    assert not is_refused(**keyed)
    on_another_machine()
    select_players([], Path(cli.experiment(stored)), {}, {}).approved()
    assert not is_refused(**keyed)


def test_reading_settings_trusts_nothing(cli, engine):
    on_another_machine()
    keyed = {"model": "openai-compatible/x", "base_url": AWAY, "api_key_env": "K"}
    file = Path(cli.experiment({"e": engine, "p": keyed}, **SHORT))
    load(file, Flags())
    select_players(["p"], file, {}, {"base_url": AWAY})
    amended(Path("run"), Flags(), file)
    cli("run", file, "--dry-run")
    cli("resume", "run", "--players-from", file, "--dry-run")
    assert not trust._given and not trust._record("").parent.exists()
