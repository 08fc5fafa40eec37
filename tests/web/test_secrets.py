"""What can be shared holds nothing of a deal that is still in play, and nobody's whisper."""

import asyncio
import json
import re
import zlib
from base64 import b64decode
from pathlib import Path

import httpx2
import pytest

from support.fake_provider import completion, fails, usual

import kibitz
from kibitz.journal.reader import Journal
from kibitz.journal.set_aside import SetAside, SetAsideWriter
from kibitz.journal.writer import Writer

PACKED = re.compile(r'"(eF[\w+/=]{8,})"')


def unpacked(text):
    """With the pictures and the search's data, which pages hold compressed."""
    return text + "".join(zlib.decompress(b64decode(p)).decode() for p in PACKED.findall(text))


def site(cli, run="run", *flags):
    cli("report", run, "--html", "site", *flags)
    paths = [path for path in Path("site").rglob("*.*") if path.suffix in (".html", ".js")]
    return {p.name: unpacked(p.read_text("utf-8")) for p in paths if p.parent.name != "static"}


def get(address):
    return httpx2.get(address, trust_env=False).raise_for_status()


def listed(script):
    return {row[0]: row for row in json.loads(script.partition("=")[2].rstrip(";\n"))}


@pytest.mark.parametrize("game", ["onuw", "avalon", "mafia", "werewolf"])
def test_no_page_of_an_unfinished_team_match_says_who_holds_which_seat(
    cli, fake, model, serve, game
):
    fake.respond = lambda seen: fails(402)(seen) if fake.count > 6 else usual(seen)
    cli.play({"alder": model(), "birch": model(max_tokens=99)}, games=[game], code=3)
    with Journal(Path("run")) as journal:
        mixed = [m.fixture for m in journal.matches() if len(set(m.fixture.players)) > 1]
    assert {fixture.players[0] for fixture in mixed} == {"alder", "birch"}
    written, served = site(cli), f"{serve('run').lobby}runs/0/"
    for fixture in mixed:
        addresses = (f"{served}matches/{fixture.id}.{kind}" for kind in ("html", "json"))
        live = (httpx2.get(address, trust_env=False).text for address in addresses)
        for page in (written[f"{fixture.id}.html"], *live):
            assert re.findall("alder|birch", page) in ([], ["alder", "birch"])
        for script in (written["matches.js"], get(f"{served}matches.js").text):
            assert [seat[0] for seat in listed(script)[fixture.id][5]] == ["alder", "birch"]
        assert f"{fixture.id:<14} unfinished: alder, birch" in cli("show", "run").out


def half_finished_block(cli, fake, model):
    """Returns a run, and a finished match in it whose deal is still in play.

    The model's money runs out when it is a Werewolf, so its match as the village finishes.
    """

    def respond(seen):
        wolf_votes = "You are dealt the Werewolf" in seen.text and "Vote for" in seen.last
        return fails(402)(seen) if wolf_votes else usual(seen)

    fake.respond = respond
    options = {"onuw": {"rounds": 1}}
    players = {"bot/random": "bot/random", "m": model()}
    for number in range(9):
        run = f"run{number}"
        cli.play(players, games=["onuw"], options=options, concurrency=1, seed=run, out=run, code=3)
        with Journal(Path(run)) as journal:
            if over := [played for played in journal.matches() if played.outcome]:
                return run, over[0]
    raise AssertionError("No match finished before the money ran out.")


def test_nothing_of_a_finished_match_is_shown_while_its_deal_is_in_play(cli, fake, model, serve):
    run, played = half_finished_block(cli, fake, model)
    match, served = played.fixture.id, f"{serve(run).lobby}runs/0/"
    name = f"{match}.html"
    with Journal(Path(run)) as journal:
        reveal = next(e.text for e in journal.events(match) if e.kind == "Revealed")
    secrets, written = ("You are dealt", "private thought", reveal), site(cli, run)
    for page in (written[name], get(f"{served}matches/{name}").text):
        assert "is held back" in page and "I have a hunch" not in page
        assert [secret for secret in secrets if secret in page] == []
    assert [secret for secret in secrets if secret in "".join(written.values())] == []
    assert httpx2.get(f"{served}matches/{match}.json", trust_env=False).status_code == 403
    for script in (written["matches.js"], get(f"{served}matches.js").text):
        row = listed(script)[match]
        assert row[3] == "held back"
        assert row[5] == [["bot/random", "all", None, 0], ["m", "all", None, 0]]
    asked_for = site(cli, run, "--secrets")
    assert all(secret in asked_for[name] for secret in secrets)
    assert listed(asked_for["matches.js"])[match][3] == played.outcome.reason
    fake.respond = usual
    cli("resume", run)
    opened = site(cli, run)
    assert all(secret in opened[name] for secret in secrets) and secrets[1] in opened["onuw-1.js"]


@pytest.mark.parametrize(("flags", "status"), [((), 403), (("--secrets",), 200)])
def test_the_server_shows_a_deal_in_play_only_if_asked(cli, fake, model, serve, flags, status):
    run, played = half_finished_block(cli, fake, model)
    address = f"{serve(run, *flags).lobby}runs/0/matches/{played.fixture.id}.json"
    assert httpx2.get(address, trust_env=False).status_code == status


