"""Each way that a provider fails, through the real SDKs."""

import asyncio
import json
import socket
import time
from email.utils import formatdate

import pytest

from support.clock import FakeClock
from support.fake_provider import FLOOD, completion, fails, raw, says, usual
from support.provider_faults import ANTHROPIC, NOW, OPENAI, PAUSING, SILENCES, SPOILED, TEMPORARY
from support.simulated_time import in_simulated_time

from kibitz.providers import client, gate, retries
from kibitz.providers.faults import Fault, Kind, classify
from kibitz.providers.limits import retry_after
from kibitz.providers.streams import MAX_REPLY

REROUTED = ("rejected", "settings")
"""A router may pick a better host the second time."""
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
    play(cli, model(provider, timeout=0.3 if fault in SILENCES else 60))
    assert moves(cli) == moves(cli, "clean")
    faults = cli.report()["usage"][0]["faults"]
    assert fake.count == 2 * calls + faults, "the SDK's own retries must be off"
    assert faults == 1 or fault in SILENCES  # A busy machine can miss a deadline by itself.


@pytest.mark.parametrize("name", PAUSING)
def test_a_lasting_fault_pauses_and_scores_nothing(cli, fake, model, name):
    provider, fault, advice = PAUSING[name]
    fake.respond = fault
    paused = play(cli, model(provider), code=3)
    assert advice in paused.err and "kibitz resume run" in paused.err
    assert fake.count == 1 + (provider == OPENAI and advice in REROUTED), "it cannot help to go on"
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
    fake.respond, fake.streams = reply, False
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


def test_a_full_in_flight_budget_is_waited_out(cli, fake, model):
    full = fails(402, headers=NOW, metadata={"limit_source": "openrouter_in_flight_budget"})
    fake.script += [full] * 3
    cli.play({"m": model(patience=60)}, options=SHORT, matches=6)
    assert cli.report()["usage"][0]["faults"] == 3


@pytest.mark.parametrize(("most", "served"), [(2, 99), (32, 4)])
def test_calls_in_flight_keep_to_the_setting_and_to_a_crowded_server(most, served, monkeypatch):
    async def calls():
        entrance, flying, seen = gate.LocalGate(None, most), set(), []

        async def call(number):
            async with entrance.entry():
                flying.add(number)
                seen.append(at_once := len(flying))
                await asyncio.sleep(0.1 if at_once > served else 10)
                if at_once > served:
                    entrance.turned_away(Fault(Kind.CROWDED, "full"))
                else:
                    entrance.answered()
                flying.remove(number)

        await asyncio.gather(*map(call, range(200)))
        return seen

    seen = in_simulated_time(calls(), monkeypatch)
    assert max(seen) == most and sum(at_once > served for at_once in seen[most:]) < 40


def test_rpm_allows_no_burst_and_is_shared_by_a_models_players(cli, fake, model, monkeypatch):
    clock = FakeClock()
    clock.replace_sleep(monkeypatch, gate)
    cli.play({"a": model(rpm=6), "b": model(memory="full")}, options=SHORT, matches=4)
    assert fake.count > 4 and clock.now == pytest.approx(10 * (fake.count - 1))


def test_a_wait_holds_back_one_model_and_no_other(cli, fake, model, monkeypatch):
    clock = FakeClock()
    clock.replace_sleep(monkeypatch, gate)
    monkeypatch.setattr(retries.Retries, "wait", lambda *_: 0)
    fake.script.append(fails(503, headers={"Retry-After": "100"}))
    players = {"a": model("openai-compatible/a"), "b": model("openai-compatible/b")}
    cli.play(players, options=SHORT, matches=2)
    assert clock.slept == [100]


def test_a_steady_limit_slows_a_run_and_never_pauses_it(cli, fake, model, monkeypatch):
    """One call in two seconds, and a patience that the wait for a turn would far exceed."""
    clock, served = FakeClock(), []
    clock.replace_time(monkeypatch, retries, client)
    clock.replace_sleep(monkeypatch, gate)
    monkeypatch.setattr(retries.Retries, "wait", lambda *_: 0)

    def limited(seen):
        if fake.count > 2 * len(served) + 20:  # Without pacing it would be refused for ever.
            return fails(401)(seen)
        if served and clock.now < served[-1] + 2:
            details = [{"retryDelay": f"{served[-1] + 2.001 - clock.now:.3f}s"}]
            return fails(429, "You exceeded your current quota", details=details)(seen)
        served.append(clock.now)
        return usual(seen)

    fake.respond = limited
    cli.play({"m": model(patience=30, max_in_flight=1)}, games=["onuw"], matches=12)
    assert len(served) / clock.now > 0.8 * 0.5 and len(served) > 0.75 * fake.count


@pytest.mark.parametrize(
    "fault",
    [
        fails(429, "Rate limit reached on requests per day (RPD): Limit 200"),
        fails(
            429,
            "Quota exceeded",
            details=[{"quotaId": "RequestsPerDayPerModel", "retryDelay": "9s"}],
        ),
        fails(403, "Your project has no access to this model"),
        fails(500),
    ],
)
def test_one_models_trouble_stops_no_other(cli, fake, model, fault):
    fake.respond = lambda seen: fault(seen) if seen.body["model"] == "c" else usual(seen)
    players = {name: model(f"openai-compatible/{name}") for name in "abc"}
    paused = cli.play(players, options=SHORT, matches=12, concurrency=1, code=3)
    assert paused.err.count("Paused:") == 1 and "Paused: c is" in paused.err
    assert [{seat["player"] for seat in m["seats"]} for m in cli.export("matches")] == [
        {"a", "b"}
    ] * 4


def test_a_routers_rejection_is_tried_again_and_its_hosts_words_are_shown(cli, fake, model):
    inner = json.dumps({"error": {"message": "top_k is out of range"}})
    fault = fails(400, "Provider returned error", metadata={"raw": inner, "provider_name": "Acme"})
    fake.script.append(fault)
    play(cli, model(OPENAI), out="once")
    fake.respond = fault
    assert "Acme: top_k is out of range" in play(cli, model(OPENAI), code=3).err


def test_max_in_flight_reaches_the_gate(cli, fake, model, monkeypatch):
    made, make = [], gate.LocalGate.__init__
    monkeypatch.setattr(gate.LocalGate, "__init__", lambda *a: made.append(a[1:]) or make(*a))
    cli.play({"m": model(max_in_flight=2)}, options=SHORT, matches=6)
    assert made == [(None, 2)] and fake.most_in_flight <= 2


def test_retry_after_in_each_form():
    assert retry_after({"retry-after-ms": "250", "retry-after": "9"}) == 0.25
    assert retry_after({"retry-after": "1.5"}) == 1.5
    assert 3000 < retry_after({"retry-after": formatdate(time.time() + 3600, usegmt=True)}) <= 3600
    assert retry_after({"retry-after": "soon"}) is retry_after({"retry-after": "nan"}) is None
    assert retry_after({}, "please try again in 1m2.5s.") == 62.5


@pytest.mark.parametrize("code", ["flex_unavailable", "resource_unavailable"])
def test_a_lack_of_flex_capacity_holds_back_no_other_call(code, monkeypatch):
    async def refused_calls():
        entrance = gate.LocalGate(None, 1000)
        for _ in range(50):
            async with entrance.entry():
                refusal = classify(429, {"error": {"code": code}}, {"retry-after": "5"})
                entrance.turned_away(refusal)

    clock = FakeClock()
    clock.replace_sleep(monkeypatch, gate)
    clock.run(refused_calls())
    assert clock.now == 0
