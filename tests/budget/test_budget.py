"""The budget is checked against what the fake provider itself billed."""

import io
import re

import pytest

from support.bills import PRICE, billed
from support.fake_provider import HANG, completion, fails, says, usual
from support.processes import until

from kibitz.experiment.tables import table_of


@pytest.fixture
def priced(model):
    return {n: model(f"openai-compatible/{n}", price=PRICE) for n in "ab"}


@pytest.mark.parametrize("concurrency", [1, 200])
@pytest.mark.parametrize("output", [20, 8000])
def test_the_cap_holds_and_the_money_buys_rated_matches(cli, fake, priced, concurrency, output):
    fake.respond = lambda seen: completion(seen, usage={"completion_tokens": output})
    budget = 0.7 if output == 20 else 20
    settings = {"games": ["coup", "onuw"], "matches": 500, "concurrency": concurrency}
    assert "Raise --budget" in cli.play(priced, budget=budget, code=3, **settings).err
    assert 0.6 * budget < billed(fake) <= budget
    assert cli.report()["cost_usd"] == pytest.approx(billed(fake))
    rated = {match["id"] for match in cli.export("matches") if match["rated"]}
    assert sum(
        d["cost_usd"] for d in cli.export("decisions") if d["match"] in rated
    ) >= 0.9 * billed(fake)


def test_the_cap_holds_when_calls_cost_far_more_than_forecast(cli, fake, model):
    fake.respond = lambda s: completion(
        s, "Hmm." if s.number(2) else None, usage={"completion_tokens": 30_000}
    )
    player = model(price=PRICE, max_tokens=30_000, memory="summary", defence=True)
    cli.play({"m": player}, games=["onuw"], matches=50, budget=3, code=3)
    assert 0 < billed(fake) <= 3


def test_resume_raises_the_cap_and_otherwise_keeps_it(cli, fake, priced):
    cli.play(priced, matches=20, budget=0.25, code=3)
    calls = fake.count
    cli("resume", "run", code=3)
    cli.play(priced, matches=20, code=3)
    assert fake.count == calls
    cli("resume", "run", "--budget", 50)
    assert cli.report()["matches"] == {"finished": 20, "unfinished": 0}


def test_a_timed_out_call_counts_at_its_worst(cli, fake, model):
    fake.respond = HANG
    player = model(price={"input": 0, "output": 1}, max_tokens=1_000_000, timeout=3)
    assert "Raise --budget" in cli.play({"m": player}, budget=2.5, code=3).err
    assert fake.count == 2 and cli.report()["unsettled_usd"] == 2


def test_a_call_lost_to_a_crash_counts_at_its_worst(cli, fake, model):
    fake.respond = HANG
    player = model(price={"input": 0, "output": 1}, max_tokens=1_000_000)
    with cli.start("run", cli.experiment({"m": player}, budget=1.9), "--out", "run") as process:
        until(lambda: fake.count)
        process.kill()
    fake.respond = usual
    cli("resume", "run", code=3)
    assert fake.count == 1


def test_a_budget_needs_a_price(cli, fake, model):
    assert "--price" in cli.play({"m": model()}, budget=1, code=2).err
    assert not fake.seen
    cli.play({"m": model()}, "--price", "0,0", budget=1)
    cli.play({"m": model("ollama/local")}, budget=0, out="free")


@pytest.mark.parametrize(
    "sold",
    [
        {"model": "ollama/gpt-oss:120b-cloud"},
        {"model": "ollama/glm-4.6:cloud"},
        {"model": "ollama/gpt-oss:120b", "base_url": "https://ollama.com"},
    ],
)
def test_ollamas_cloud_is_not_taken_to_be_free(cli, sold):
    assert "--price" in cli.play({"m": sold}, "--dry-run", budget=1, code=2).err


