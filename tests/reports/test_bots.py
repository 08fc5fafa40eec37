"""What a report says of results that were played with bots."""

import json
from dataclasses import replace

import pytest

from kibitz.games import catalogue

BOTS = {"base": "bot/baseline", "control": "bot/random"}


def notes(cli, *runs):
    return " ".join(json.loads(cli("report", *runs, "--json").out)["notes"])


@pytest.mark.parametrize(
    ("game", "options", "bot", "said"),
    [
        ("onuw", {"rounds": 1, "seats": 3}, "bot/baseline", True),
        ("onuw", {"rounds": 0, "seats": 3}, "bot/baseline", False),
        ("onuw", {"rounds": 1, "seats": 3}, "bot/random", False),
        ("coup", {"talk": True, "seats": 2}, "bot/baseline", False),
    ],
)
def test_it_says_when_a_result_rests_on_talk_with_bots(cli, model, game, options, bot, said):
    cli.play({"m": model(), "b": bot}, games=[game], options={game: options}, matches=2)
    assert ("talk with bots" in notes(cli, "run")) == said


def play_with_earlier_bots(cli, monkeypatch, **settings):
    with monkeypatch.context() as patch:
        patch.setitem(catalogue(), "gang", replace(catalogue()["gang"], bots_version=1))
        cli.play(BOTS, games=["gang"], matches=4, **settings)


def test_joined_runs_keep_two_versions_of_a_bot_apart(cli, monkeypatch):
    play_with_earlier_bots(cli, monkeypatch, out="old", seed="old")
    for run in ("new", "newer"):
        cli.play(BOTS, games=["gang"], matches=4, out=run, seed=run)
    assert notes(cli, "old", "new") == "base is kept apart by run, as they differ in bot version."
    assert notes(cli, "new", "newer") == ""


def test_a_run_resumes_with_newer_bots_and_says_so(cli, monkeypatch):
    play_with_earlier_bots(cli, monkeypatch)
    assert notes(cli, "run") == ""
    cli("resume", "run", "--matches", "40")
    cli("verify", "run")
    assert "The bots of The Gang changed" in notes(cli, "run")
