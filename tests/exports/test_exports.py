import csv
import io
import json
import random
from pathlib import Path

from fake_provider import says, usual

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
