"""Each way that a provider fails, through the real SDKs."""

import json
import socket
import time
from email.utils import formatdate

import pytest
from fake_provider import FLOOD, HANG, TRICKLE, completion, fails, raw, says, usual
from provider_faults import ANTHROPIC, NOW, OPENAI, PAUSING, SPOILED, TEMPORARY

from kibitz.providers.faults import retry_after
from kibitz.providers.transport import MAX_REPLY

SHORT = {"coup": {"seats": 2, "max_turns": 2}}


def play(cli, player, code=0, out="run"):
    return cli.play({"m": player}, options=SHORT, code=code, out=out)


def moves(cli, run="run"):
    return [(d["action"], d["attempts"], d["verdict"]) for d in cli.export("decisions", run=run)]


@pytest.mark.parametrize("name", TEMPORARY)
def test_a_temporary_fault_leaves_no_mark_on_play(cli, fake, model, name):
    provider, fault = TEMPORARY[name]
    play(cli, model(provider), out="clean")
    calls = fake.count
    fake.script.append(fault)
    play(cli, model(provider, timeout=3 if fault in (HANG, TRICKLE) else 60))
    assert moves(cli) == moves(cli, "clean")
    assert fake.count == 2 * calls + 1, "the SDK's own retries must be off"
    assert cli.report()["usage"][0]["faults"] == 1


@pytest.mark.parametrize("name", PAUSING)
def test_a_lasting_fault_pauses_and_scores_nothing(cli, fake, model, name):
    provider, fault, advice = PAUSING[name]
    fake.respond = fault
    paused = play(cli, model(provider), code=3)
    assert advice in paused.err and "kibitz resume run" in paused.err
    assert fake.count == 1, "sending it again cannot help"
    assert cli.export("matches") == cli.export("decisions") == []

    fake.respond = usual
    cli("resume", "run")
    play(cli, model(provider), out="clean")
    assert moves(cli) == moves(cli, "clean")


@pytest.mark.parametrize("verdict", ["empty", "cut_off", "blocked"])
@pytest.mark.parametrize("provider", [OPENAI, ANTHROPIC])
def test_each_form_of_a_spoiled_reply_gets_its_verdict(cli, fake, model, provider, verdict):
    forms = [form for name, form in SPOILED[verdict] if name == provider]
    fake.script += [reply for form in forms for reply in (form, usual)]
    cli.play({"m": model(provider)}, options=SHORT, matches=6, concurrency=1)
    asked = [d["calls"] for d in cli.export("decisions") if d["calls"]]
    assert asked[: len(forms)] == [[verdict, "ok"]] * len(forms)


@pytest.mark.parametrize("provider", [OPENAI, ANTHROPIC])
@pytest.mark.parametrize("reply", [FLOOD, says("x" * MAX_REPLY)], ids=["endless", "long"])
def test_a_reply_past_the_limit_pauses_its_player(cli, fake, model, provider, reply):
    fake.respond = reply
    assert f"more than {MAX_REPLY:,} bytes" in play(cli, model(provider), code=3).err
    assert fake.count == 1


@pytest.mark.parametrize("provider", [OPENAI, ANTHROPIC])
@pytest.mark.parametrize(
    "sent",
    [
        b"HTTP/1.1 502 Passerelle erron\xe9e\r\nContent-Length: 0\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{",
        b"HTTP/1.1 500 No\r\nContent-Length: 99\r\n\r\n{",
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 2\r\n\r\n{}",
        b"SSH-2.0-Server\r\n",
    ],
    ids=["Latin-1", "cut short", "error cut short", "not gzip", "not HTTP"],
)
def test_broken_http_is_retried(cli, fake, model, provider, sent):
    fake.script.append(sent)
    play(cli, model(provider))
    assert cli.report()["usage"][0]["faults"] == 1


def test_an_outage_pauses_after_some_tries(cli, fake, model):
    fake.respond = fails(503)
    assert "not serving" in play(cli, model(), code=3).err
    assert 3 <= fake.count <= 30
    assert cli.report()["matches"] == {"finished": 0, "unfinished": 1}


def test_a_server_that_is_not_there_is_reported_without_a_long_wait(cli, model):
    with socket.socket() as unheard:  # Ours, and not listening.
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        assert "cannot connect" in play(cli, model(base_url=url, patience=600), code=3).err
    assert cli.report()["usage"][0]["faults"] == 3


def test_padding_and_comments_around_a_reply_are_skipped(cli, fake, model):
    padding = "\n \n: OPENROUTER PROCESSING\n\n: keep-alive\n"
    fake.respond = lambda seen: raw(padding + json.dumps(completion(seen)))(seen)
    play(cli, model())
    assert cli.report()["usage"][0]["faults"] == 0


def test_a_pause_is_shared_by_every_model_of_the_provider(cli, fake, model):
    fake.latency = 0.3
    fake.script.append(fails(429, headers={"Retry-After": "1"}))
    players = {"a": model("openai-compatible/a"), "b": model("openai-compatible/b")}
    cli.play(players, options=SHORT, matches=2)
    # Two matches began together. The one that was served must wait as well.
    assert all(seen.at >= fake.seen[0].at + 1 for seen in fake.seen[2:])


def test_a_full_in_flight_budget_lowers_concurrency(cli, fake, model):
    fake.latency = 0.05
    full = fails(402, headers=NOW, metadata={"limit_source": "openrouter_in_flight_budget"})
    fake.respond = lambda seen: full(seen) if fake.in_flight > 4 else usual(seen)
    cli.play({"m": model(patience=60)}, options=SHORT, matches=24)
    usage = cli.report()["usage"][0]
    assert 0 < usage["faults"] < usage["replies"]


def test_rpm_allows_no_burst_and_is_shared_by_a_models_players(cli, fake, model):
    began = time.monotonic()
    cli.play({"a": model(rpm=1200), "b": model(memory="full")}, options=SHORT, matches=4)
    assert all(seen.at - began >= number * 0.05 for number, seen in enumerate(fake.seen))


def test_max_in_flight(cli, fake, model):
    fake.latency = 0.03
    cli.play({"m": model(max_in_flight=2)}, options=SHORT, matches=6)
    assert fake.most_in_flight == 2


def test_retry_after_in_each_form():
    assert retry_after({"retry-after-ms": "250", "retry-after": "9"}) == 0.25
    assert retry_after({"retry-after": "1.5"}) == 1.5
    assert 3000 < retry_after({"retry-after": formatdate(time.time() + 3600, usegmt=True)}) <= 3600
    assert retry_after({"retry-after": "soon"}) is retry_after({"retry-after": "nan"}) is None
