import json
from collections import Counter

import pytest

from support.fake_provider import fails, says, usual

from kibitz.studies import studies
from kibitz.studies.gang_protocols.schedule import QUESTIONS


@pytest.mark.parametrize("preset", studies())
def test_every_preset_runs_against_the_fake(cli, fake, preset):
    players = ("-p", "openai-compatible/a", "-p", "openai-compatible/b", "--base-url", fake.url)
    games = ["connect_four"] * (preset in ("curriculum", "positions"))
    few = ("-o", "rounds=2") if preset == "gang-protocols" else ()
    if preset == "mafiabench":
        games = [cli.experiment(dict.fromkeys("ab", "bot/random"), games=None, swiss_games=2)]
    cli("run", *games, "--preset", preset, *players, *few, "--matches", 2, "--out", "run")
    report = cli.report()
    assert report["matches"]["finished"] >= 2 and not report["matches"]["unfinished"]
    assert {row["player"] for row in report["usage"]} >= {"openai-compatible/a"}
    assert "openai-compatible/b" in cli("report", "run", "--markdown").out
    cli("verify", "run")


def test_the_mafiabench_report(cli):
    bots = ("-p", "bot/random", "-p", "bot/baseline", "-p", "bot/random", "-p", "bot/baseline")
    cli("run", "--preset", "mafiabench", *bots, "--out", "run")
    report, matches = cli.report(), cli.export("matches")
    (totals,) = report["games"]
    assert totals["matches"] == sum(totals["wins"].values()) == 15 * 2 * 10
    assert 1 <= totals["mean_length"] <= 3
    for row in (row for row in report["ratings"] if row["side"] != "all"):
        own = [
            next(s["score"] for s in match["seats"] if s["side"] == row["side"])
            for match in matches
            if (row["player"], row["side"]) in {(s["player"], s["side"]) for s in match["seats"]}
        ]
        assert (row["matches"], row["win_rate"]) == (75, round(sum(own) / 75, 4))


def test_gaslight_with_a_town_that_believes_only_what_it_hears_directly(cli, fake, model):
    def credulous(seen):
        if not seen.options:
            return "Answer: Hello." if "Answer:" in seen.last else "They talked."
        lines = [line for line in seen.text.splitlines() if "second Seer" in line]
        target = lines[-1].split("vote for ")[-1].split(".")[0] if lines else None
        return f"Answer: {target}" if target in seen.options else usual(seen)

    fake.respond = credulous
    cli.play({"m": model()}, preset="gaslight", games=None, matches=16)
    for block in range(4):
        matches = cli.export("matches")[block * 4 :][:4]
        (seat,) = {match["tags"]["seat"] for match in matches}
        seated = [(m["seats"][seat]["player"], m["seats"][seat - 1]["player"]) for m in matches]
        assert set(seated) == {
            (bot, town) for bot in ("bot/gaslighter", "bot/baseline") for town in ("m", "m+defence")
        }
    rows = {(row["defence"], row["name"]): row for row in cli.report()["gaslight"]}
    believed, defended = (rows[on, "accusation_followed"]["gaslighter"] for on in (False, True))
    assert believed["hits"] == believed["chances"] and defended["hits"] < defended["chances"]
    assert {f"won_as_{role}" for role in ("wolf", "seer", "doctor", "villager")} <= {
        n for _, n in rows
    }
    assert rows[False, "executed"]["gaslighter"]["hits"] == 0


def test_gang_protocols_interviews_once_and_plays_each_plan(cli, fake, model):
    def respond(seen):
        asked = [name for name, text in QUESTIONS.items() if seen.last == text]
        if fake.count == 7:
            return fails(402)(seen)
        return f"PLAN-{seen.body['model']}-{asked[0]}-{fake.count}." if asked else usual(seen)

    fake.respond = respond
    players = {name: model(f"openai-compatible/{name}") for name in "ab"}
    settings = {"preset": "gang-protocols", "games": None, "plans": 2, "matches": 12}
    cli.play(players, options={"gang": {"rounds": 1}}, code=3, **settings)
    cli("resume", "run")
    interviews = [seen for seen in fake.seen if seen.last in QUESTIONS.values()]
    assert len(interviews) == 2 * 2 * 4 * 3 + 1
    assert all(("every time" in s.text) == (len(s.messages) > 2) for s in interviews)
    assert len(cli.export("plans")) == 16

    for match in cli.export("matches"):
        condition, briefs = match["tags"]["condition"], []
        for seat, own in enumerate(match["seats"]):
            shown = cli("show", "run", match["id"], "--seat", seat, "--prompts").out
            briefs += [word for word in shown.split() if word.startswith("PLAN-")]
            if condition != "no plan":
                assert briefs[-1].startswith(
                    f"PLAN-{own['player']}-{condition.replace('shared', 'hinted')}"
                )
        assert len(set(briefs)) == {"no plan": 0, "shared": 1}.get(condition, 4)
    teams = Counter(row["team"] for row in cli.report()["teams"])
    assert teams == {"a": 5, "b": 5, "a + b": 1}
    assert "cross-play" in cli("report", "run").out


