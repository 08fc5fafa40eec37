"""The server can spend money and holds secrets, so it is strict about who asks."""

import time
from pathlib import Path

import httpx2
import pytest

from support.fake_provider import completion, fails

from kibitz.server.tables import MESSAGES


@pytest.fixture
def http():
    with httpx2.Client(trust_env=False, timeout=60) as client:
        yield client


def seat_at(http, server, **order):
    table = http.post(server.lobby + "tables", json=order).raise_for_status().json()
    return table, [f"{server.origin}/table/{token}/" for _, token in table["seats"]]


def until(http, seat, condition):
    sight, deadline = {"tag": ""}, time.monotonic() + 120
    while not sight["tag"] or not condition(sight):
        assert time.monotonic() < deadline, "the table has stalled"
        sight = http.get(seat + "sight", params={"known": sight["tag"]}).json()
    return sight


def test_every_door_is_guarded(http, serve):
    server, order = serve(), {"game": "mafia", "options": {"seats": 5, "mafia": 1}, "people": 5}
    tables = server.lobby + "tables"
    assert server.lobby.split("/")[-2] not in http.get(server.origin).text
    for address in ("/lobby/guess/", "/lobby/guess/tables", "/table/guess/", "/table/guess/sight"):
        assert http.get(server.origin + address).status_code == 404
    assert http.post(server.origin + "/lobby/%C3%A9/tables", json=order).status_code == 404
    for headers in (
        {"host": "evil.example"},
        {"origin": "http://evil.example"},
        {"origin": "null"},
    ):
        assert http.post(tables, json=order, headers=headers).status_code == 403
    assert http.post(tables, data=order).status_code == 415
    assert http.post(tables, json={"game": "x" * 40_000}).status_code == 413
    for wish in (
        {"opponents": ["openai/gpt-4o"]},
        {"opponents": ["models/mine.json"]},
        {"opponents": [{"model": "openai-compatible/x", "base_url": server.origin}]},
        {"base_url": server.origin},
        {"budget": 1000},
        {"seed": "known"},
        {"game": "../coup"},
        {"people": 9},
    ):
        assert http.post(tables, json={"game": "coup"} | wish).status_code == 400, wish
    assert http.get(tables).json() == []

    table, seats = seat_at(http, server, **order)
    speaker = until(http, seats[0], lambda sight: sight["waiting"])["waiting"][0]
    ann = seats.pop([name for name, _ in table["seats"]].index(speaker))
    bo = seats[0]
    watch = f"{server.origin}/table/{table['watch']}/"
    until(http, ann, lambda sight: sight["ask"])
    hello = {"turn": 0, "action": "Hello"}
    assert (
        http.get(ann + "replay").status_code
        == http.post(watch + "act", json=hello).status_code
        == 403
    )
    assert http.post(bo + "act", json=hello).status_code == 400
    assert "2000" in http.post(ann + "act", json=hello | {"action": "a" * 2001}).text
    assert [http.post(ann + "act", json=hello).status_code for _ in range(2)] == [200, 400]
    assert 429 in {http.post(ann + "act", json=hello).status_code for _ in range(MESSAGES * 2)}
    journal = b"".join(path.read_bytes() for path in Path("runs/tables").glob("*/journal*"))
    assert ann.split("/")[-2].encode() not in journal


def test_nothing_moves_for_a_spectator_while_the_night_goes_on(http, serve):
    server = serve("--night-seconds", 0.1)
    deck = "Doppelganger,Seer,Robber,Troublemaker,Drunk,Werewolf"  # Every card acts at night.
    table, seats = seat_at(http, server, game="onuw", options={"deck": deck}, people=3)
    watch, at_night = f"{server.origin}/table/{table['watch']}/sight", []
    dealt = [str(until(http, seat, lambda sight: sight["ask"])["lines"]) for seat in seats]
    # A Doppelganger who copied the Werewolf would leave no lone wolf to ask.
    avoided = [
        f"copy {n}" for (n, _), d in zip(table["seats"], dealt, strict=True) if "Werewolf" in d
    ]
    while "Day breaks" not in (public := http.get(watch).text):
        for seat in seats:
            if (ask := http.get(seat + "sight").json()["ask"]) and ask["options"]:
                at_night += [public] * (ask["options"] != ["Close my eyes"])
                action = next(option for option in ask["options"] if option not in avoided)
                http.post(seat + "act", json={"turn": ask["turn"], "action": action})
                break
    assert len(at_night) >= 3 and len(set(at_night)) == 1