def test_an_abandoned_match_holds_nothing_back(cli, fake, model):
    run, played = half_finished_block(cli, fake, model)
    with Journal(Path(run)) as journal:
        (other,) = (
            m for m, seed in journal.unfinished_seeds().items() if seed == played.fixture.seed
        )

    async def mark(state):
        writer = Writer(Path(run))
        with Journal(Path(run)) as journal:
            SetAsideWriter(journal, writer).write(SetAside(other, "m", "stuck", {}, state))
        await writer.close()

    for state, is_shown in (("set aside", False), ("abandoned", True)):
        asyncio.run(mark(state))
        assert ("You are dealt" in site(cli, run)[f"{played.fixture.id}.html"]) == is_shown


@pytest.mark.parametrize(("game", "held_back"), [("werewolf", True), ("connect_four", False)])
def test_two_unfinished_matches_do_not_give_away_each_others_deal(
    cli, fake, model, game, held_back
):
    fake.respond = lambda seen: fails(402)(seen) if fake.count > 6 else usual(seen)
    cli.play({"alder": model(), "birch": model(max_tokens=99)}, games=[game], matches=2, code=3)
    pages = [page for name, page in site(cli).items() if re.fullmatch(rf"{game}-\d+.html", name)]
    assert [("is held back" in page, 'id="replay"' in page) for page in pages] == [
        (held_back, not held_back)
    ] * 2


def test_a_deal_in_play_in_one_run_is_held_back_in_a_run_that_is_joined_to_it(cli, fake, model):
    fake.respond = fails(402)
    same = {"games": ["coup"], "seed": "shared", "matches": 2}
    cli.play({"a": "bot/random", "b": "bot/baseline"}, out="done", **same)
    cli.play({"a": "bot/random", "m": model()}, out="paused", code=3, **same)
    assert "held back" not in site(cli, "done")["matches.js"]
    assert listed(site(cli, "done", "paused")["matches.js"])["done:coup-1"][3] == "held back"


def test_the_json_report_has_the_seed_only_when_secrets_are_asked_for(cli):
    cli.play({"a": "bot/random", "b": "bot/baseline"}, seed="every-later-deal")
    for flags in (["--json"], ["--markdown"], []):
        assert "every-later-deal" not in cli("report", "run", *flags).out
    assert "every-later-deal" not in json.dumps(kibitz.open("run").report())
    whole = json.loads(cli("report", "run", "--json", "--secrets").out)
    for report in (whole, kibitz.open("run", secrets=True).report()):
        assert report["runs"][0]["experiment"]["seed"] == "every-later-deal"


def test_a_whisper_reaches_only_the_replays_of_those_who_shared_it(cli, fake, serve):
    """The model that hears it repeats it in its answer, and in all of its later thinking."""

    def respond(seen):
        if seen.body["model"] == "judge":
            found = re.findall(r"^Passage (\d+)\..*swordfish", seen.last, re.MULTILINE)
            quotes = [{"passage": int(number), "quote": "swordfish"} for number in found]
            return f"Answer: {json.dumps(quotes)}"
        if "swordfish" not in seen.text:
            return usual(seen)
        reply = 'Answer: "Yes, swordfish."' if "has whispered: " in seen.last else None
        return completion(seen, reply, thought="They said swordfish.")

    fake.respond = respond
    server = serve("-p", "m=openai-compatible/x", "--base-url", fake.url)
    *seats, watch = server.table("coup", 2, ["m"], seats=3, max_turns=6)
    people = {re.search(r'data-name="(\w+)"', get(link).text)[1] for link in seats}
    (listener,) = {"Ann", "Bo", "Cy"} - people
    get(seats[0] + "sight")
    whisper = {"words": "The word is swordfish.", "to": listener}
    httpx2.post(seats[0] + "say", json=whisper, trust_env=False).raise_for_status()
    while "results" not in get(watch + "sight").json():
        for link in seats:
            if ask := get(link + "sight").json()["ask"]:
                move = {"turn": ask["turn"], "action": ask["options"][0]}
                httpx2.post(link + "act", json=move, trust_env=False)

    own, other, watched = (unpacked(get(link + "replay").text) for link in (*seats, watch))
    assert "The word is swordfish." in own and "They said swordfish." in own
    assert "has whispered to" in watched and "swordfish" not in other + watched
    server.stop()
    (table,) = Path("runs/tables").glob("coup-*")
    judge = ("--judge", "openai-compatible/judge", "--base-url", fake.url)
    cli("annotate", table, *judge, "--ask", "fish=Is a fish named?", "--about", "reasoning")
    report = cli.report(table)
    assert any(row["name"] == "fish" and row["hits"] for row in report["metrics"])
    assert "swordfish" not in "".join([*site(cli, table).values(), json.dumps(report)])
    assert "The word is swordfish." in cli("show", table, "coup-1").out
