"""What is sent to each provider, with which key, and what is recorded of the reply."""

from pathlib import Path

import pytest
from aiohttp import web

from support.fake_provider import FakeProvider, completion, fails, says

from kibitz.providers.hosts import locate

ONE_MOVE = {"coup": {"seats": 2, "max_turns": 1}}
KEY = "sk-secret-0123456789abcdef"


@pytest.fixture
def first(cli, fake, model):
    """Plays one move, and gives the request for it."""

    def request(name="openai-compatible/fake", **settings):
        fake.script = fake.script or type(fake.script)(["Answer: income"])
        cli.play({"m": model(name, **settings)}, options=ONE_MOVE)
        return fake.seen[0]

    return request


@pytest.mark.parametrize(
    ("provider", "fields"),
    [
        ("openai", {"max_completion_tokens", "prompt_cache_key", "service_tier", "stream_options"}),
        ("anthropic", {"max_tokens", "system", "cache_control"}),
        ("openrouter", {"max_tokens", "plugins", "stream_options", "session_id"}),
        ("google", {"max_tokens", "stream_options", "extra_body"}),
        ("ollama", {"options", "truncate", "shift"}),
        *((name, {"max_tokens", "stream_options"}) for name in ("deepseek", "openai-compatible")),
    ],
)
def test_nothing_that_changes_play_is_sent_unasked(first, provider, fields):
    seen = first(f"{provider}/vendor/name:tag")
    assert seen.body.keys() == {"model", "messages", "stream"} | fields
    assert seen.body["model"] == "vendor/name:tag" and seen.body["stream"] is True
    paths = {"anthropic": "/v1/messages", "ollama": "/api/chat"}
    assert seen.path == paths.get(provider, "/v1/chat/completions")


@pytest.mark.parametrize(
    ("provider", "field", "value"),
    [
        ("openai", "reasoning_effort", "high"),
        ("openrouter", "reasoning", {"effort": "high"}),
        ("anthropic", "output_config", {"effort": "high"}),
    ],
)
def test_effort_sampling_and_extra_fields(first, provider, field, value):
    routing = {"provider": {"order": ["x"], "allow_fallbacks": False, "require_parameters": True}}
    body = first(f"{provider}/x", reasoning_effort="High", temperature=0, extra_body=routing).body
    assert (body[field], body["temperature"], body["provider"]) == (value, 0, routing["provider"])


def test_openrouter_is_told_to_cache_claude_and_never_to_compress(first):
    body = first("openrouter/anthropic/claude-sonnet-5").body
    assert body["plugins"] == [{"id": "context-compression", "enabled": False}]
    assert [m["content"][0]["cache_control"] for m in body["messages"]] == [
        {"type": "ephemeral"}
    ] * 2


def test_constrained_replies_are_asked_for_by_schema_and_labelled(cli, fake, model):
    fake.respond = lambda seen: f'{{"answer": "{seen.options[0]}"}}'
    played = cli.play({"m": model(constrained=True), "r": "bot/random"}, options=ONE_MOVE)
    schema = fake.seen[0].body["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["answer"]["enum"] == fake.seen[0].options
    assert "m [constrained]" in played.out


def test_ambient_credentials_never_reach_another_host(cli, fake, model, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, KEY)
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENROUTER_API_KEY"):
        monkeypatch.setenv(name, KEY)
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, f"X-Gateway: {KEY}\nAuthorization: Bearer {KEY}")
    providers = ("openai-compatible", "openai", "anthropic", "ollama", "openrouter")
    cli.play({p: model(f"{p}/{p}") for p in providers}, options=ONE_MOVE, matches=10)
    assert {seen.body["model"] for seen in fake.seen} == set(providers)
    assert not any(
        KEY in str(seen.headers) or "authorization" in seen.headers for seen in fake.seen
    )


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_providers_key_goes_to_its_own_address(cli, fake, monkeypatch, provider):
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", fake.url)
    saved = f"\ufeff# keys\r\n {provider}_api_key = '{KEY}' # mine\r\n"
    Path(".env").write_bytes(saved.encode())
    cli.play({"m": f"{provider}/x"}, options=ONE_MOVE)
    assert fake.seen[0].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("provider", "variable", "host"),
    [
        ("openrouter", "OPENROUTER_API_KEY", "openrouter.ai"),
        ("openai", "OPENAI_API_KEY", "api.openai.com"),
        ("anthropic", "ANTHROPIC_API_KEY", "api.anthropic.com"),
        ("google", "GEMINI_API_KEY", "generativelanguage.googleapis.com"),
        ("google", "GOOGLE_API_KEY", "generativelanguage.googleapis.com"),
        ("deepseek", "DEEPSEEK_API_KEY", "api.deepseek.com"),
    ],
)
def test_each_provider_has_its_usual_variable(provider, variable, host):
    address = locate(provider, None, None, {"OPENAI_API_KEY": "other", variable: KEY})
    assert (address.host, address.key) == (host, KEY) and KEY not in repr(address)


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("box", "http://box:11434"),
        ("box:80", "http://box:80"),
        ("https://b/", "https://b"),
    ],
)
def test_ollama_host(host, url):
    assert locate("ollama", None, None, {"OLLAMA_HOST": host}).url == url


