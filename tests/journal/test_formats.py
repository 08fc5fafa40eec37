"""A run in each format that Kibitz has ever written still opens whole.

With KIBITZ_RECORD=1, the current format's journal is made if it is missing. Never replace one
that has been released.
"""

import json
import os
import shutil
from pathlib import Path

import pytest
from fake_provider import fails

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
