import json

import pytest

from support import planted
from support.fake_provider import completion, usual

from kibitz.reports import questions
from kibitz.reports.passages import Passage

ODDS = "odds=Does it speak of 'one in three'?"


@pytest.fixture
def ask(cli, fake):
    def annotate(*flags, run="run", code=0):
        judge = ("--judge", "openai-compatible/judge", "--base-url", fake.url, "--price", "10,10")
        return cli("annotate", run, *judge, *flags, code=code)

    return annotate


@pytest.fixture
def play(cli, fake, model):
    def games(*names, out="run"):
        fake.respond = planted.respond
        players = {"m": model(f"openai-compatible/{planted.RASH}"), "b": "bot/baseline"}
        options = {"coup": {"max_turns": 4}, "onuw": {"rounds": 1}}
        cli.play(players, games=names, options=options, matches=6, out=out, seed=out)

    return games


def habit(report, name):
    return [row for row in report["metrics"] if row["name"] == name]


def test_a_question_about_reasoning_becomes_a_habit_and_a_sample_is_not_paid_twice(
    cli, fake, play, ask
):
    play("coup")
    before = fake.count
    shown = ask("--ask", ODDS, "--sample", 2).out
    assert fake.count - before == 2 and "33% of the work" in shown and "for about $" in shown
    for _ in range(2):
        assert '"one in three"' in ask("--ask", ODDS).out
    assert fake.count - before == 6 and planted.RASH not in fake.seen[-1].text

    decisions = [d for d in cli.export("decisions") if d["reasoning"]]
    challenges = [
        (d["match"], d["step"], d["seat"]) for d in decisions if d["action"] == "challenge"
    ]
    (row,) = habit(cli.report(), "odds")
    assert (row["player"], row["hits"], row["chances"]) == ("m", len(challenges), len(decisions))
    assert row["model_labelled"] and row["moments"]
    for moment in row["moments"]:
        assert (moment["match"], moment["step"], moment["seat"]) in challenges
        assert moment["quote"] == "one in three"
    yeses = [(a["match"], a["step"], a["seat"]) for a in cli.export("answers") if a["answer"]]
    assert yeses == challenges
    cli("verify", "run")


def test_speeches_are_the_default_and_the_last_wording_counts(cli, fake, play, ask):
    play("onuw")
    speeches = [d["action"] for d in cli.export("decisions") if d["kind"] == "speech"]
    for words, calls in (("the Seer", 6), ("I am the", 6), ("the Seer", 0)):
        before = fake.count
        ask("--ask", f"Says it=Does it say '{words}'?")
        rows = habit(cli.report(), "says_it")
        assert sum(row["hits"] for row in rows) == sum(words in speech for speech in speeches) > 0
        assert (sum(row["chances"] for row in rows), fake.count - before) == (30, calls)
    ask("--ask", "why=Does it say 'The truth'?", "--about", "reasoning")
    assert [row["player"] for row in habit(cli.report(), "why")] == ["m"]


def test_a_made_up_quotation_counts_neither_way_and_a_useless_judge_fails(cli, fake, play, ask):
    play("onuw")
    fake.respond = 'Answer: [{"passage": 1, "quote": "never said"}, {"passage": 99, "quote": "x"}]'
    assert "yes for 0 of 24" in ask("--ask", "q=Is it?").out
    assert cli.report()["questions"][0]["dropped"] == 6
    fake.respond = "No idea."
    assert "nothing usable on 6 of 6" in ask("--ask", "r=Is it?", code=1).out
    assert habit(cli.report(), "r") == []


def test_joined_runs_pool_only_the_same_question(cli, play, ask):
    for run, words in (("one", "one in three"), ("two", "cards")):
        play("coup", out=run)
        ask("--ask", ODDS, "--ask", f"q=Does it say '{words}'?", run=run)
    names = {row["name"] for row in cli.report("one", "two")["metrics"] if row["model_labelled"]}
    assert names == {"odds", "q (one)", "q (two)"}


def test_mistakes_cost_nothing(fake, play, ask):
    play("coup")
    before = fake.count
    for flags, hint in (
        (("--ask", "Is it rash?"), "a short name"),
        (("--ask", "bluff_rate=Is it?"), "already a habit"),
        (("--ask", "q=Is it?", "--about", "resoning"), "Did you mean 'reasoning'"),
        (("--ask", "q=Is it?", "--about", "speeches"), "no speeches"),
        (("--ask", "q=Is it?", "--sample", 0), "at least 1"),
        (("--ask", "q=Is it?", "--game", "coop"), "Did you mean 'coup'"),
        (("--about", "reasoning"), "goes with a question"),
    ):
        assert hint in ask(*flags, code=2).err
    assert fake.count == before


def test_long_reasoning_is_spread_over_calls_and_none_is_cut():
    texts = [Passage(step, 0, "x" * size) for step, size in enumerate((30_000, 9_000, 90_000, 5))]
    assert list(questions.batches(texts)) == [range(2), range(2, 3), range(3, 4)]
    assert "x" * 90_000 in questions.match_text([], texts, range(2, 3), "reasoning")