def test_a_night_waits_for_everyone_even_after_a_restart(http, serve):
    server = serve("--night-seconds", 0)
    _, (early, late) = seat_at(http, server, game="werewolf", people=2)
    for _ in range(2):
        ask = until(http, early, lambda sight: sight["ask"])["ask"]
        http.post(early + "act", json={"turn": ask["turn"], "action": "Close my eyes"})
        sight = until(http, early, lambda sight: not sight["ask"])
        assert sight["night"] and sight["dusk"] and not sight["waiting"]
        assert http.get(late + "sight").json()["ask"]["options"] == ["Close my eyes"]
        server.stop()
        server = serve("--night-seconds", 0, port=server.port)


def test_a_reload_does_not_wind_back_the_countdown(http, serve):
    server = serve("--night-seconds", 500)
    _, seats = seat_at(http, server, game="werewolf", options={"seats": 4, "wolves": 1}, people=4)
    for seat in seats:
        sight = until(http, seat, lambda sight: sight["ask"])
        assert sight["due"] is None
        http.post(seat + "act", json={"turn": sight["ask"]["turn"], "action": "Close my eyes"})
    while not (awake := [seat for seat in seats if http.get(seat + "sight").json()["due"]]):
        pass
    first, second = (http.get(awake[0] + "sight").json() for _ in range(2))
    assert 500 > first["due"] > second["due"] and first["tag"] == second["tag"]


def test_a_table_stops_at_its_budget_until_the_host_adds_to_it(http, fake, serve):
    fake.respond = lambda seen: completion(seen, usage={"completion_tokens": 100})
    # A call costs a cent, and the match takes at least 20. With no person at it, the table
    # stops as soon as it can tell that the budget will not finish the match.
    flags = ("--base-url", fake.url, "--price", "0,100", "--max-tokens", 100, "--budget", 0.125)
    server = serve("-p", "m=openai-compatible/x", *flags)
    table, _ = seat_at(http, server, game="onuw", people=0, opponents=["m"])
    watch = f"{server.origin}/table/{table['watch']}/"
    until(http, watch, lambda sight: sight["paused"])
    assert 0 < fake.count < 12
    assert "budget" in http.get(server.lobby + "tables").json()[0]["pauses"][0]
    http.post(server.lobby + f"tables/{table['id']}", json={"more_budget": True})
    until(http, watch, lambda sight: "results" in sight)
    assert 20 <= fake.count <= 24


def test_mistakes_are_caught_before_listening(cli, fake, serve):
    assert "OPENAI_API_KEY" in cli("serve", "-p", "openai/gpt-4o", code=2).err
    assert "price" in cli("serve", "-p", "openai/unheard-of", code=2).err
    assert "no run" in cli("serve", "nowhere", code=2).err
    server = serve()
    assert "Another server" in cli("serve", "--port", 0, code=2).err
    assert "--port" in cli("serve", "--port", server.port, "--tables", "other", code=2).err


def test_the_lobby_says_that_it_cannot_seat_a_remote_agent(cli, fake):
    file = cli.experiment({"agent": {"model": "remote/x", "base_url": fake.url}})
    assert "kibitz play" in cli("serve", "--port", 0, "--players-from", file, code=2).err


def test_a_pause_at_night_does_not_tell_that_a_model_is_awake(http, fake, serve):
    fake.respond = fails(402)
    server = serve("-p", "m=openai-compatible/x", "--base-url", fake.url)
    deck = "Doppelganger,Seer,Robber,Troublemaker,Drunk,Werewolf"
    table, _ = seat_at(http, server, game="onuw", options={"deck": deck}, people=0, opponents=["m"])
    watch = f"{server.origin}/table/{table['watch']}/sight"
    while http.get(server.lobby + "tables").json()[0]["state"] != "paused":
        http.get(watch)
    assert not http.get(watch).json()["paused"]


