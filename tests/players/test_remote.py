import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.clock import FakeClock

from kibitz import Match
from kibitz.players import remote
from kibitz.players.remote import read_answer

EXAMPLE = Path(__file__).parents[2] / "examples" / "remote_agent"
SILENCE = object()


def first_option(request):
    return json.dumps({"action": (request["decision"]["options"] or ["Referee: I win."])[0]})


@pytest.fixture
def agent():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            server.requests.append(request)
            server.paths.add(self.path)
            if (answer := server.respond(request)) is SILENCE:
                self.rfile.read()  # Until the caller gives up.
                return
            self.send_response(200 if answer else 500)
            self.end_headers()
            self.wfile.write((answer or "").encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.respond, server.handle_error = [], first_option, lambda *_: None
        server.paths = set()
        server.player = {"model": "remote/x", "base_url": f"http://127.0.0.1:{server.server_port}"}
        server.player["score_unusable"] = True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_seat_is_sent_its_own_events_once_under_opaque_ids(cli, agent):
    cli.play(
        {"entrant": agent.player, "b": "bot/baseline"}, games=["onuw"], seating="field", seed="hush"
    )
    seats = {}
    for request in agent.requests:
        seats.setdefault(request["seat_id"], []).append(request)
    views = [cli("show", "run", f"onuw-{m}", "--seat", s).out for m in (1, 2) for s in range(5)]
    for requests in seats.values():
        events = [event for request in requests for event in request["events"]]
        assert [event["number"] for event in events] == list(range(len(events)))
        assert any(view.startswith("\n".join(event["text"] for event in events)) for view in views)
        assert [bool(request["rules"]) for request in requests[:2]] == [True, False]
        assert all((e["sender"] == "referee") == (e["type"] != "Said") for e in events)
    assert len(seats) == 2 and len({r["request_id"] for r in agent.requests}) == len(agent.requests)
    assert not any(
        word in json.dumps(agent.requests) for word in ("hush", "onuw-", "bot/", "entrant")
    )
    assert {request["deadline_seconds"] for request in agent.requests} == {60}


def test_a_remote_agent_never_meets_a_deal_twice(cli, agent):
    cli.play({"entrant": agent.player, "b": "bot/random"})
    assert len({cli("show", "run", f"coup-{n}").out.split("[referee]")[1] for n in (1, 2)}) == 2


def test_a_failed_request_is_repeated_as_it_was(cli, agent):
    agent.respond = lambda request: len(agent.requests) > 1 and first_option(request)
    cli.play({"entrant": agent.player, "b": "bot/random"}, concurrency=1)
    assert agent.requests[0] == agent.requests[1]
    assert {decision["verdict"] for decision in cli.export("decisions")} == {"ok"}


@pytest.mark.parametrize(
    ("answer", "timeout", "kind"),
    [
        (lambda: SILENCE, 0.3, "empty"),
        (lambda: None, 60, "empty"),
        (lambda: "C1", 60, "unreadable"),
        (lambda: json.dumps({"action": "C1", "pad": "x" * 70_000}), 60, "unreadable"),
        (lambda: '{"action": "C9"}', 60, "illegal"),
    ],
)
def test_a_late_or_bad_answer_is_a_flagged_fallback_even_on_a_board(
    cli, agent, answer, timeout, kind
):
    agent.respond = lambda request: answer()
    players = {"entrant": agent.player | {"timeout": timeout}, "b": "bot/baseline"}
    cli.play(players, games=["connect_four"], options={"connect_four": {"plies": 4}})
    own = [d for d in cli.export("decisions") if d["player"] == "entrant"]
    assert {(d["verdict"], *d["calls"]) for d in own} == {("fallback", kind)}
    cli("verify", "run")


def test_a_short_key_changes_no_action(cli, agent, monkeypatch):
    monkeypatch.setenv("ITS_KEY", "in")
    players = {name: agent.player | {"api_key_env": "ITS_KEY"} for name in "efg"}
    cli.play(players, options={"coup": {"max_turns": 1}})
    assert cli.export("decisions")[0]["action"] == "income"


def test_a_hung_seat_gets_short_deadlines_but_can_come_back(cli, agent, monkeypatch):
    monkeypatch.setattr(remote, "_SHORT_DEADLINE", 0.1)
    agent.respond = lambda request: SILENCE
    players = {"entrant": agent.player | {"timeout": 0.5}, "b": "bot/random"}
    cli.play(players, games=["hex_7x7"], options={"hex_7x7": {"plies": 10}})
    waits = [d["seconds"] > 0.45 for d in cli.export("decisions") if d["player"] == "entrant"]
    assert waits[:2] == [True, True] and waits[4]
    assert {request["deadline_seconds"] for request in agent.requests} == {0.5, 0.1}
    assert all(request["events"][0]["number"] == 0 for request in agent.requests)


def test_quick_failures_never_shorten_the_deadline(cli, agent):
    agent.respond = lambda request: None
    cli.play({"entrant": agent.player, "b": "bot/random"}, options={"coup": {"seats": 2}})
    assert {request["deadline_seconds"] for request in agent.requests} == {60}


@pytest.mark.parametrize("game", ["coup", "onuw", "mafia", "werewolf", "gang"])
def test_an_agent_never_holds_two_seats(cli, agent, game):
    options = {"gang": {"rounds": 1}}
    cli.play({"entrant": agent.player, "b": "bot/random"}, games=[game], matches=4, options=options)
    held = [[s["player"] for s in m["seats"]].count("entrant") for m in cli.export("matches")]
    assert max(held) == 1


@pytest.mark.parametrize(
    ("others", "settings", "fix"),
    [
        ({}, {}, "Add a player"),
        ({"b": "bot/random"}, {"games": ["onuw"], "seating": "sides"}, '"field"'),
        ({}, {"games": ["werewolf"], "preset": "gaslight"}, "copies"),
    ],
)
def test_a_study_that_would_give_it_two_is_refused(cli, agent, others, settings, fix):
    assert fix in cli.play({"entrant": agent.player, **others}, code=2, **settings).err
    assert not Path("run").exists()


def test_forks_and_other_runs_start_afresh_under_new_ids(cli, agent):
    players = {"entrant": agent.player | {"base_url": agent.player["base_url"] + "/agent/"}}
    for out in ("run", "twin"):
        cli.play(players | {"b": "bot/random"}, out=out)
    assert len({request["request_id"] for request in agent.requests}) == len(agent.requests)
    assert agent.paths == {"/agent/"}
    own = [d for d in cli.export("decisions") if d["player"] == "entrant" and d["attempts"]]
    agent.requests.clear()
    cli("fork", "run", own[1]["match"], "--at", own[1]["step"], "-p", "entrant")
    assert agent.requests[0]["rules"] and agent.requests[0]["events"][0]["number"] == 0


@given(
    st.binary()
    | st.recursive(st.none() | st.text() | st.floats(), st.lists).map(
        lambda v: json.dumps({"action": v}).encode()
    )
)
def test_no_answer_reads_as_a_move_that_it_does_not_name(content):
    decision = Match("coup", "x").pending[0]
    verdict, text = read_answer(content, decision)
    assert verdict != "ok" or (text in decision.options and text.encode() in content)


def test_the_example_tournament(cli, fake, monkeypatch):
    command = [sys.executable, EXAMPLE / "agent.py", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as example:
        try:
            text = (EXAMPLE / "tournament.toml").read_text("utf-8")
            text = text.replace("8700", example.stdout.readline().split()[-1])
            for model in ("anthropic/claude-sonnet-5", "deepseek/deepseek-flash"):
                text = text.replace(f'"{model}"', f'"{model}"\nbase_url = "{fake.url}"')
            Path("t.toml").write_text(text, encoding="utf-8")
            cli("run", "t.toml", "--matches", 4, "--budget", 50, "--out", "run")
        finally:
            example.kill()
    assert {row["player"] for row in cli.report()["ratings"]} == {
        "entrant",
        "sonnet",
        "deepseek",
        "gaslighter",
    }
    assert {decision["verdict"] for decision in cli.export("decisions")} == {"ok"}


def test_an_agent_that_has_never_answered_is_paused_and_asked_afresh(cli, agent):
    agent.respond = lambda request: "Not JSON"
    players = {"entrant": agent.player | {"score_unusable": False}, "b": "bot/random"}
    assert "never given a usable answer" in cli.play(players, games=["hex_7x7"], code=3).err
    agent.respond = first_option
    cli("resume", "run")
    assert {move["verdict"] for move in cli.export("decisions")} == {"ok"}
    cli("verify", "run")


@pytest.fixture
def unscored(agent):
    del agent.player["score_unusable"]
    return agent


@pytest.mark.parametrize(
    ("outage", "limit", "cause"),
    [(None, {"patience": 0}, "failed (500)"), (SILENCE, {"timeout": 1}, "No answer came")],
)
def test_an_outage_pauses_the_agent_and_costs_it_no_move(cli, unscored, outage, limit, cause):
    def sometimes_down(request):
        return outage if len(unscored.requests) > 3 else first_option(request)

    settings = {"games": ["connect_four"], "options": {"connect_four": {"plies": 8}}, "matches": 6}
    players = {"entrant": unscored.player, "b": "bot/baseline", "c": "bot/random"}
    cli.play(players, out="sound", **settings)
    unscored.requests.clear()
    unscored.respond = sometimes_down
    players["entrant"] = unscored.player | limit
    assert cause in cli.play(players, code=3, **settings).err
    assert ["b", "c"] in [sorted(s["player"] for s in m["seats"]) for m in cli.export("matches")]
    unscored.respond = first_option
    cli.play(players | {"entrant": unscored.player | {"timeout": 60}}, **settings)

    def moves(run):
        return {
            (d["match"], d["step"], d["action"], d["verdict"])
            for d in cli.export("decisions", run=run)
        }

    assert moves("run") == moves("sound")
    assert not cli.report()["stalled"]


def test_a_brief_outage_is_waited_out(cli, unscored):
    unscored.respond = lambda request: not 2 < len(unscored.requests) < 7 and first_option(request)
    cli.play({"entrant": unscored.player | {"patience": 1}, "b": "bot/random"}, concurrency=1)
    assert {decision["verdict"] for decision in cli.export("decisions")} == {"ok"}


def test_an_answer_after_the_deadline_is_a_fallback_and_shortens_no_later_one(
    cli, unscored, monkeypatch
):
    def slow_after_one(request):
        clock.now += 0 if len(unscored.requests) == 1 else 61
        return first_option(request)

    clock = FakeClock()
    clock.replace_time(monkeypatch, remote)
    unscored.respond = slow_after_one
    players = {"entrant": unscored.player, "b": "bot/random"}
    cli.play(players, games=["hex_7x7"], options={"hex_7x7": {"plies": 8}}, concurrency=1)
    verdicts = [d["verdict"] for d in cli.export("decisions") if d["player"] == "entrant"]
    assert verdicts == ["ok"] + ["fallback"] * 7
    assert {request["deadline_seconds"] for request in unscored.requests} == {60}