def test_plans_have_their_wins_and_labels_and_the_questions_can_change(cli, fake, model, ask):
    def respond(seen):
        if seen.body["model"] == "judge":
            yes = [{"passage": 2, "quote": "a digit"}] * ("as a code" in seen.last)
            return f"Answer: {json.dumps(yes)}"
        if seen.options:
            return usual(seen)
        return completion(
            seen, "Spell a digit." if "Think of Morse." in seen.last else "Be honest."
        )

    fake.respond = respond
    settings = {"preset": "gang-protocols", "games": None, "plans": 1, "matches": 10}
    own = {"hinted": "Think of Morse."}
    cli.play({"m": model()}, options={"gang": {"rounds": 1}}, questions=own, **settings)
    ask()
    report = cli.report()
    wins = {team["condition"]: team["hits"] for team in report["teams"]}
    assert len(report["plans"]) == 4 * 3
    for plan in report["plans"]:
        labels = {label["name"]: label["answer"] for label in plan["labels"]}
        coded = plan["condition"] == "hinted"
        assert labels == {"finds_code": coded, "exact": False, "handles_early_end": False}
        assert plan["text"] == ("Spell a digit." if coded else "Be honest.")
        shared = coded and plan["interview"].endswith("/1")
        assert plan["played"] == (4 if shared else 2)
        assert plan["wins"] == wins[plan["condition"]] + shared * wins["shared"]
    ask("--about", "plans", "--ask", "exact=Is it meant as a code?")
    before = fake.count
    assert "exact: yes for 4 of 12" in ask().out and fake.count == before
    assert "[convergent]" in cli("show", "run").out


def test_naming_the_default_buys_nothing_again_and_a_trial_hides_nothing(cli, fake, play, ask):
    play("coup")
    ask("--ask", ODDS)
    before, answers = fake.count, cli.export("answers")
    ask("--ask", ODDS, "--about", "reasoning", "--sample", 2)
    assert answers and (fake.count, cli.export("answers")) == (before, answers)


@pytest.mark.parametrize(
    ("flags", "table"), [((), "judges"), (("--ask", "seer=Does it say 'I am'?"), "questions")]
)
def test_running_again_retries_only_what_failed(cli, fake, play, ask, flags, table):
    play("onuw")
    first = []

    def fails_on_one_match(seen):
        first.append(seen.messages[1])
        return "No idea." if seen.messages[1] == first[0] else planted.judge(seen)

    fake.respond = fails_on_one_match
    for calls in (5 + 4, 4):
        before = fake.count
        assert "again to retry" in ask(*flags).err
        assert (fake.count - before, cli.report()[table][0]["failed"]) == (calls, 1)
    fake.respond = planted.respond
    for calls in (1, 0):
        before = fake.count
        assert "again to retry" not in ask(*flags).err
        assert (fake.count - before, cli.report()[table][0]["failed"]) == (calls, 0)
    assert cli.report()[table][0]["answered" if flags else "labelled"] == 6
    cli("verify", "run")


def test_a_retry_does_not_pay_again_for_the_calls_that_worked(cli, fake, play, ask, monkeypatch):
    play("onuw")
    monkeypatch.setattr(questions, "_CHARACTERS_A_CALL", 1)
    fake.respond = lambda seen: "No idea." if "Passage 2." in seen.text else "Answer: []"
    ask("--ask", "q=Is it?", "--sample", 1, code=1)
    fake.respond, before = "Answer: []", fake.count
    assert "yes for 0 of 5" in ask("--ask", "q=Is it?", "--sample", 1).out
    assert fake.count == before + 1


@pytest.mark.parametrize(
    ("flags", "what", "shown"),
    [((), "labels", "judge"), (("--ask", "q=Does it say 'I am'?"), "answers", "second")],
)
def test_two_judges_are_both_kept_and_the_report_says_whose_it_shows(
    cli, fake, play, ask, flags, what, shown
):
    play("onuw")
    fake.respond = planted.judge
    ask(*flags)
    first = cli.export(what)
    (on_bots,) = cli.report()["notes"]
    assert "talk with bots" in on_bots
    second = ("--judge", "openai-compatible/second", "--base-url", fake.url, "--sample", 2)
    cli("annotate", "run", *second, *flags)
    rows, shown = cli.export(what), f"openai-compatible/{shown}"
    kept = [row | {"in_report": True} for row in rows if row["model_labelled_by"].endswith("judge")]
    assert kept == first and len(rows) > len(first)
    assert {row["model_labelled_by"] for row in rows if row["in_report"]} == {shown}
    (note,) = set(cli.report()["notes"]) - {on_bots}
    assert f"are by {shown}," in note and f"export RUN {what}" in note
    before = fake.count
    ask(*flags)
    assert fake.count == before and [row for row in cli.export(what) if row["in_report"]] == first