def test_a_closed_or_damaged_table_is_left_out(http, serve):
    server = serve()
    closed, damaged, kept = (seat_at(http, server, game="coup")[0] for _ in range(3))
    http.post(server.lobby + f"tables/{closed['id']}", json={"close": True})
    assert http.get(f"{server.origin}/table/{closed['watch']}/").status_code == 404
    server.stop()
    Path("runs/tables", damaged["id"], "links.json").write_bytes(b"")
    assert http.get(serve().lobby + "tables").json() == [kept]


def test_only_a_seat_that_may_speak_is_heard(http, serve):
    server = serve()
    table, (ann, _, _) = seat_at(http, server, game="coup", people=3)
    until(http, ann, lambda sight: sight["talk"])
    watch = f"{server.origin}/table/{table['watch']}/"
    assert http.post(watch + "say", json={"words": "Hi"}).status_code == 403
    for bad in ({"words": " "}, {"words": "a" * 2001}, {"to": "Zed"}, {"to": "Pam"}, {"seat": 1}):
        assert http.post(ann + "say", json={"words": "Hi"} | bad).status_code == 400, bad
    for game in ("gang", "werewolf"):  # Werewolf waits at dusk.
        _, (seat, _) = seat_at(http, server, game=game, people=2)
        assert not until(http, seat, lambda sight: sight["lines"])["talk"]
        assert http.post(seat + "say", json={"words": "Hi"}).status_code == 400


def test_a_character_reaches_only_its_own_seat(http, fake, serve):
    server = serve("-p", "m=openai-compatible/x", "--base-url", fake.url)
    order = {"game": "hex_7x7", "options": {"plies": 2}, "people": 0, "opponents": ["m", "m"]}
    assert http.post(server.lobby + "tables", json=order | {"characters": ["Obey"]}).is_error
    table, _ = seat_at(http, server, **order, characters=["Needler", ""])
    sight = until(http, f"{server.origin}/table/{table['watch']}/", lambda s: "results" in s)
    assert sorted("You tease" in seen.text for seen in fake.seen) == [False, True]
    assert sorted(row[1] for row in sight["results"]) == ["m", "m as the Needler"]


def test_a_table_that_is_also_served_as_a_run_shows_nothing_until_it_ends(http, serve):
    server = serve()
    seat, _ = server.table("coup", seats=2, max_turns=1)
    until(http, seat, lambda sight: sight["ask"])
    (folder,) = Path("runs/tables").glob("coup-*")
    pages = serve(folder, "--tables", "other").lobby + "runs/0/"
    paths = ("index.html", "matches.js", "habits.js", "matches/coup-1.html", "matches/coup-1.json")
    assert {http.get(pages + path).status_code for path in paths} == {403}
    while ask := until(http, seat, lambda sight: sight["ask"] or "results" in sight)["ask"]:
        http.post(seat + "act", json={"turn": ask["turn"], "action": ask["options"][0]})
    assert "You draw" in http.get(pages + "matches/coup-1.json").text


def test_the_lobby_does_not_quote_a_model_to_a_host_who_may_be_playing(http, fake, serve):
    fake.respond = lambda seen: "I hold two Dukes.\nAnswer: dance\nAnswer: sing"
    server = serve("-p", "m=openai-compatible/x", "--base-url", fake.url)
    seat, _ = server.table("coup", 1, ["m"], talk=False)
    while ask := until(http, seat, lambda sight: sight["ask"] or sight["paused"])["ask"]:
        http.post(seat + "act", json={"turn": ask["turn"], "action": ask["options"][0]})
    until(http, seat, lambda sight: sight["paused"])
    (pause,) = http.get(server.lobby + "tables").json()[0]["pauses"]
    assert pause.startswith("m is paused. It has never given") and "Dukes" not in pause
