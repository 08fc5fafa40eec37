"""Each wire protocol, streamed and plain, and what each provider needs of its own."""

import json
from pathlib import Path

import pytest

from support.fake_provider import Broken, completion, fails, says, usual

SHORT = {"coup": {"seats": 2, "max_turns": 4}}
KEY = "sk-secret-0123456789abcdef"
WIRES = {
    "chat": {"model": "openai-compatible/x"},
    "messages": {"model": "anthropic/x"},
    "responses": {"model": "openai/x", "api": "responses"},
    "ollama": {"model": "ollama/x"},
}
THOUGHT = "Ils ne passeront pas. \u72fc " * 40


def thinking(seen):
    return completion(seen, thought=THOUGHT)


def played(cli, run):
    fields = ("action", "calls", "prompt_tokens", "output_tokens")
    return [[move[field] for field in fields] for move in cli.export("decisions", run=run)]


@pytest.fixture
def at_openai(cli, fake, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", fake.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


@pytest.mark.parametrize("wire", WIRES)
def test_a_stream_and_a_plain_body_give_the_same_run(cli, fake, model, wire):
    fake.respond, fake.piece = thinking, 3
    for run in ("streamed", "plain"):
        cli.play({"m": model() | WIRES[wire]}, options=SHORT, out=run)
        assert THOUGHT.strip() in cli("show", run, "coup-1").out
        fake.streams = False
    assert played(cli, "streamed") == played(cli, "plain")
    assert {(seen.wire, seen.body["stream"]) for seen in fake.seen} == {(wire, True)}


@pytest.mark.parametrize("wire", WIRES)
def test_partial_text_is_never_read_and_may_have_been_billed(cli, fake, model, wire):
    short = {"chat": 3, "messages": 2}.get(wire, 1)
    fake.script += [Broken("Answer: income", short), "Answer: exchange"]
    cli.play({"m": model(price={"input": 1, "output": 1}) | WIRES[wire]}, options=SHORT)
    first = cli.export("decisions")[0]
    assert (first["action"], first["calls"]) == ("exchange", ["fault", "ok"])
    assert cli.report()["unsettled_usd"] > 0


def test_a_reply_that_is_whole_is_kept_though_its_stream_breaks(cli, fake, model):
    fake.script.append(Broken("Answer: exchange", short=1))
    cli.play({"m": model()}, options=SHORT)
    assert cli.export("decisions")[0]["calls"] == ["ok"]


def test_a_time_out_is_silence_and_not_length(cli, fake, model):
    fake.piece, fake.gap = 1, 0.01
    fake.script.append(f"{'So. ' * 60}\nAnswer: income")
    cli.play({"m": model(timeout=2)}, options={"coup": {"seats": 2, "max_turns": 1}})
    (move,) = cli.export("decisions")
    assert move["calls"] == ["ok"] and move["seconds"] > 2


@pytest.mark.parametrize(
    ("settings", "returned"),
    [
        (WIRES["messages"], {"type": "thinking", "thinking": THOUGHT, "signature": "signed"}),
        (WIRES["responses"], "sealed"),
    ],
)
def test_reasoning_goes_back_to_its_own_seat_even_after_a_resume(
    cli, fake, model, settings, returned
):
    fake.respond = thinking
    fake.script += [thinking, thinking, fails(402)]
    cli.play({"m": model() | settings}, options=SHORT, code=3)
    cli("resume", "run")
    for seen in fake.seen:
        replies = sum(role == "assistant" for role, _ in seen.messages)
        assert json.dumps(seen.body).count(json.dumps(returned)) == replies
    assert replies > 1 and "rs_1" not in str(seen.body)


def test_openrouter_and_gemini_get_their_signatures_back(cli, fake, model):
    details = [{"type": "reasoning.encrypted", "data": "sealed", "index": 0}]
    signed = {"reasoning_details": details, "extra_content": {"google": {"thought_signature": "s"}}}
    fake.respond = says(message=signed)
    cli.play({"m": model("openrouter/x")}, options=SHORT)
    assert signed.items() <= fake.seen[-1].body["messages"][2].items()


def test_reasoning_that_is_refused_is_left_out_of_that_request(cli, fake, model):
    refusal = fails(400, "messages.1.content.0: Invalid `signature` in `thinking` block")
    fake.respond = lambda seen: refusal(seen) if "signed" in str(seen.body) else thinking(seen)
    cli.play({"m": model("anthropic/claude-sonnet-5")}, options=SHORT)
    assert fake.seen[-1].body["thinking"] == {"type": "adaptive", "display": "summarized"}


@pytest.mark.parametrize(
    ("name", "asked"), [("claude-opus-5-5", True), ("claude-sonnet-4-6", False)]
)
def test_summaries_are_asked_only_of_a_claude_that_thinks_anyway(cli, fake, model, name, asked):
    cli.play({"m": model(f"anthropic/{name}")}, options=SHORT)
    assert ("thinking" in fake.seen[0].body) == asked


def test_openai_gets_responses_unstored_with_summaries(cli, fake, at_openai):
    cli.play({"m": "openai/gpt-5.5"}, options=SHORT)
    seen = fake.seen[0]
    assert (seen.path, seen.body["store"]) == ("/v1/responses", False)
    assert (seen.body["reasoning"], seen.body["service_tier"]) == ({"summary": "auto"}, "default")
    assert "prompt_cache_breakpoint" not in str(seen.body)


@pytest.mark.parametrize(("game", "explicit"), [("connect_four", True), ("coup", False)])
def test_openai_is_paid_to_cache_only_what_is_read_again(cli, fake, at_openai, game, explicit):
    cli.play({"m": "openai/gpt-5.6-luna", "b": "bot/baseline"}, games=[game])
    body = fake.seen[0].body
    assert (body.get("prompt_cache_options") == {"mode": "explicit"}) == explicit
    assert ["prompt_cache_breakpoint" in str(item) for item in body["input"]] == [True, False]


@pytest.mark.parametrize(
    ("refuses", "message"),
    [
        (lambda s: s.wire == "responses", None),
        (
            lambda s: "summary" in str(s.body),
            "Your organization must be verified to generate reasoning summaries.",
        ),
        (lambda s: s.body["stream"], "Your organization must be verified to stream this model."),
    ],
)
def test_what_an_account_or_proxy_lacks_is_done_without(cli, fake, at_openai, refuses, message):
    refusal = fails(400, message) if message else fails(404)
    fake.respond = lambda seen: refusal(seen) if refuses(seen) else usual(seen)
    cli.play({"m": "openai/gpt-5.5"}, options=SHORT)
    assert cli.report()["usage"][0]["faults"] == 1


def test_anthropic_gets_one_key_and_headers_from_the_environment(cli, fake, model, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    player = model(
        "anthropic/x", api_key_env="MY_KEY", headers={"Anthropic-Workspace-Id": "${SPACE}"}
    )
    assert "SPACE" in cli.play({"m": player}, code=2).err
    monkeypatch.setenv("SPACE", "wrkspc_0123456789")
    cli.play({"m": player}, options=SHORT)
    headers = fake.seen[0].headers
    assert (headers["x-api-key"], headers["anthropic-workspace-id"]) == (KEY, "wrkspc_0123456789")
    assert "authorization" not in headers
    assert b"wrkspc_" not in Path("run/journal.sqlite").read_bytes()
    written = cli.play({"m": model(headers={"X-Api-Key": KEY})}, code=2, out="other").err
    assert "${VARIABLE}" in written and KEY not in written


@pytest.mark.parametrize("how", ["flag", "file"])
def test_a_rejected_setting_can_be_mended_until_the_player_has_replied(cli, fake, model, how):
    refusal = fails(400, "`temperature` is deprecated for this model.")
    fake.respond = lambda seen: refusal(seen) if "temperature" in seen.body else usual(seen)
    players = {"m": model("anthropic/x", temperature=0), "other": model()}
    assert "--unset temperature" in cli.play(players, options=SHORT, code=3).err
    if how == "flag":
        cli("resume", "run", "--unset", "temperature")
    else:
        cli.play(players | {"m": model("anthropic/x")}, options=SHORT)
    assert all("temperature" not in player["settings"] for player in cli.report()["players"])
    assert "already played" in cli("resume", "run", "--reasoning-effort", "low", code=2).err


def test_a_schema_spoils_no_cache(cli, fake, model):
    fake.script.append("Hmm.")
    cli.play({"m": model("anthropic/x", constrained=True)}, options=SHORT)
    assert [at for at, seen in enumerate(fake.seen) if "output_config" in seen.body] == [1]
    assert (
        "no schema" in cli.play({"m": model("deepseek/x", constrained=True)}, code=2, out="b").err
    )


def test_a_misspelling_that_has_a_price_is_caught_and_an_alias_is_not(cli, fake, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", fake.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    fake.models = ["claude-sonnet-5-5", "claude-haiku-4-5-20251001"]
    assert "'claude-sonnet-5-5'" in cli.play({"m": "anthropic/claude-sonnet-5.5"}, code=2).err
    cli.play({"m": "anthropic/claude-haiku-4-5"}, options=SHORT)


def test_ollama_is_asked_for_a_window_that_holds_the_prompt_and_the_reply(cli, fake, model):
    fake.respond = lambda seen: f"{'Let me think. ' * 900}\n{usual(seen)}"
    cli.play({"m": model("ollama/x", max_tokens=4000, extra_body={"seed": 1})}, games=["onuw"])
    windows = [seen.body["options"]["num_ctx"] for seen in fake.seen]
    assert all(
        len(s.text) / 4 + 4000 < window for s, window in zip(fake.seen, windows, strict=True)
    )
    assert max(len(seen.text) for seen in fake.seen) / 4 > 4096 and len(set(windows)) <= 3
    body = fake.seen[0].body
    assert body["truncate"] is body["shift"] is False
    assert body["options"].keys() == {"num_ctx", "num_predict", "seed"}


def test_check_shows_what_answered_or_the_fix(cli, fake, model):
    fake.headers = {"x-ratelimit-limit-requests": "500"}
    good = says(
        thought="Three in a row.",
        usage={"completion_tokens": 100, "prompt_tokens": 1400},
    )
    fake.respond = lambda seen: good(seen) if seen.body["model"] == "fake" else fails(404)(seen)
    players = {"good": model(price={"input": 2, "output": 10}), "bad": model("openai-compatible/y")}
    file = cli.experiment(players | {"keyless": "openrouter/z"})
    shown = cli("check", file, code=1).out
    for fact in (
        "good: works",
        "fake-2026",
        "Read as",
        "Three in a row.",
        "$0.0038",
        "500 requests",
    ):
        assert fact in shown
    assert "bad: needs a fix" in shown and "OPENROUTER_API_KEY" in shown
    assert fake.count == 2 and fake.seen[0].cap <= 8_192 and not Path("runs").exists()
    cli("check", file, "-p", "good")