def test_nor_is_it_free_through_its_variable(cli, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", "https://ollama.com")
    assert "--price" in cli.play({"m": "ollama/gpt-oss:120b"}, "--dry-run", budget=1, code=2).err


def test_a_typed_price_is_used_for_a_listed_model_or_refused(cli, fake, model):
    listed = {"m": model("openai/gpt-5-mini"), "b": "bot/random"}
    cli.play(listed, "--price", "100,1000")
    tokens = cli.report()["usage"][0]
    assert cli.report()["cost_usd"] == pytest.approx(
        (100 * tokens["prompt_tokens"] + 1000 * tokens["output_tokens"]) / 1e6
    )
    two = listed | {"n": model("openai/gpt-5")}
    assert "any of m, n" in cli.play(two, "--price", "0,0", out="two", code=2).err


@pytest.mark.parametrize(
    ("settings", "cap"),
    [
        ({"base_url": "https://gateway.example/v1", "api_key_env": "K"}, 2),
        ({"base_url": "https://openrouter.ai/api/v1", "api_key_env": "K"}, 2),
        ({"base_url": "http://127.0.0.1:1/v1", "price": PRICE}, 2),
        ({"base_url": "http://127.0.0.1:1/v1", "api_key_env": "K"}, None),
        ({"base_url": "http://gpu-box:8000/v1"}, None),
        ({"base_url": "http://127.0.0.1:1", "model": "openai-compatible/gpt-5.5"}, 2),
        ({"base_url": "http://127.0.0.1:1", "model": "openai-compatible/us.anthropic.claude-x"}, 2),
        ({"base_url": "http://127.0.0.1:1", "model": "openai-compatible/openai/gpt-oss-20b"}, None),
    ],
)
def test_a_table_is_capped_if_its_model_may_charge(settings, cap):
    assert (
        table_of("coup", {}, 1, [("m", {"model": "openai-compatible/x"} | settings)]).budget == cap
    )


def test_an_unpriced_model_does_not_silence_the_question(cli, fake, model, monkeypatch):
    keyboard = io.StringIO("\n\n")
    keyboard.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", keyboard)
    dear = model(price={"input": 1500, "output": 7500})
    assert "may cost" in cli.play({"m": dear, "own": model()}, matches=2, code=1).err
    assert "is unknown" in cli.play({"m": model("openai/not-listed")}, code=1).err
    assert not fake.count


@pytest.mark.parametrize(("typed", "code"), [("\n", 1), ("y\n", 0)])
def test_a_dear_run_without_a_budget_asks_first_at_a_keyboard(
    cli, fake, model, monkeypatch, typed, code
):
    keyboard = io.StringIO(typed)
    keyboard.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", keyboard)
    dear = {"m": model(price={"input": 1500, "output": 7500}, max_tokens=2000)}
    assert "no --budget" in cli.play(dear, matches=2, code=code).err
    assert bool(fake.count) == (typed == "y\n")
    assert "no --budget" not in cli.play({"m": model(price=PRICE)}, matches=2, out="cheap").err
    assert "no --budget" not in cli.play(dear, matches=2, budget=9000, out="capped").err


def test_the_estimated_interval_is_near_the_real_one(cli, fake, priced):
    shown = cli.play(priced, matches=12).err
    row = cli.report()["ratings"][0]
    assert (row["high"] - row["low"]) / 2 == pytest.approx(
        int(re.search(r"coup .*±(\d+)", shown)[1]), rel=0.4
    )


def test_a_dry_run_needs_no_key(cli):
    assert "$" in cli("run", "coup", "-p", "openai/gpt-4o", "--dry-run").out


@pytest.mark.parametrize("schedule", ["balanced", "adaptive"])
def test_a_paused_players_share_of_the_budget_is_kept(cli, fake, model, schedule):
    players = {n: model(f"openai-compatible/{n}", price=PRICE, max_tokens=100) for n in "abc"}
    fake.respond = lambda seen: fails(404)(seen) if seen.body["model"] == "c" else usual(seen)
    options = {"coup": {"seats": 2}}
    cli.play(players, options=options, schedule=schedule, matches=500, budget=0.4, code=3)
    assert billed(fake) < 0.2
    fake.respond = usual
    cli("resume", "run", code=3)
    played = [row["matches"] for row in cli.report()["ratings"]]
    assert len(played) == 3 and min(played) > max(played) / 3


def test_a_price_flag_leaves_a_written_price_alone(cli, model):
    players = {"dear": model(price=PRICE), "local": model("openai-compatible/local")}
    cli.play(players, "--price", "0,0")
    costs = {row["player"]: row["cost_usd"] for row in cli.report()["usage"]}
    assert costs["local"] == 0 < costs["dear"]
    assert "Name one" in cli("resume", "run", "--price", "1,1", code=2).err


def test_a_resumed_run_remembers_that_calls_cost_more_than_their_price(cli, fake, model):
    fake.respond = says(usage={"cost": 0.02})
    player = model(price={"input": 0.01, "output": 0.01}, max_tokens=100)
    study = {"games": ["onuw"], "matches": 8, "options": {"onuw": {"rounds": 0}}}
    cli.play({"m": player}, budget=0.3, code=3, **study)
    cap = 0.02 * fake.count + 0.05
    cli("resume", "run", "--budget", cap, code=3)
    assert 0.02 * fake.count <= cap
