"""Calls that cost more or less than the list price, and output caps that a server refuses."""

from datetime import UTC, datetime

import pytest

from support.fake_provider import completion, fails, says, usual

from kibitz.core.players import Usage
from kibitz.providers import prices
from kibitz.providers.settings import ModelSettings

PUZZLES = {"games": ["connect_four"], "options": {"connect_four": {"plies": 1}}}
ONE_MOVE = {"coup": {"seats": 2, "max_turns": 1}}
SHORT = {"coup": {"seats": 2, "max_turns": 4}}
MILLION_OUT = Usage(1, output=10**6)


@pytest.mark.parametrize(
    ("asked", "stated", "multiple"),
    [
        ({"speed": "fast"}, {"speed": "fast", "service_tier": "standard"}, 2),
        ({"speed": "fast"}, {"service_tier": "standard"}, 2),
        ({"speed": "fast"}, {"speed": "standard"}, 1),
        ({"inference_geo": "us"}, {}, 1.1),
        ({}, {"inference_geo": "us"}, 1.1),
        ({}, {"inference_geo": "global"}, 1),
        ({"speed": "fast"}, {"speed": "fast", "inference_geo": "us"}, 2.2),
    ],
)
def test_fast_and_us_only_calls_are_priced_and_the_cap_holds(
    cli, fake, model, asked, stated, multiple
):
    fake.respond = lambda seen: completion(seen, usage={"output_tokens": seen.cap} | stated)
    player = model("anthropic/claude-opus-5", extra_body=asked, max_tokens=8_000)
    cli.play({"m": player, "b": "bot/random"}, **PUZZLES, matches=60, budget=4, code=3)
    listed = sum(5 * u["input_tokens"] + 25 * u["output_tokens"] for _, u in fake.billed) / 1e6
    assert 2 < multiple * listed <= 4
    assert cli.report()["cost_usd"] == pytest.approx(multiple * listed)


@pytest.mark.parametrize(
    ("settings", "dollars"),
    [
        ({}, 27.5),
        ({"tier": "batch"}, 13.75),
        ({"extra_body": {"inference_geo": "global"}}, 25),
        ({"extra_body": {"speed": "fast"}}, 55),
    ],
)
def test_the_first_call_already_reserves_for_a_workspace_that_is_us_only(settings, dollars):
    player = ModelSettings(model="anthropic/claude-opus-5", **settings)
    assert prices.worst_case(player, 0, 10**6) == pytest.approx(dollars)


@pytest.mark.parametrize(
    ("category", "output", "billed"), [("cyber", 0, False), ("bio", 0, True), ("cyber", 9, True)]
)
def test_anthropic_waives_most_refusals_before_output(
    cli, fake, monkeypatch, category, output, billed
):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", fake.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    details = {"category": category}
    fake.respond = says("", "refusal", stop_details=details, usage={"output_tokens": output})
    cli.play({"m": "anthropic/claude-opus-5"}, options=ONE_MOVE, code=3)
    assert (cli.report()["cost_usd"] > 0) == billed


def test_deepseek_is_dearer_only_in_a_weekdays_peak_and_reserves_for_it(monkeypatch):
    player = ModelSettings(model="deepseek/deepseek-v4-pro")
    friday_night, friday_peak, saturday_peak = (
        datetime(2026, 11, day, hour, 59, tzinfo=UTC) for day, hour in ((6, 0), (6, 2), (7, 2))
    )
    usual_cost = prices.cost_of(player, MILLION_OUT, at=friday_night)
    assert prices.cost_of(player, MILLION_OUT, at=friday_peak) == pytest.approx(2 * usual_cost)
    assert prices.cost_of(player, MILLION_OUT, at=saturday_peak) == usual_cost

    class FridayNight(datetime):
        now = staticmethod(lambda _: friday_night)

    monkeypatch.setattr(prices, "datetime", FridayNight)
    assert prices.worst_case(player, 1, 10**6) == pytest.approx(2 * usual_cost)


