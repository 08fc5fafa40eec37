import csv
import io
import json
import random
from pathlib import Path

from support.fake_provider import completion, says, usual

from kibitz.exports.spreadsheet import write_csv
from kibitz.players import prompts


def test_sft_rows_are_the_conversations_that_seats_had(cli, fake, model):
    cli.play({"m": model(), "b": "bot/baseline"}, games=["onuw"], matches=4)
    rows, sent = cli.export("sft"), {tuple(seen.messages): usual(seen) for seen in fake.seen}
    matches = {match["id"]: match["seats"] for match in cli.export("matches")}
    assert len(rows) == sum(seat["player"] == "m" for seats in matches.values() for seat in seats)
    for row in rows:
        *asked, reply = ((message["role"], message["content"]) for message in row["messages"])
        assert reply == ("assistant", sent[tuple(asked)])
        assert row["reward"] == matches[row["match"]][row["seat"]]["score"]
    wolves = [r for r in rows if matches[r["match"]][r["seat"]]["side"] == "wolf" and r["reward"]]
    assert (
        cli.export("sft", "--side", "Wolf", "--result", "won", "-p", "m", "--game", "onuw")
        == wolves
    )
    assert "Did you mean 'village'" in cli("export", "run", "sft", "--side", "vilage", code=2).err


def test_failed_attempts_and_fallbacks_leave_no_trace_and_lose_no_event(cli, fake, model):
    spoiled = {
        0: "Hmm.",
        1: "Hmm.",
        2: "Hmm.",
        3: says("Hmm", "length"),
        4: says("", "content_filter"),
    }

    rng = random.Random(1)

    def respond(seen):
        reply = spoiled.get(rng.randrange(7), usual)
        return reply(seen) if callable(reply) else reply

    fake.respond = respond
    cli.play({"m": model()}, games=["onuw"], options={"onuw": {"rounds": 6}}, seed="t")
    decisions = cli.export("decisions")
    assert any(decision["verdict"] == "fallback" for decision in decisions)
    for row in cli.export("sft"):
        roles, text = (
            [m["role"] for m in row["messages"]],
            "\n".join(m["content"] for m in row["messages"]),
        )
        good = [d for d in decisions if d["seat"] == row["seat"] and d["verdict"] == "ok"]
        assert roles == ["system", *["user", "assistant"] * len(good)]
        assert text.count('Write "Answer:"') == len(good)
        assert not any(
            trace in text for trace in ("Hmm", "Your reply", "Your last", prompts.OVERRULED)
        )
        told = cli("show", "run", "onuw-1", "--seat", row["seat"]).out.split(
            "Round 3 of 6 is over"
        )[0]
        assert all(line in text for line in told.splitlines())


def test_training_data_loads_with_datasets(cli, fake, model, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    from datasets import Dataset

    cli.play({"m": model(), "r": "bot/random"}, games=["coup", "dots_and_boxes_3x3"], matches=4)
    cli("grade", "run")
    for what, column in (("sft", "messages"), ("preferences", "chosen")):
        Path("rows.jsonl").write_text(cli("export", "run", what).out, encoding="utf-8")
        data = Dataset.from_json("rows.jsonl", cache_dir="cache")
        assert len(data) == len(cli.export(what)) > 0 and data[0][column][-1]["role"] == "assistant"


def test_csv_holds_no_formula(cli, fake, model):
    speech = '=HYPERLINK("x");+1 next, "line" here'
    fake.respond = lambda seen: usual(seen) if seen.options else f"Answer: {json.dumps(speech)}"
    cli.play({"@m": model()}, games=["onuw"])

    def rows(what):
        return list(
            csv.DictReader(io.StringIO(cli("export", "run", what, "--csv").out[1:], newline=""))
        )

    assert {row["action"] for row in rows("decisions") if row["kind"] == "speech"} == {f"'{speech}"}
    assert [(row["seat"], row["player"]) for row in rows("matches")] == [
        (str(s), "'@m") for s in range(5)
    ]


def test_events_replies_and_roles(cli, fake, model):
    fake.respond = lambda seen: completion(seen, message={"reasoning": "My reasons."})
    players, options = {"m": model(), "b": "bot/baseline"}, {"onuw": {"rounds": 1}}
    cli.play(players, games=["onuw"], options=options, matches=6)
    events, matches = cli.export("events"), cli.export("matches")
    assert list(events[0]) == ["match", "game", "step", "type", "data", "text", "audience"]
    for match in matches:
        own = [event for event in events if event["match"] == match["id"]]
        heard = [e["text"] for e in own if e["audience"] is None or 2 in e["audience"]]
        assert heard == cli("show", "run", match["id"], "--seat", 2).out.splitlines()
        assert heard[1] == f"You are dealt the {match['seats'][2]['role']}."
        assert f"Cy {match['seats'][2]['final_role']};" in "".join(heard)
    assert any(seat["role"] != seat["final_role"] for m in matches for seat in m["seats"])
    sent = {usual(seen) for seen in fake.seen}
    for decision in cli.export("decisions"):
        assert decision["reply"] in (sent if decision["attempts"] else {""})
        assert decision["reasoning"] == ("My reasons." if decision["attempts"] else "")


def test_every_export_takes_filters(cli):
    cli.play({"a": "bot/random", "b": "bot/baseline"}, games=["coup", "mafia"], matches=10)
    flags = ("--game", "mafia", "-p", "b", "--side", "mafia", "--result", "won")
    seats = {
        (match["id"], at)
        for match in cli.export("matches")
        for at, seat in enumerate(match["seats"])
        if (seat["player"], seat["side"], seat["score"]) == ("b", "mafia", 1)
    }
    ids = {match for match, _ in seats}
    assert ids and {row["id"] for row in cli.export("matches", *flags)} == ids
    assert {row["match"] for row in cli.export("events", *flags)} == ids
    assert {(row["match"], row["seat"]) for row in cli.export("decisions", *flags)} == seats
    assert {row["value"] for row in cli.export("habits", *flags[:6])} == {"mafia"}
    for what in ("unfinished", "labels", "answers", "plans"):
        assert "Did you mean 'coup'" in cli("export", "run", what, "--game", "coop", code=2).err
    lines = list(csv.reader(io.StringIO(cli("export", "run", "matches", "--csv").out, newline="")))
    assert len(set(map(len, lines))) == 1 and "final_role" in lines[0]


def test_csv_columns_stay_in_line_when_only_some_games_have_luck():
    seats = [{"player": "a", "side": "all", "team": "all", "score": 1}] * 2
    write_csv([{"seats": seats}, {"luck": [0.5, -0.5], "seats": seats}], file := io.StringIO())
    rows = list(csv.DictReader(io.StringIO(file.getvalue())))
    assert [(row["player"], row["luck"]) for row in rows[1:]] == [
        ("a", ""),
        ("a", "0.5"),
        ("a", "-0.5"),
    ]
