"""Only a call that may have been billed puts money in doubt."""

import pytest

from support.fake_provider import Billed, Broken, fails, in_stream, usual
from support.provider_faults import ANTHROPIC, FREE, OPENAI, PAUSING, TEMPORARY

from kibitz.providers import gate, retries

SHORT = {"coup": {"seats": 2, "max_turns": 1}}
DEAR = {"price": {"input": 15, "output": 75}, "max_tokens": 2_000, "patience": 60}
WIRES = {
    "chat": ({"model": OPENAI}, OPENAI),
    "responses": ({"model": "openai/x", "api": "responses"}, OPENAI),
    "messages": ({"model": ANTHROPIC}, ANTHROPIC),
}


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    monkeypatch.setattr(retries.Retries, "wait", lambda *_: 0)
    monkeypatch.setattr(gate.LocalGate, "turned_away", lambda *_: None)


@pytest.mark.parametrize("wire", WIRES)
def test_refusals_before_any_output_cost_nothing(cli, fake, model, wire):
    settings, family = WIRES[wire]
    refusals = [TEMPORARY[name][1] for name in FREE if TEMPORARY[name][0] == family]
    fake.script += [*refusals, *[fails(500)] * 12]
    cli.play({"m": model(**DEAR) | settings}, options=SHORT, budget=5)
    report = cli.report()
    assert (report["usage"][0]["faults"], report["unsettled_usd"]) == (len(refusals) + 12, 0)


@pytest.mark.parametrize("wire", WIRES)
def test_a_gateways_failure_or_an_error_after_output_is_in_doubt(cli, fake, model, wire):
    failures = [Billed(504), Billed(524), fails(502), in_stream(502, code="never_seen_before")]
    failures += [in_stream(429, type="rate_limit_error", after_output=True)]
    fake.script += failures
    player = model(**DEAR) | WIRES[wire][0] | {"price": {"input": 0, "output": 75}}
    cli.play({"m": player}, options=SHORT, budget=50)
    each = 2_000 * 75 / 1e6 * (1.1 if wire == "messages" else 1)  # It may have been US-only.
    assert cli.report()["unsettled_usd"] == pytest.approx(len(failures) * each)


def test_a_refusal_is_free_though_the_connection_then_breaks(cli, fake, model):
    refusal = b'data: {"error": {"code": "server_is_overloaded"}}\n\n'
    head = b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n"
    fake.script += [head + refusal, usual]
    cli.play({"m": model(**DEAR)}, options=SHORT, budget=5)
    assert cli.report()["unsettled_usd"] == 0
    fake.script.append(Broken("Answer: income"))
    cli.play({"m": model(**DEAR)}, options=SHORT, budget=5, out="broken")
    assert cli.report("broken")["unsettled_usd"] > 0.15


def test_an_empty_account_inside_a_stream_is_asked_once_and_told_to_add_credit(cli, fake, model):
    fake.respond = PAUSING["insufficient_quota in a stream"][1]
    player = model("openai/x", api="responses", **DEAR)
    assert "Add credit" in cli.play({"m": player}, options=SHORT, budget=20, code=3).err
    assert (fake.count, cli.report()["unsettled_usd"]) == (1, 0)
    assert "Add credit" in cli("check", "experiment.toml", code=1).out