# The prices for a million cached tokens on flex are LiteLLM's.
@pytest.mark.parametrize(
    ("name", "dollars"),
    [
        ("gemini-3.1-pro-preview", 0.2),
        ("gemini-3-flash-preview", 0.05),
        ("gemini-3.1-flash-lite", 0.0125),
    ],
)
def test_geminis_flex_does_not_always_discount_the_cache(name, dollars):
    player = ModelSettings(model=f"google/{name}", tier="flex")
    assert 10 * prices.cost_of(player, Usage(10**5, cached=10**5)) == pytest.approx(dollars)


def test_openrouter_is_asked_for_flex_and_keeps_each_conversation_on_one_host(cli, fake, model):
    player = model("openrouter/a/b", tier="flex", price={"input": 1, "output": 2})
    cli.play({"m": player}, options=SHORT, budget=1)
    assert {seen.body["service_tier"] for seen in fake.seen} == {"flex"}
    assert all(seen.body["provider"]["max_price"]["completion"] >= 2 for seen in fake.seen)
    sessions = {(seen.messages[1], seen.body["session_id"]) for seen in fake.seen}
    assert fake.count > len(sessions) == len({session for _, session in sessions}) == 2


def test_an_openai_batch_stops_writing_a_cache_that_is_not_read(cli, fake, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", fake.url)
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    monkeypatch.setattr("kibitz.providers.batching._ENOUGH_FOLLOW_UPS", 1)
    fake.respond = says(usage={"input_tokens_details": {"cache_write_tokens": 500}})
    cli.play({"m": {"model": "openai/gpt-5.6-luna", "tier": "batch"}}, options=SHORT)
    modes = [seen.body.get("prompt_cache_options") for seen in fake.seen]
    assert (modes[0], modes[-1]) == (None, {"mode": "explicit"})


OVERFLOWS = {
    "SGLang": (
        "Requested token count exceeds the model's maximum context length of 32768 tokens. You "
        "requested a total of {total} tokens: {prompt} tokens from the input messages and {cap} "
        "tokens for the completion."
    ),
    "vLLM": (
        "'max_tokens' or 'max_completion_tokens' is too large: {cap}. This model's maximum context "
        "length is 32768 tokens and your request has {prompt} input tokens."
    ),
    "Together": (
        "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 32768. "
        "Given: {prompt} `inputs` tokens and {cap} `max_new_tokens`"
    ),
}


@pytest.mark.parametrize("server", OVERFLOWS)
def test_after_an_overflow_each_cap_is_the_window_less_the_prompt(cli, fake, model, server):
    def respond(seen):
        prompt = 400 + len(seen.text) // 4
        sizes = {"prompt": prompt, "cap": seen.cap, "total": prompt + seen.cap}
        if sizes["total"] > 32_768:
            return fails(400, OVERFLOWS[server].format_map(sizes))(seen)
        finish = "stop" if seen.cap >= 20_000 else "length"
        return completion(seen, finish=finish, usage={"completion_tokens": min(seen.cap, 20_000)})

    fake.respond = respond
    cli.play({"m": model()}, options=SHORT)
    assert min(seen.cap for seen in fake.seen) > 30_000
    assert "cut_off" not in str(cli.export("decisions"))


def test_a_model_that_wants_max_completion_tokens_gets_the_same_cap_by_that_name(cli, fake, model):
    refusal = fails(
        400,
        "Unsupported parameter: 'max_tokens' is not supported with this model. "
        "Use 'max_completion_tokens' instead.",
    )
    fake.respond = lambda seen: refusal(seen) if "max_tokens" in seen.body else usual(seen)
    cli.play({"m": model()}, options=SHORT)
    assert cli.report()["usage"][0]["faults"] == 1
    assert fake.seen[1].body["max_completion_tokens"] == fake.seen[0].cap
