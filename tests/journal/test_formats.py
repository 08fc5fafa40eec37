"""A run in each format that Kibitz has ever written still opens whole.

With KIBITZ_RECORD=1, the current format's journal is made if it is missing. Never replace one
that has been released.
"""

import json
import lzma
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from support.fake_provider import fails

from kibitz.games import catalogue
from kibitz.journal.schema import FILE, FORMAT

SPEECH = "I am the Seer, café."
LABELS = [{"speech": 1, "label": "lie", "quote": "I am the Seer"}]
GAMES = {"coup": {"seats": 2, "max_turns": 4}, "onuw": {"seats": 3, "rounds": 1}}
GAMES["othello_6x6"] = {"plies": 4}


def stored(number):
    return Path(__file__).with_name(f"format{number}.sqlite")


def reply(seen):
    if seen.body["model"] == "judge":
        return f"Answer: {json.dumps(LABELS)}"
    return f"<think>A private plan.</think>Answer: {(seen.options or [SPEECH])[0]}"


def record(cli, fake, model):
    """Two matches of each game between a fake model and a bot, with a fault and a bad reply."""
    fake.script += [fails(500), "Hmm."]
    players = {"fake": model(price={"input": 1, "output": 2}), "bot/random": "bot/random"}
    cli.play(players, games=list(GAMES), options=GAMES, matches=2, concurrency=1, out="new")
    cli("grade", "new")
    cli("annotate", "new", "--judge", "openai-compatible/judge", "--base-url", fake.url)
    shutil.copyfile(Path("new", FILE), stored(FORMAT))


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_stored_run_opens_whole(cli, fake, model, number):
    fake.respond = reply
    if os.environ.get("KIBITZ_RECORD") and number == FORMAT and not stored(number).exists():
        record(cli, fake, model)
    Path("run").mkdir()
    shutil.copyfile(stored(number), Path("run", FILE))
    ids = [f"{game}-{match}" for game in GAMES for match in (1, 2)]

    cli("verify", "run")
    report = cli.report()
    assert report["matches"] == {"finished": 6, "unfinished": 0}
    assert {row["game"] for row in report["ratings"]} >= set(GAMES)
    assert {row["player"] for row in report["grades"]} == {"fake", "bot/random"}
    usage = [row for row in report["usage"] if row["player"] == "fake"]
    assert sum(row["faults"] for row in usage) == 1
    assert sum(row["bad_replies"]["unreadable"] for row in usage) == 1
    for row in usage:
        dollars = (row["prompt_tokens"] + 2 * row["output_tokens"]) / 1e6
        assert row["cost_usd"] == pytest.approx(dollars) and dollars

    assert sorted(match["id"] for match in cli.export("matches")) == ids
    assert sum(move["game"] == "othello_6x6" for move in cli.export("decisions")) == 2 * 4
    assert {label["quote"] for label in cli.export("labels")} == {"I am the Seer"}
    assert SPEECH in str(cli.export("sft"))
    transcript = cli("show", "run", "onuw-1").out
    assert SPEECH in transcript and "A private plan." in transcript
    cli("report", "run", "--html", "site")
    assert sorted(page.stem for page in Path("site/matches").iterdir()) == ids
    assert "A private plan." in Path("site/matches/onuw-1.html").read_text("utf-8")

    cli("resume", "run", "--matches", 4, "--base-url", fake.url)
    assert cli.report()["matches"] == {"finished": 12, "unfinished": 0}


def restored(name):
    Path("run").mkdir()
    shutil.copyfile(Path(__file__).with_name(name), Path("run", FILE))
    return Path("run", FILE)


def test_a_run_that_format_1_left_in_mid_match_is_read_unchanged_and_then_goes_on(cli, fake):
    """Its prompts had the first wording. It has six games, and ran out of money in them."""
    path = restored("format1_paused.sqlite")
    before, rows = path.read_bytes(), sqlite_rows(path, "SELECT job, seat, number, text FROM calls")
    report = cli.report()
    assert report["matches"] == {"finished": 3, "unfinished": 8}
    assert any("earlier wording" in note for note in report["notes"])
    assert "earlier wording" in cli("verify", "run").out
    assert "Unfinished." in cli("show", "run", "onuw-1").out
    assert len(cli.export("matches")) == 3 and cli.export("decisions")
    cli("report", "run", "--html", "site")
    assert path.read_bytes() == before

    assert "earlier wording" in cli("resume", "run", "--base-url", fake.url).out
    assert cli.report()["matches"] == {"finished": 11, "unfinished": 0}
    assert {move["verdict"] for move in cli.export("decisions")} == {"ok"}
    after = sqlite_rows(path, "SELECT job, seat, number, text FROM calls")
    assert rows <= after and len(after) == len(rows) + fake.count
    assert "has changed" in cli("fork", "run", "onuw-1", "--at", 0, "-p", "bot/random").out
    cli("verify", "run")


