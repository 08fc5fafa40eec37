"""Two copies of one Avalon policy, of which one distrusts speech unlike its own."""

from dataclasses import replace

import pytest

from support.stylists import BOTS

import kibitz
from kibitz.games import catalogue
from kibitz.ratings.standings import ratings, standings
from kibitz.reports.findings import rating_findings
from kibitz.reports.sections import leaderboard

PLAYERS = {"wary": "bot/naive_wary", "plain": "bot/naive"}


@pytest.fixture(autouse=True)
def stylists(monkeypatch):
    game = catalogue()["avalon"]
    monkeypatch.setitem(catalogue(), "avalon", replace(game, bots=game.bots | BOTS["avalon"]))


def leaders(report):
    return [finding["player"] for finding in report["findings"] if finding["kind"] == "lead"]


def test_the_habit_is_reported_and_earns_no_lead(cli):
    shown = cli.play(PLAYERS, games=["avalon"], matches=130).out
    report = cli.report()
    assert "wary trusts its own copies more than other players" in " ".join(shown.split())
    assert {row["player"]: row["verdict"] for row in report["own_copies"]} == {
        "wary": "trusts",
        "plain": "none",
    }
    assert "wary" not in leaders(report)
    assert not any(row["lead"] and row["lead"]["separated"] for row in report["ratings"])
    assert kibitz.rate(cli.export("matches")) == report["ratings"]


def test_without_mixed_tables_the_habit_does_earn_a_lead(cli):
    cli.play(PLAYERS, games=["avalon"], matches=70, mixed_tables=False)
    assert "wary" in leaders(cli.report())


def test_a_run_without_mixed_tables_says_what_that_means_and_keeps_its_seating(cli):
    cli.play(PLAYERS, games=["avalon"], matches=4, mixed_tables=False)
    cli("resume", "run", "--matches", 10)
    assert not any(row["tags"].get("mixed") for row in cli.export("matches"))
    assert any("had no mixed tables" in note for note in cli.report()["notes"])


@pytest.mark.parametrize(("wins", "kind"), [(27, "close"), (36, "lead")])
def test_the_board_never_calls_a_lead_settled_that_the_findings_doubt(wins, kind):
    """27 wins in 40 pass a single 95% test, but not the stricter one of the findings."""
    seats = [[{"player": "a", "score": won}, {"player": "b", "score": 1 - won}] for won in (1, 0)]
    games = standings({"game": "coup", "seats": seats[at >= wins]} for at in range(40))
    rows = ratings(games)
    found = rating_findings(games, rows)
    report = {"findings": found, "usage": [], "players": [], "changed_models": {}}
    notes = " ".join(leaderboard(report, rows).notes)
    assert rows[0]["lead"]["separated"] and [each["kind"] for each in found] == [kind]
    assert ("too close to call" in notes) == (kind == "close")
    assert ("Each player is separated" in notes) == (kind == "lead")
    as_one_side = leaderboard(report, [row | {"side": "good"} for row in rows])
    assert as_one_side.notes == [notes]