def test_a_key_that_a_server_echoes_is_neither_stored_nor_shown(cli, fake, model, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    fake.script += [fails(500, f"for {KEY}"), f"Your key is {KEY}", fails(400, f"bad {KEY}")]
    paused = cli.play({"m": model(api_key_env="MY_KEY")}, code=3)
    assert fake.seen[0].headers["authorization"] == f"Bearer {KEY}"
    assert "[key]" in paused.err and KEY not in paused.err + paused.out
    assert not any(KEY.encode() in file.read_bytes() for file in Path("run").iterdir())


def test_a_redirect_is_not_followed(cli, fake, model):
    with FakeProvider() as elsewhere:
        fake.respond = lambda seen: web.Response(status=307, headers={"Location": elsewhere.url})
        cli.play({"m": model()}, code=3)
        assert not elsewhere.seen


def test_a_missing_key_or_mistyped_model_costs_nothing(cli, fake, model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", fake.url)
    players = {"other": model(), "m": "openai/quasar-mni"}
    assert "OPENAI_API_KEY" in cli.play(players, code=2).err
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    fake.models = ["quasar-mini", "other"]
    assert "Did you mean 'quasar-mini'" in cli.play(players, code=2).err
    assert not fake.seen and not Path("run").exists()


def test_a_mistyped_ollama_model_gets_a_suggestion_at_any_address(cli, fake, model):
    fake.models = ["qwen3:latest", "llama3.2:3b"]
    assert "Did you mean 'llama3.2:3b'" in cli.play({"m": model("ollama/lama3.2:3b")}, code=2).err
    assert not fake.seen
    cli.play({"m": model("ollama/qwen3")})


PRICE = {"input": 2, "output": 10, "cache_read": 0.2, "cache_write": 2.5}
CHAT = {"prompt_tokens": 3000, "completion_tokens": 500}
USAGE = {
    "cached and reasoning": (
        "openai/x",
        CHAT
        | {"prompt_tokens_details": {"cached_tokens": 2000, "cache_write_tokens": 400}}
        | {"completion_tokens_details": {"reasoning_tokens": 300}},
        (3000, 2000, 500, 300, (600 * 2 + 2000 * 0.2 + 400 * 2.5 + 500 * 10) / 1e6),
    ),
    "Anthropic counts the cache apart": (
        "anthropic/x",
        {"input_tokens": 10, "cache_read_input_tokens": 2000, "cache_creation_input_tokens": 400}
        | {"output_tokens": 500, "output_tokens_details": {"thinking_tokens": 300}},
        (2410, 2000, 500, 300, (10 * 2 + 2000 * 0.2 + 400 * 2.5 + 500 * 10) / 1e6),
    ),
    "DeepSeek's hits": (
        "deepseek/x",
        CHAT | {"prompt_cache_hit_tokens": 1000},
        (3000, 1000, 500, 0, (2000 * 2 + 1000 * 0.2 + 500 * 10) / 1e6),
    ),
    "Gemini's thinking": ("google/x", CHAT | {"total_tokens": 4000}, (3000, 0, 1000, 500, 0.016)),
    "a reported cost wins": (
        "openrouter/x",
        CHAT | {"cost": 0.5, "is_byok": False, "cost_details": {"upstream_inference_cost": 0.5}},
        (3000, 0, 500, 0, 0.5),
    ),
    "an own upstream key": (
        "openrouter/x",
        CHAT | {"cost": 0.01, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.2}},
        (3000, 0, 500, 0, 0.21),
    ),
}


@pytest.mark.parametrize("case", USAGE)
def test_tokens_and_cost(cli, fake, first, case):
    name, usage, expected = USAGE[case]
    fake.script.append(says("Answer: income", usage=usage))
    first(name, price=PRICE)
    (move,) = cli.export("decisions")
    kinds = ("prompt_tokens", "cached_tokens", "output_tokens", "reasoning_tokens", "cost_usd")
    assert tuple(move[kind] for kind in kinds) == pytest.approx(expected)
    assert (move["model"], move["host"]) == ("x-2026", f"127.0.0.1:{fake.port}")


def test_the_price_table_serves_known_models(cli, fake, first):
    fake.script.append(says("Answer: income", usage=CHAT, provider="Upstream"))
    first("openai/gpt-4o-2024-08-06")
    (move,) = cli.export("decisions")
    assert move["cost_usd"] == pytest.approx((3000 * 2.5 + 500 * 10) / 1e6)  # OpenAI's list price.
    assert move["host"] == "Upstream"


def test_an_unknown_price_is_not_zero(cli, first):
    first("openrouter/nobody/knows")
    assert cli.report()["cost_usd"] is None
    assert "Cost: unknown" in cli("report", "run").out


def test_failed_attempts_are_paid_for(cli, fake, first):
    spoiled = [says("", usage={"cost": 1}), says("Answer: tax", "error", usage={"cost": 2})]
    fake.script += [*spoiled, says("Answer: income", usage={"cost": 4})]
    first("openrouter/x")
    assert cli.report()["cost_usd"] == 7


THOUGHT = "a secret plan"
REASONING = {
    "reasoning": ("openrouter/x", says(message={"reasoning": THOUGHT})),
    "reasoning_content": ("deepseek/x", says(message={"reasoning_content": THOUGHT})),
    "think tags": (
        "ollama/x",
        lambda s: f"<think>{THOUGHT}</think>Answer: {(s.options or 'H')[0]}",
    ),
    "closing tag": ("ollama/x", lambda s: f"{THOUGHT}</think>Answer: {(s.options or 'H')[0]}"),
    "thinking block": (
        "anthropic/x",
        lambda s: (
            completion(s)
            | {"content": [{"type": "thinking", "thinking": THOUGHT}, *completion(s)["content"]]}
        ),
    ),
}


@pytest.mark.parametrize("case", REASONING)
def test_reasoning_is_stored_and_stays_private(cli, fake, model, case):
    name, fake.respond = REASONING[case]
    cli.play({"m": model(name)}, games=["onuw"], options={"onuw": {"seats": 3, "rounds": 1}})
    assert f"~ {THOUGHT}" in cli("show", "run", "onuw-1").out
    assert not any(THOUGHT in seen.text for seen in fake.seen)
    assert THOUGHT not in cli("show", "run", "onuw-1", "--seat", 0).out


def test_an_address_flag_never_moves_one_hosts_key_to_another(cli, fake, model, monkeypatch):
    monkeypatch.setenv("A_KEY", KEY)
    file = cli.experiment({"a": model(api_key_env="A_KEY")}, options=ONE_MOVE)
    with FakeProvider() as other:
        flags = ("-p", "a", "-p", "openai-compatible/b", "--base-url", other.url, "--out", "run")
        cli("run", file, *flags)
        assert fake.seen and other.seen and KEY not in str(other.seen)
        assert "Name one with -p" in cli("resume", "run", "--base-url", other.url, code=2).err


def test_under_summary_memory_a_days_requests_build_on_one_cache(cli, fake, model):
    cli.play({"m": model("anthropic/claude-x")}, games=["mafia"], options={"mafia": {"seats": 5}})
    cached, built_on = set(), 0
    for seen in fake.seen:
        if isinstance(blocks := seen.body["messages"][-1]["content"], list):
            texts = tuple(block["text"] for block in blocks)
            assert all(text.strip() for text in texts) and "cache_control" in blocks[-2]
            built_on += any(texts[:length] in cached for length in range(1, len(texts)))
            cached.add(texts[:-1])
    assert built_on >= len(fake.seen) / 3
