"""Each provider is one row of the table, seated by its prefix and its usual key."""

import ast
from pathlib import Path

import pytest

from support.fake_provider import completion, says

import kibitz
from kibitz.core.players import Usage
from kibitz.providers import prices
from kibitz.providers.hosts import locate
from kibitz.providers.settings import ModelSettings
from kibitz.providers.table import PROVIDERS

ONE_MOVE = {"coup": {"seats": 2, "max_turns": 1}}
KEY = "sk-secret-0123456789abcdef"
# The addresses are those in pydantic-ai's providers.
HOSTED = {
    "xai/grok-4.3": ("XAI_API_KEY", "https://api.x.ai/v1"),
    "together/moonshotai/Kimi-K3": ("TOGETHER_API_KEY", "https://api.together.xyz/v1"),
    "fireworks/kimi-k3": ("FIREWORKS_API_KEY", "https://api.fireworks.ai/inference/v1"),
    "groq/openai/gpt-oss-120b": ("GROQ_API_KEY", "https://api.groq.com/openai/v1"),
    "mistral/mistral-large-latest": ("MISTRAL_API_KEY", "https://api.mistral.ai/v1"),
    "moonshot/kimi-k3": ("MOONSHOT_API_KEY", "https://api.moonshot.ai/v1"),
    "zai/glm-5.3": ("ZAI_API_KEY", "https://api.z.ai/api/paas/v4"),
}


@pytest.mark.parametrize("name", HOSTED)
def test_a_provider_has_its_key_its_address_and_a_price(cli, fake, model, monkeypatch, name):
    variable, url = HOSTED[name]
    address = locate(name, None, None, {"OPENAI_API_KEY": "other", variable: KEY})
    assert (address.url, address.key) == (url, KEY)

    monkeypatch.setenv(variable, KEY)
    cli.play({"m": model(name)}, options=ONE_MOVE, budget=20)
    assert cli.report()["cost_usd"] > 0
    assert "authorization" not in fake.seen[0].headers, "the usual key is for its own address"


def test_fireworks_gets_a_models_whole_path(cli, fake, model):
    for out, name in enumerate(["kimi-k3", "accounts/me/models/mine"]):
        cli.play({"m": model(f"fireworks/{name}")}, options=ONE_MOVE, out=out)
    sent = {seen.body["model"] for seen in fake.seen}
    assert sent == {"accounts/fireworks/models/kimi-k3", "accounts/me/models/mine"}


def test_the_budget_holds_though_xais_cap_does_not_limit_reasoning(cli, fake, model):
    def thinks_long(seen):
        thinking = 100_000 if fake.count > 3 else 0
        counts = {"prompt_tokens": 500, "completion_tokens": 5, "total_tokens": 505 + thinking}
        return completion(seen, usage=counts)

    fake.respond = thinks_long
    player = model("xai/grok", price={"input": 0, "output": 10}, max_tokens=100)
    puzzles = {"games": ["connect_four"], "options": {"connect_four": {"plies": 1}}}
    cli.play({"m": player, "b": "bot/random"}, **puzzles, matches=60, budget=8, code=3)
    assert 1 <= fake.count - 3 == pytest.approx(cli.report()["cost_usd"], abs=0.01)
    assert fake.count - 3 <= 8


@pytest.mark.parametrize(
    ("name", "usage", "dollars"),
    [
        ("xai/x", {"cost_in_usd_ticks": 25 * 10**8}, 0.25),
        ("moonshot/x", {"prompt_tokens": 3000, "completion_tokens": 0, "cached_tokens": 2000}, 1.2),
    ],
)
def test_providers_own_fields_for_usage(cli, fake, model, name, usage, dollars):
    fake.script.append(says("Answer: income", usage=usage))
    price = {"input": 1000, "output": 0, "cache_read": 100}
    cli.play({"m": model(name, price=price)}, options=ONE_MOVE)
    assert cli.report()["cost_usd"] == pytest.approx(dollars)


@pytest.mark.parametrize(
    ("name", "same_as", "multiple"),
    [
        ("azure/gpt-5.5", "openai/gpt-5.5", 1),
        ("azure/claude-sonnet-5", "anthropic/claude-sonnet-5", 1),
        ("bedrock/global.anthropic.claude-sonnet-5", "anthropic/claude-sonnet-5", 1),
        ("bedrock/us.anthropic.claude-sonnet-5", "anthropic/claude-sonnet-5", 1.1),
        ("vertex/claude-haiku-4-5@20251001", "anthropic/claude-haiku-4-5", 1),
        ("vertex/gemini-2.5-pro", "google/gemini-2.5-pro", 1),
        ("vertex/google/gemini-2.5-pro", "google/gemini-2.5-pro", 1),
        ("openrouter/openai/gpt-6.2-sol", "openai/gpt-6.2-sol", 1),
        ("openrouter/anthropic/claude-fable-5.2", "anthropic/claude-fable-5-2", 1),
        ("openrouter/google/gemini-4-hydrogen", "google/gemini-4-hydrogen", 1),
    ],
)
def test_a_resold_model_costs_what_its_maker_lists(name, same_as, multiple):
    resold, own = (
        prices.cost_of(ModelSettings(model=each), Usage(1000, output=1000))
        for each in (name, same_as)
    )
    assert resold == pytest.approx(multiple * own)


def providers_named_in(node):
    return sum(
        part.value in PROVIDERS
        if isinstance(part, ast.Constant)
        else getattr(part, "id", "") == "COMPATIBLE"
        for part in ast.walk(node)
    )


def test_no_code_outside_the_table_compares_a_providers_name():
    """A list counts only if it names two providers, since "together" is also a plain word."""
    source = Path(kibitz.__file__).parent
    least = {ast.Compare: 1, ast.Subscript: 1, ast.MatchValue: 1, ast.Tuple: 2, ast.Set: 2}
    found = [
        f"{path.name}: {ast.unparse(node)}"
        for path in source.rglob("*.py")
        if path != source / "providers" / "table.py"
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if type(node) in least and providers_named_in(node) >= least[type(node)]
    ]
    assert found == []
