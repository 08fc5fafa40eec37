"""A resumed run and two joined runs agree on who is the same player."""

from dataclasses import replace
from pathlib import Path

import pytest

import kibitz
from kibitz.games import catalogue
from kibitz.players import prompts

SHORT = {"matches": 2, "options": {"coup": {"seats": 2, "max_turns": 2}}}
BOTS = {"base": "bot/baseline", "control": "bot/random"}


def matches_by_player(report):
    return {row["player"]: row["matches"] for row in report["ratings"]}


def against_a_bot(cli, player, out):
    cli.play({"m": player, "r": "bot/random"}, out=out, seed=out, **SHORT)


@pytest.fixture(params=["resumed", "joined"])
def report_of_both(request, cli):
    """Plays `first`, calls `upgrade`, plays two more matches, and reports on all four."""

    def play(first, upgrade=lambda: None, flags=()):
        cli.play(first, out="old", seed="old", **SHORT)
        upgrade()
        if request.param == "resumed":
            cli("resume", "old", "--matches", 4, *flags)
            return cli.report("old")
        cli.play(first, *flags, out="new", seed="new", **SHORT)
        return cli.report("old", "new")

    return play


def upgrade_coup(monkeypatch, version):
    game = catalogue()["coup"]
    monkeypatch.setitem(catalogue(), "coup", replace(game, **{version: getattr(game, version) + 1}))


@pytest.mark.parametrize("reworded", ["prompts", "game"])
def test_new_wording_keeps_a_player_whole_and_is_said_once(
    report_of_both, model, monkeypatch, reworded
):
    def upgrade():
        if reworded == "game":
            upgrade_coup(monkeypatch, "wording")
        else:
            monkeypatch.setattr(prompts, "VERSION", prompts.VERSION + 1)

    report = report_of_both({"m": model(), "r": "bot/random"}, upgrade)
    assert matches_by_player(report) == {"m": 4, "r": 4}
    (note,) = report["notes"]
    assert note.startswith("2 matches began under an earlier wording") and "rated together" in note


def test_a_changed_bot_is_another_player(report_of_both, cli, monkeypatch):
    earlier = f"base (version {catalogue()['coup'].bots_version})"
    report = report_of_both(BOTS, lambda: upgrade_coup(monkeypatch, "bots_version"))
    assert matches_by_player(report) == {earlier: 2, "base": 2, "control": 4}
    assert {row["player"] for row in report["metrics"]} == {earlier, *BOTS}
    (note,) = report["notes"]
    assert note.startswith("base is kept apart by version") and "Coup" in note
    assert kibitz.rate(cli.export("matches", run="old")) == cli.report("old")["ratings"]


def test_the_site_names_an_earlier_bot_as_the_report_does(cli, monkeypatch):
    earlier = f"base (version {catalogue()['coup'].bots_version})"
    cli.play(BOTS, **SHORT)
    upgrade_coup(monkeypatch, "bots_version")
    cli("resume", "run", "--matches", 4)
    cli("report", "run", "--html", "site")
    pages = [Path(f"site/matches/coup-{n}.html").read_text("utf-8") for n in (1, 4)]
    assert [earlier in page for page in pages] == [True, False]


def test_another_output_cap_is_pooled_and_said(report_of_both, model):
    report = report_of_both({"m": model(), "r": "bot/random"}, flags=("--max-tokens", 999))
    assert matches_by_player(report) == {"m": 4, "r": 4}
    (note,) = report["notes"]
    assert note.startswith("m is pooled") and note.endswith("differ in max_tokens.")


@pytest.mark.parametrize(
    "setting", [{"temperature": 1}, {"memory": "summary"}, {"instructions": "Never bluff. " * 9}]
)
def test_a_setting_that_a_join_keeps_apart_cannot_be_resumed(cli, model, setting):
    against_a_bot(cli, model(), "one")
    against_a_bot(cli, model(**setting), "two")
    assert cli.report("one", "two")["notes"] == [
        f"m is kept apart by run, as they differ in {min(setting)}."
    ]
    assert "another player" in cli("resume", "one", "--players-from", "experiment.toml", code=2).err


def test_a_new_server_is_the_same_player_once_the_user_says_so(cli, fake, model):
    against_a_bot(cli, model(base_url=f"{fake.url}/one"), "one")
    against_a_bot(cli, model(), "two")
    assert matches_by_player(cli.report("one", "two")) == {"m (one)": 2, "m (two)": 2, "r": 4}
    cli("resume", "one", "--base-url", fake.url)
    report = cli.report("one", "two")
    assert matches_by_player(report) == {"m": 4, "r": 4}
    assert report["notes"] == ["m is pooled although its runs differ in server."]


def test_no_difference_is_both_pooled_and_kept_apart(cli, model):
    against_a_bot(cli, model(), "one")
    against_a_bot(cli, model(max_tokens=999), "two")
    against_a_bot(cli, model(temperature=1), "warm")
    assert cli.report("one", "two", "warm")["notes"] == [
        "m is kept apart by run, as they differ in temperature.",
        "m (one) is pooled although its runs differ in max_tokens.",
    ]