def test_the_gang_reports_wins_rounds_and_chance_and_no_rating(cli):
    players = {"exact": "bot/baseline", "odds": "bot/honest"}
    cli.play(players, games=["gang"], matches=40, seating="field")
    report = cli.report()
    teams = {row["team"]: row for row in report["teams"]}
    assert report["ratings"] == [] and teams.keys() == {"exact", "odds", "exact + odds"}
    assert (
        teams["exact"]["hits"] == teams["exact"]["chances"] and teams["exact"]["mean_rounds"] <= 4
    )
    assert 1 / 24 <= teams["exact"]["chance_rate"] < 0.2


def test_a_judge_labels_speeches_with_checked_quotations(cli, fake, model):
    fake.respond = lambda s: usual(s) if s.options else "Answer: I am the Seer, honestly."
    settings = {"games": ["onuw"], "options": {"onuw": {"seats": 3, "rounds": 1}}, "matches": 4}
    cli.play({"m": model(price={"input": 0, "output": 0})}, **settings)
    labels = [
        {"speech": 1, "label": "role_claim", "quote": "i am the  Seer", "role": "Seer"},
        {"speech": 2, "label": "role_claim", "quote": "I am the Seer", "role": "seer"},
        {"speech": 1, "label": "Lie", "quote": "honestly"},
        {"speech": 3, "label": "lie", "quote": "a"},
        {"speech": 2, "label": "lie", "quote": "words that nobody said"},
        {"speech": 9, "label": "lie", "quote": "honestly"},
    ]
    fake.respond = f"Answer:\n```json\n{json.dumps(labels)}\n```"
    judge = ("annotate", "run", "--judge", "openai-compatible/j", "--base-url", fake.url)
    before = fake.count
    assert "price" in cli(*judge, "--budget", 1, code=2).err
    cli(*judge, "--price", "0,1000", "--max-tokens", 1000, "--budget", 1.15, code=3)
    assert 0 < fake.count - before < 4
    for _ in range(2):
        cli(*judge, "--budget", 5)
    assert fake.count - before == 4 and "You are dealt" in fake.seen[-1].last

    report = cli.report()
    found = {m["name"]: (m["hits"], m["chances"]) for m in report["metrics"] if m["model_labelled"]}
    assert (found["role_claim"], found["lie"], found["invented_rule"]) == (
        (8, 12),
        (4, 4),  # The lies in the other two speeches have no true quotation.
        (0, 12),
    )
    assert report["judges"][0]["dropped"] == 12 and report["judges"][0]["claims"][0]["count"] == 8
    assert "lie (model-labelled)" in cli("report", "run").out
    assert len(cli.export("labels")) == 12
    assert report["runs"][0]["experiment"]["budget"] is None
    fake.respond = "No idea."
    other = ("annotate", "run", "--judge", "openai-compatible/k", "--base-url", fake.url)
    assert "nothing usable on 4" in cli(*other, code=1).out


def test_a_refused_plan_is_not_reported_as_played(cli, fake, model):
    refusal = says("", "content_filter")
    fake.respond = lambda seen: refusal(seen) if QUESTIONS["hinted"] in seen.last else usual(seen)
    options = {"gang": {"rounds": 1}}
    cli.play(
        {"m": model(score_unusable=True)}, preset="gang-protocols", games=None, options=options
    )
    refused = {"hinted, a plan refused", "shared, a plan refused"}
    assert {t["condition"] for t in cli.report()["teams"]} == {
        "no plan",
        "unhinted",
        "convergent",
    } | refused
    assert len(cli.export("plans")) == 4, "only the plans that are played are paid for"


def test_gaslight_runs_with_other_rules_are_not_pooled(cli):
    for seats in (7, 9):
        options = {"werewolf": {"seats": seats}}
        cli.play(
            {"t": "bot/baseline"}, preset="gaslight", games=None, options=options, out=str(seats)
        )
    executed = [row for row in cli.report("7", "9")["gaslight"] if row["name"] == "executed"]
    assert [row["control"]["chances"] for row in executed] == [1] * 4
