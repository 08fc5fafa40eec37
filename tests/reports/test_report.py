import json
import shutil

import pytest

from support.fake_provider import completion, usual

import kibitz

BOTS = {"strong": "bot/baseline", "weak": "bot/random"}


def test_the_json_follows_the_interface_and_equals_rating_the_export(cli):
    cli.play(BOTS, games=["coup", "onuw"], matches=20)
    report, matches = cli.report(), cli.export("matches")
    assert report["matches"] == {"finished": 40, "unfinished": 0} and report["cost_usd"] == 0
    assert report["ratings"] == kibitz.rate(matches)
    sides = {"coup": ["all"], "onuw": ["all", "village", "wolf"], "overall": ["all"]}
    assert sorted((r["game"], r["side"], r["player"]) for r in report["ratings"]) == [
        (game, side, player) for game in sides for side in sides[game] for player in BOTS
    ]
    assert report["metrics"][0].keys() >= {
        "game",
        "player",
        "name",
        "hits",
        "chances",
        "low",
        "high",
    }
    assert matches[0].keys() >= {"id", "game", "block", "reason", "seats"}
    assert any(seat["side"] != seat["team"] for match in matches for seat in match["seats"])
    first = cli.export("decisions")[0]
    assert (first["step"], first["attempts"], first["verdict"]) == (0, 0, "ok")


def test_planted_habits_and_bad_replies_reach_the_report(cli, fake, model):
    def never_challenges(seen):
        if "Your reply had no" not in seen.last:
            return "Let me see."
        return "Answer: pass" if "pass" in seen.options else usual(seen)

    fake.respond = lambda seen: completion(
        seen,
        never_challenges(seen),
        usage={"prompt_tokens": 1400, "completion_tokens": 10}
        | {"prompt_tokens_details": {"cached_tokens": 700}},
    )
    price = {"input": 10, "output": 0, "cache_read": 0}
    options = {"coup": {"max_turns": 6}}
    shown = cli.play({"m": model(price=price), "b": "bot/baseline"}, matches=4, options=options).out
    report = cli.report()
    metrics = {m["name"]: m for m in report["metrics"] if m["player"] == "m"}
    assert metrics["challenge_rate"]["hits"] == 0 < metrics["challenge_rate"]["chances"]
    assert (metrics["bad_replies"]["hits"], metrics["bad_replies"]["chances"]) == (
        fake.count / 2,
        fake.count,
    )
    (usage,) = report["usage"]
    assert usage["cost_usd"] == usage["cache_saving_usd"] == pytest.approx(fake.count * 0.007)
    assert usage["decisions"] == fake.count / 2
    (line,) = (line for line in shown.splitlines() if " m " in line and "%" in line)
    assert "50.0%" in line and f"${fake.count * 0.007:.2f}" in line
    assert "unreadable" in cli("show", "run", metrics["bad_replies"]["examples"][0]).out


def test_moves_drawn_for_a_seat_are_not_its_habits(cli, fake, model):
    fake.respond = "Hmm."
    cli.play({"m": model(score_unusable=True)}, options={"coup": {"max_turns": 6}})
    names = {metric["name"] for metric in cli.report()["metrics"]}
    assert "fallbacks" in names and "challenge_rate" not in names


def test_runs_are_pooled_only_under_the_same_settings(cli, model):
    for run, seed in (("one", "1"), ("two", "2")):
        cli.play(BOTS | {"m": model()}, matches=3, seed=seed, out=run)
    cli.play(BOTS | {"m": model(temperature=1)}, matches=3, out="warm")
    cli.play(BOTS, matches=2, options={"coup": {"seats": 2}}, out="duel")

    assert {row["matches"] for row in cli.report("one", "two")["ratings"]} == {6}
    report = cli.report("one", "two", "warm", "duel")
    counts = {(r["game"], r["player"]): r["matches"] for r in report["ratings"]}
    assert (counts["coup (one)", "m (one)"], counts["coup (one)", "m (warm)"]) == (6, 3)
    assert (counts["coup (one)", "weak"], counts["coup (duel)", "weak"]) == (9, 2)
    assert "seats" in report["notes"][-2] and "temperature" in report["notes"][-1]
    shutil.copytree("one", "copy")
    assert "twice" in cli("report", "one", "copy", code=2).err


def test_a_folders_name_cannot_pass_for_an_earlier_version_of_the_rules(cli):
    cli.play(BOTS, matches=2, out="rules 1")
    cli.play(BOTS, matches=2, options={"coup": {"seats": 2}}, out="duel")
    report = cli.report("rules 1", "duel")
    assert {row["game"] for row in report["ratings"]} == {
        "coup (rules 1)",
        "coup (duel)",
        "overall",
    }
    assert not any("earlier rules" in note for note in report["notes"])
    in_python = kibitz.open("rules 1").report(kibitz.open("duel"))
    assert {type(row["game"]) for row in in_python["ratings"]} == {str}


def test_names_stay_text_in_markdown_and_the_terminal(cli):
    name = "[bold]<img src=x>|**模型**"
    cli.play({name: "bot/random", "b": "bot/baseline"}, matches=2)
    assert name in cli("report", "run").out
    assert r"\[bold\]&lt;img src=x&gt;\|\*\*模型\*\*" in cli("report", "run", "--markdown").out
    assert name in json.dumps(cli.report(), ensure_ascii=False)


def test_another_address_is_not_pooled_silently_nor_drawn_moves_passed_off(cli, fake, model):
    fake.respond = lambda _: "No idea."
    for run in ("one", "two"):
        players = {"m": model(base_url=f"{fake.url}/{run}", score_unusable=True), "r": "bot/random"}
        assert "no usable answer in 100%" in cli.play(players, out=run, seed=run).out
    assert cli.report("one", "two")["notes"] == [
        "m is kept apart by run, as they differ in server."
    ]


def test_a_providers_model_is_pooled_through_any_gateway(cli, fake, model):
    for run in ("one", "two"):
        players = {"m": model("openai/x", base_url=f"{fake.url}/{run}"), "r": "bot/random"}
        cli.play(players, out=run, seed=run)
    assert cli.report("one", "two")["notes"] == [
        "m is pooled although its runs differ in base_url."
    ]
