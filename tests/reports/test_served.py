import pytest

from support.fake_provider import completion

from kibitz.players.fingerprint import are_one_model


@pytest.mark.parametrize(
    "names",
    [
        ("gpt-5", "gpt-5-2025-08-07", "openai/gpt-5", "GPT-5-20250807"),
        ("anthropic/claude-sonnet-4.5", "anthropic/claude-4.5-sonnet-20250929"),
        ("mistral-large-latest", "mistral-large-2411"),
        ("qwen3", "qwen3:latest", "qwen/qwen3:free"),
    ],
)
def test_aliases_of_one_model(names):
    assert are_one_model(names)


@pytest.mark.parametrize(
    "names",
    [
        ("gpt-5", "gpt-5-mini"),
        ("gpt-4o", "gpt-4o-2024-05-13", "gpt-4o-2024-08-06"),
        ("qwen3:8b", "qwen3:14b"),
        ("model-4.5", "model-5.4"),
        ("policy", "policy-1000"),
        ("step-1010", "step-1020"),
        ("/runs/one/final", "/runs/two/final"),
    ],
)
def test_different_models(names):
    assert not are_one_model(names)


def test_a_change_of_model_pauses_once_and_is_said_in_the_report(cli, fake, model):
    players = {"m": model(), "steady": model("openai-compatible/steady")}
    cli.play(players, options={"coup": {"seats": 2, "max_turns": 4}}, games=["coup"], matches=2)

    def calls():
        return sum(seen.body["model"] == "fake" for seen in fake.seen)

    before = calls()
    assert "model changed" not in cli("report", "run").out
    served = {"fake": "another\x1b[2J", "steady": "steady"}
    fake.respond = lambda seen: completion(seen, model=served[seen.body["model"]])
    paused = cli("resume", "run", "--matches", 4, "--concurrency", 1, code=3).err
    assert "m is paused" in paused and "'fake-2026'" in paused and "\x1b" not in paused
    assert calls() == before + 1
    cli("resume", "run")
    report = cli.report()
    assert report["changed_models"] == {
        "m": {"fake-2026": before, served["fake"]: calls() - before}
    }
    assert [f"fake-2026 for {before}" in note for note in report["notes"]] == [True]
    for flags in ((), ("--markdown",)):
        shown = " ".join(cli("report", "run", *flags).out.replace("\\", "").split())
        assert "m [model changed]" in shown and "steady [" not in shown and "\x1b" not in shown
        assert shown.count(f"fake-2026 for {before}") == 2


def test_joined_runs_that_pool_two_models_say_so(cli, fake, model):
    for run in ("a", "b"):
        fake.respond = lambda seen, run=run: completion(seen, model=run)
        cli.play({"m": model(), "bot": "bot/random"}, matches=2, out=run, seed=run)
    assert cli.report("a", "b")["changed_models"]["m"].keys() == {"a", "b"}