def test_a_catan_match_that_was_asked_to_confirm_a_trade_goes_on_from_that_reply(cli, fake):
    """0.2.0 played Coup and Catan, and was paused after a bad reply to that question.

    It had also turned down its own accepted offers, and talked when it could only roll.
    """
    Path("run").mkdir()
    packed = Path(__file__).with_name("format2_paused.sqlite.xz").read_bytes()
    Path("run", FILE).write_bytes(lzma.decompress(packed))
    assert cli.report()["matches"] == {"finished": 3, "unfinished": 1}
    assert {'roll "Here goes."', "no trade"} <= {row["action"] for row in cli.export("decisions")}
    cli("verify", "run")
    cli("resume", "run", "--base-url", fake.url)
    assert ("assistant", "Let me think.") in fake.seen[0].messages
    assert cli.report()["matches"] == {"finished": 4, "unfinished": 0}
    cli("verify", "run")


def sqlite_rows(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return set(db.execute(statement))


@pytest.mark.parametrize("number", [1, 2])
def test_a_migrated_run_stores_fingerprints_for_its_new_matches_only(cli, fake, number):
    fake.respond = reply
    path = restored(stored(number).name)
    before = sqlite_rows(path, "SELECT match, outcome, seal FROM outcomes")
    cli("resume", "run", "--matches", 4, "--base-url", fake.url)
    assert sqlite_rows(path, "PRAGMA user_version") == {(FORMAT,)}
    old = "SELECT match, outcome, seal FROM outcomes WHERE fingerprints IS NULL"
    assert sqlite_rows(path, old) == before
    new = "SELECT players, fingerprints FROM outcomes JOIN matches ON id = match"
    seats = [
        pair
        for row in sqlite_rows(path, f"{new} WHERE fingerprints NOT NULL")
        for pair in zip(*map(json.loads, row), strict=True)
    ]
    expected = {
        "fake": {"model": "openai-compatible/fake", "server": fake.url},
        "bot/random": {"model": "bot/random"},
    }
    assert dict(seats) == expected and all(found == expected[name] for name, found in seats)
    assert {row["player"] for row in cli.report()["ratings"]} == expected.keys()
    cli("verify", "run")
    sqlite_rows(path, "UPDATE outcomes SET fingerprints = replace(fingerprints, 'fake', 'real')")
    cli("verify", "run", code=1)


def test_format_1_keeps_the_ladder_of_its_time(cli, monkeypatch):
    restored("format1_ladder.sqlite")
    game = catalogue()["connect_four"]
    monkeypatch.setitem(catalogue(), game.name, replace(game, ladder={"1": 2900}))
    found = {r["player"]: (r["rating"], r["low"], r["high"]) for r in cli.report()["ratings"]}
    assert found == {"bot/random": (1139, 842.4, 1435.6), "weak": (1139,) * 3}  # As 0.1.0 rated it.


@pytest.mark.parametrize("old", [True, False])
def test_an_edited_event_of_a_finished_match_stops_a_resume(cli, old):
    if old:
        restored("format1_ladder.sqlite")
    else:
        cli.play({"a": "bot/random"})
    sqlite_rows(Path("run", FILE), "UPDATE events SET text = 'Edited.' WHERE number = 3")
    assert "has been altered" in cli("resume", "run", "--matches", 6, code=2).err


def test_a_renamed_event_is_read_by_replaying_its_match(cli):
    path = restored("format1.sqlite")
    before = cli.report()
    sqlite_rows(path, "UPDATE events SET kind = 'Proclaimed' WHERE kind = 'Declared'")
    assert sqlite_rows(path, "SELECT 1 FROM events WHERE kind = 'Proclaimed'")
    assert cli.report() == before
    cli("report", "run", "--html", "site")
    cli("verify", "run")


def test_events_that_can_be_neither_read_nor_replayed_are_shown_as_text(cli, monkeypatch):
    path = restored("format1.sqlite")
    before = cli.report()
    sqlite_rows(path, "UPDATE events SET kind = 'Proclaimed' WHERE kind = 'Declared'")
    monkeypatch.setitem(catalogue(), "coup", replace(catalogue()["coup"], version=2))
    assert cli.report()["ratings"] == before["ratings"]
    assert "2 matches hold events" in cli.report()["notes"][-1]
    cli("report", "run", "--html", "site")
    assert "income" in Path("site/matches/coup-1.html").read_text("utf-8")


@pytest.mark.parametrize("number", [1, 2])
def test_a_run_from_before_mixed_tables_keeps_its_own_seating(cli, fake, number):
    fake.respond = reply
    restored(stored(number).name)
    cli("resume", "run", "--matches", 8, "--base-url", fake.url)
    played = cli.export("matches", "--game", "onuw")
    players = [len({seat["player"] for seat in match["seats"]}) for match in played]
    assert not any("mixed" in match["tags"] for match in played) and players[-2:] == [1, 1]
    assert any("had no mixed tables" in note for note in cli.report()["notes"])
