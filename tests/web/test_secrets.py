"""What can be shared holds nothing of a deal that is still in play, and nobody's whisper."""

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
        live = (get(f"{served}matches/{fixture.id}.{kind}").text for kind in ("html", "json"))
        for page in (written[f"{fixture.id}.html"], *live):
            assert re.findall("alder|birch", page) in ([], ["alder", "birch"])
        for script in (written["matches.js"], get(f"{served}matches.js").text):
            assert [seat[0] for seat in listed(script)[fixture.id][5]] == ["alder", "birch"]
        assert f"{fixture.id:<14} unfinished: alder, birch" in cli("show", "run").out


def test_a_finished_match_keeps_its_secrets_while_its_deal_is_in_play(cli, fake, model, serve):
    """The model's money runs out when it is a Werewolf, so its match as the village finishes."""

    def respond(seen):
        wolf_votes = "You are dealt the Werewolf" in seen.text and "Vote for" in seen.last
        return fails(402)(seen) if wolf_votes and armed else usual(seen)

    fake.respond, armed = respond, True
    options = {"onuw": {"rounds": 1}}
    players = {"bot/random": "bot/random", "m": model()}
    for number in range(9):
        run = f"run{number}"
        cli.play(players, games=["onuw"], options=options, concurrency=1, seed=run, out=run, code=3)
        with Journal(Path(run)) as journal:
            if over := [played.fixture.id for played in journal.matches() if played.outcome]:
                break
    name, served = f"{over[0]}.html", f"{serve(run).lobby}runs/0/"
    with Journal(Path(run)) as journal:
        reveal = next(e.text for e in journal.events(over[0]) if e.kind == "Revealed")
    secrets = ("You are dealt", "private thought", reveal)
    live = [get(f"{served}matches/{over[0]}.{kind}").text for kind in ("html", "json")]
    public = "".join([*site(cli, run).values(), *live])
    assert "same hidden cards is not over" in public and "I have a hunch" in public
    assert [secret for secret in secrets if secret in public] == []
    asked_for = site(cli, run, "--secrets")[name]
    assert all(secret in asked_for for secret in secrets)
    armed = False
    cli("resume", run)
    opened = site(cli, run)
    assert all(secret in opened[name] for secret in secrets) and secrets[1] in opened["onuw-1.js"]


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
