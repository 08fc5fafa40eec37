"""How each model is asked to reason, and how its reasoning goes back to it."""

import json

import pytest

from support.fake_provider import Broken, completion, fails, raw, says, usual

from kibitz.providers.efforts import Wish
from kibitz.providers.table import provider_of

SHORT = {"coup": {"seats": 2, "max_turns": 5}}
THOUGHT = "a secret plan"
ADAPTIVE = {"thinking": {"type": "adaptive", "display": "summarized"}}
OFF = {"thinking": {"type": "disabled"}}
IN_PARTS = {"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]}


def replies(seen):
    turns = seen.body.get("messages") or seen.body["input"]
    return [turn for turn in turns if turn.get("role") == "assistant"]


def faults(cli):
    return cli.report()["usage"][0]["faults"]


@pytest.mark.parametrize(
    ("name", "field", "asked"),
    [
        ("moonshot/kimi-k3", "reasoning_content", None),
        ("moonshot/kimi-k2.6", "reasoning_content", {"type": "enabled", "keep": "all"}),
        ("zai/glm-5.3", "reasoning_content", {"clear_thinking": False}),
        ("together/moonshotai/Kimi-K3", "reasoning", None),
        ("openai-compatible/qwen", "reasoning", None),
        ("ollama/qwen3", "thinking", None),
    ],
)
def test_plain_reasoning_goes_back_in_its_own_field(cli, fake, model, name, field, asked):
    def thinks(seen):
        own = f"{THOUGHT} {seen.number(10**9)}"
        if seen.wire == "ollama":
            return completion(seen, thought=own)
        return completion(seen, message={field: own})

    fake.respond = thinks
    fake.script += [thinks, thinks, fails(402)]
    cli.play({"m": model(name)}, options=SHORT, code=3)
    cli("resume", "run")
    written = {tuple(seen.messages): f"{THOUGHT} {seen.number(10**9)}" for seen in fake.seen}
    last = fake.seen[-1]
    places = [at for at, (role, _) in enumerate(last.messages) if role == "assistant"]
    assert len(places) > 1 and last.body.get("thinking") == asked
    assert [reply[field] for reply in replies(last)] == [
        written[tuple(last.messages[:at])] for at in places
    ]


def test_a_server_that_refuses_plain_reasoning_is_sent_it_once(cli, fake, model):
    refusal = fails(400, "'messages.2' : property 'reasoning' is unsupported")
    thinks = says(thought=THOUGHT)
    fake.respond = lambda seen: (refusal if THOUGHT in str(seen.body) else thinks)(seen)
    cli.play({"m": model("groq/x")}, options=SHORT)
    assert faults(cli) == 1 and len(replies(fake.seen[-1])) > 1


@pytest.mark.parametrize("streams", [True, False])
def test_mistrals_thinking_parts_are_kept_and_sent_back(cli, fake, model, streams):
    fake.streams = streams
    fake.respond = lambda seen: completion(
        seen, message={"content": [IN_PARTS, {"type": "text", "text": usual(seen)}]}
    )
    cli.play({"m": model("mistral/magistral")}, options=SHORT)
    assert f"~ {THOUGHT}" in cli("show", "run", "coup-1").out
    thought, said = replies(fake.seen[-1])[0]["content"]
    assert thought == IN_PARTS and THOUGHT not in said["text"] and "Answer:" in said["text"]


@pytest.mark.parametrize(("opening", "closing"), [("", ""), ("<thought>", "</thought>")])
def test_thoughts_that_google_flags_are_not_taken_for_the_reply(cli, fake, model, opening, closing):
    def streamed(seen):
        flag = {"extra_content": {"google": {"thought": True}}}
        deltas = [{"content": f"{opening}Hm. "} | flag, {"content": THOUGHT} | flag]
        choices = [{"delta": delta} for delta in deltas]
        choices.append({"delta": {"content": closing + usual(seen)}, "finish_reason": "stop"})
        return raw("".join(f"data: {json.dumps({'choices': [c]})}\n\n" for c in choices))(seen)

    fake.respond = streamed
    cli.play({"m": model("google/gemini-3")}, options=SHORT)
    assert f"~ Hm. {THOUGHT}" in cli("show", "run", "coup-1").out
    assert replies(fake.seen[-1]) and THOUGHT not in str(fake.seen[-1].body)


def test_the_phase_of_a_reply_goes_back_with_it(cli, fake, model):
    def phased(seen):
        body = completion(seen)
        body["output"][-1]["phase"] = "final_answer"
        return body

    fake.respond = phased
    cli.play({"m": model("openai/gpt-5.4", api="responses")}, options=SHORT)
    assert {reply["phase"] for reply in replies(fake.seen[-1])} == {"final_answer"}


def test_signed_reasoning_that_was_refused_stays_out_and_later_reasoning_goes_back(
    cli, fake, model
):
    refusal = fails(400, "Invalid `signature` in `thinking` block")

    def respond(seen):
        if "earliest-thought" in str(seen.body):
            return refusal(seen)
        return completion(seen, thought="later-thought" if replies(seen) else "earliest-thought")

    fake.respond = respond
    cli.play({"m": model("anthropic/x")}, options={"coup": {"seats": 2, "max_turns": 8}})
    assert faults(cli) == 2, "one refusal for each seat"
    assert len(replies(fake.seen[-1])) > 2 and "later-thought" in str(fake.seen[-1].body)


def budget(tokens):
    return {"thinking": {"type": "enabled", "budget_tokens": tokens}}


def level(effort):
    return ADAPTIVE | {"output_config": {"effort": effort}}


def gemini(**config):
    return {"extra_body": {"google": {"thinking_config": {"include_thoughts": True} | config}}}


# What each model accepts is taken from pydantic-ai's profiles.
@pytest.mark.parametrize(
    ("name", "effort", "fields"),
    [
        ("anthropic/claude-haiku-4-5-20251001", "low", budget(2048)),
        ("anthropic/claude-opus-4-5", "high", budget(16384)),
        ("anthropic/claude-sonnet-4-20250514", "low", budget(2048)),
        ("anthropic/claude-3-7-sonnet-latest", "low", budget(2048)),
        ("bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0", "low", budget(2048)),
        ("anthropic/claude-sonnet-4-6", "xhigh", level("high")),
        ("anthropic/claude-opus-5", "minimal", level("low")),
        ("anthropic/claude-haiku-4-5", "none", OFF),
        ("anthropic/claude-sonnet-5", "none", OFF),
        ("anthropic/claude-haiku-5-5", "none", OFF),
        ("anthropic/claude-sonnet-5-5", "none", {"thinking": {"type": "between_tools"}}),
        ("anthropic/claude-sonnet-5-6", "none", level("low")),
        ("anthropic/claude-opus-5-5", "none", level("low")),
        ("vertex/claude-fable-5", "none", level("low")),
        ("deepseek/deepseek-v4-pro", "none", OFF),
        ("deepseek/deepseek-v4-pro", "high", {"reasoning_effort": "high"}),
        ("google/gemini-3.1-pro-preview", "low", gemini(thinking_level="low")),
        ("google/gemini-2.5-pro", "low", {"reasoning_effort": "low"}),
        ("vertex/gemini-2.5-pro", None, gemini()),
        ("moonshot/kimi-k2.6", "none", OFF),
        ("moonshot/kimi-k2.7-code", "none", {}),
        ("moonshot/kimi-k3", "none", {"reasoning_effort": "low"}),
        ("zai/glm-5.3", "medium", {"reasoning_effort": "high"}),
        ("zai/glm-5.2", "none", OFF),
        ("zai/glm-4.7", "high", {"thinking": {"type": "enabled"}}),
    ],
)
def test_an_effort_becomes_what_the_model_accepts(name, effort, fields):
    assert provider_of(name).reasoning(Wish(name.partition("/")[2], effort, True, 32_000)) == fields


@pytest.mark.parametrize("settings", [{}, {"max_tokens": 4000}])
def test_the_cap_stays_above_the_budget_that_an_effort_sets(cli, fake, model, settings):
    player = model("anthropic/claude-haiku-4-5", **settings)
    cli.play({"m": player}, "--reasoning-effort", "high", options=SHORT, matches=3)
    budgets = {seen.body["thinking"]["budget_tokens"] for seen in fake.seen}
    assert fake.count > 8 and len(budgets) == 1 and max(budgets) < min(s.cap for s in fake.seen)


@pytest.mark.parametrize(
    "abort",
    [Broken("la " * 31, short=1, then=b"\n"), raw('{"error": "token repeat limit reached"}', 500)],
)
def test_a_loop_that_ollama_aborts_is_a_cut_off_reply_and_no_outage(cli, fake, model, abort):
    fake.piece = 3
    fake.script.append(abort)
    cli.play({"m": model("ollama/x")}, options=SHORT)
    assert cli.export("decisions")[0]["calls"] == ["cut_off", "ok"]


def test_anthropics_reason_for_a_block_is_shown(cli, fake, model):
    why = {"type": "refusal", "category": "reasoning_extraction", "explanation": "Not allowed."}
    fake.respond = says("", "refusal", stop_details=why)
    said = " ".join(cli.play({"m": model("anthropic/x")}, options=SHORT, code=3).err.split())
    assert "reasoning_extraction: Not allowed." in said and "reword `instructions`" in said


def test_a_silently_cut_prompt_is_still_caught_while_plain_reasoning_goes_back(cli, fake, model):
    fake.respond = says(thought=THOUGHT, usage={"prompt_tokens": 2048})
    assert "cut the prompt" in cli.play({"m": model()}, options=SHORT, code=3).err
