"""Coup is graded from what each seat knew."""

from dataclasses import replace

import pytest

from support.fake_provider import usual

from kibitz import Match, games
from kibitz.core import Grader
from kibitz.journal.reader import Journal
from kibitz.reports import grades as grading

BOTS = {"best": "bot/reference", "rash": "bot/doubter", "random": "bot/random"}
COUP = games.find("coup")


def grades(cli):
    return {row["player"]: row for row in cli.report()["grades"] if row["game"] == "coup"}


def questions(cli, tmp_path):
    """Each stored decision, with its match stopped just before the answer."""
    rows, matches = cli.export("decisions"), {}
    with Journal(tmp_path / "run") as journal:
        for played in journal.matches():
            matches[played.fixture.id] = Match("coup", played.fixture.seed, played.fixture.options)
    for row in rows:
        match = matches[row["match"]]
        yield row, match, match.pending[row["seat"]]
        match.submit(row["seat"], row["action"])


def values(match, asked):
    return COUP.grader.values(match.view(asked.seat), asked)


def test_value_lost_is_reported_by_kind_with_its_worst_moments(cli, tmp_path):
    cli.play(BOTS, matches=24)
    before, shown = cli.report(), cli("grade", "run").out
    assert before["grades"] == [] and cli.report()["ratings"] == before["ratings"]
    assert all(words in shown for words in ("as estimated", "Card kept", "worst moments"))
    rows, losses = grades(cli), {}
    for row, match, asked in questions(cli, tmp_path):
        if not asked.forced:
            found = values(match, asked)
            place = (row["match"], row["step"], row["seat"], row["action"])
            own = losses.setdefault(row["player"], {})
            own[place] = max(found.values()) - found[row["action"]]
    assert list(rows) == list(BOTS) and rows["best"]["hits"] == 0 and not rows["best"]["moments"]
    assert rows["best"]["lead"]["separated"] and rows["random"]["lead"] is None
    assert rows["random"]["low"] <= rows["random"]["random"] <= rows["random"]["high"]
    for player in ("rash", "random"):
        row, own = rows[player], losses[player]
        assert (row["name"], row["chances"]) == ("value_lost", len(own))
        assert row["hits"] == pytest.approx(sum(own.values()), abs=0.01)
        assert sum(kind["hits"] for kind in row["kinds"]) == pytest.approx(row["hits"])
        assert sum(kind["chances"] for kind in row["kinds"]) == row["chances"]
        worst = [own[m["match"], m["step"], m["seat"], m["action"]] for m in row["moments"]]
        assert worst == pytest.approx(sorted(own.values(), reverse=True)[:10], abs=2e-4)
    assert max(rows["rash"]["kinds"], key=lambda kind: kind["hits"])["kind"] == "challenge"
    challenges = [m for m in rows["rash"]["moments"] if m["action"] == "challenge"]
    assert challenges and all("is false" in next(iter(m["odds"])) for m in challenges)
    cli("verify", "run")


def test_a_match_is_graded_once_until_its_grader_changes(cli, monkeypatch):
    cli.play(BOTS, matches=3)
    graded, real = [], grading.grade_match
    monkeypatch.setattr(grading, "grade_match", lambda *given: graded.append(1) or real(*given))
    cli("grade", "run")
    count = len(graded)
    cli("grade", "run")
    assert len(graded) == count == cli.report()["matches"]["finished"]

    def first_is_best(_, decision):
        return {option: float(option == decision.options[0]) for option in decision.options}

    other = replace(COUP, grader=Grader(values=first_is_best, version=COUP.grader.version + 1))
    monkeypatch.setitem(games.catalogue(), "coup", other)
    cli("grade", "run")
    row = grades(cli)["random"]
    assert len(graded) == 2 * count and row["hits"] == -row["edge"]["hits"] == int(row["hits"]) > 0
    assert "lose" in {kind["kind"] for kind in row["kinds"]}


def test_coup_and_board_games_are_graded_together_and_speeches_are_not(cli):
    players = {"a": "bot/baseline", "b": "bot/random"}
    mixed = ["coup", "onuw", "dots_and_boxes_3x3"]
    cli.play(players, games=mixed, options={"coup": {"talk": True}})
    shown = cli("grade", "run").out
    assert "graded moves" in shown and "graded decisions" in shown
    assert {row["game"] for row in cli.report()["grades"]} == {"coup", "dots_and_boxes_3x3"}
    cli("report", "run", "--html", "site")


def test_a_fallback_is_not_held_against_a_player(cli, fake, model, tmp_path):
    fake.respond = lambda seen: "No idea." if "challenge" in seen.options else usual(seen)
    cli.play({"m": model(score_unusable=True), "b": "bot/baseline"}, matches=4)
    cli("grade", "run")
    verdicts = [
        row["verdict"]
        for row, _, asked in questions(cli, tmp_path)
        if row["player"] == "m" and not asked.forced
    ]
    assert "fallback" in verdicts and grades(cli)["m"]["chances"] == verdicts.count("ok")


def test_grades_make_pairs_and_filter_chats(cli, fake, model, tmp_path):
    cli.play({"m": model(), "b": "bot/baseline"}, matches=4)
    assert cli.export("preferences") == []
    cli("grade", "run")
    expected, firsts = [], {}
    for row, match, asked in questions(cli, tmp_path):
        if row["player"] == "m" and not asked.forced:
            found = values(match, asked)
            best = max(found, key=found.get)
            loss = found[best] - found[row["action"]]
            firsts.setdefault((row["match"], row["seat"]), loss)
            if loss >= 0.05:
                expected.append((row["match"], f"Answer: {best}", f"Answer: {row['action']}"))
    pairs = cli.export("preferences")
    found = [(p["match"], p["chosen"][0]["content"], p["rejected"][0]["content"]) for p in pairs]
    assert expected and sorted(found) == sorted(expected)
    sound = {(row["match"], row["seat"]) for row in cli.export("sft", "--max-loss", 0.03)}
    assert sound == {seat for seat, loss in firsts.items() if loss <= 0.03} != set(firsts)


def test_a_lucky_challenge_in_a_fork_is_not_preferred(cli, fake, tmp_path):
    """On a last card each, a challenge that the odds are against wins because of the true hand."""
    cli.play({"a": "bot/bluffer", "b": "bot/trusting"}, options={"coup": {"seats": 2}}, matches=40)

    def is_lucky(match, asked):
        declared = match.state.declared
        if asked.kind != "challenge" or declared.action != "tax":
            return False
        found = values(match, asked)
        hand = match.state.hands[declared.seat]
        return len(hand) == 1 and hand != ["Duke"] and found["pass"] > found["challenge"] + 0.06

    row = next(row for row, match, asked in questions(cli, tmp_path) if is_lucky(match, asked))
    fork = ("fork", "run", row["match"], "--at", row["step"], "-p", "openai-compatible/x")
    # After its first answer it gives up at every chance, so that passing loses.
    losing = ("concede", "pass", "income")
    fake.respond = lambda seen: next((o for o in losing if o in seen.options), seen.options[0])
    for times, reply in enumerate(["A hunch.\nAnswer: challenge", "Likely.\nAnswer: pass"], 1):
        fake.script.append(reply)
        shown = cli(*fork, "--base-url", fake.url, "--times", times).out
    forks = [match for match in cli.export("matches") if "fork" in match["tags"]]
    assert [match["seats"][row["seat"]]["score"] for match in forks] == [1, 0]
    (pair,) = cli.export("preferences")
    assert pair["source"] == "fork" and pair["chosen"][0]["content"] == "Likely.\nAnswer: pass"
    assert "estimates are" in " ".join(shown.split())
