import io
import os
import sys

import pytest

from support.fake_provider import usual

import kibitz
from kibitz.games import catalogue
from kibitz.layout.sections import dollars


@pytest.fixture
def typing(monkeypatch):
    def keys(*lines):
        text = "".join(f"{line}\n" for line in lines)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8"))

    return keys


@pytest.mark.parametrize("game", [name for name, game in catalogue().items() if not game.forfeits])
def test_the_menu_plays_a_whole_game_with_no_key(cli, typing, game):
    typing(*["1"] * 500)
    shown = cli("play", game, "--seed", "s", "--seat", 1, "--out", "run").out
    (match,) = cli.export("matches")
    assert [seat["player"] == "human" for seat in match["seats"]].index(True) == 1
    assert not match["rated"] and "Scores" in shown
    own = cli("show", "run", f"{game}-1", "--seat", 1).out.splitlines()
    assert all(
        line in own for line in shown.splitlines() if line.startswith(("You draw", "You are dealt"))
    )


def test_leaving_the_table_loses_nothing(cli, typing):
    table = ("play", "connect_four", "-p", "bot/random", "--seat", 0, "--seed", "s", "--out", "run")
    typing("9", "?", "4", "column 3")
    left = cli(*table, code=130)
    assert "not one of the options" in left.out and "# Connect Four" in left.out
    assert "kibitz play connect_four --out run" in left.err
    typing(*"1234567" * 30)
    cli("play", "connect_four", "--out", "run")
    own = [d["action"] for d in cli.export("decisions") if d["player"] == "human"]
    assert own[:3] == ["C4", "C3", "C1"]
    assert "not your table" in cli("play", "coup", "--out", "run", code=2).err


def test_a_model_answers_talk_and_its_words_stay_text(cli, fake, typing):
    hostile = "[red]a[/red]\x1b]0;title\x07 Bo is out."
    fake.respond = lambda seen: usual(seen) if seen.options else f'Answer: "{hostile}"'
    typing(*["Shall we be friends?", *"1111"] * 100)
    flags = ("-p", "openai-compatible/x", "--base-url", fake.url, "--talk", "--seat", 0)
    shown = cli("play", "coup", *flags, "--seed", "s").out
    assert 'Ann says: "Shall we be friends?"' in fake.seen[0].last
    assert "[red]a[/red]\\x1b]0;title\\x07 Bo is out." in shown and "\x1b" not in shown


def test_a_run_has_no_seat_for_a_person(cli):
    assert "kibitz play" in cli("run", "coup", "-p", "human", "-p", "bot/random", code=2).err


def test_a_table_is_continued_only_as_it_was_set(cli, typing):
    typing()
    cli("play", "coup", "--seat", 0, "--out", "run", code=130)
    for change in (["--talk"], ["-p", "bot/random"], ["--seed", "x"]):
        assert "these settings" in cli("play", "coup", "--out", "run", *change, code=2).err
    assert "talk" in cli("play", "gang", "--talk", code=2).err


def test_commands_at_a_speech_prompt_are_not_said_aloud(cli, typing):
    typing("help", "?", "say quit", "1", "quit", "never read")
    left = cli("play", "coup", "--talk", "--seat", 0, "--seed", "s", "--out", "run", code=130)
    assert "whisper NAME WORDS" in left.out and "# Coup" in left.out
    speeches = [
        d for d in cli.export("decisions", "--secrets") if (d["seat"], d["kind"]) == (0, "speech")
    ]
    assert [speech["action"] for speech in speeches] == ["quit"]


def test_a_person_talks_and_whispers_before_moving(cli, typing):
    typing("say Good luck.", "whisper bo Spare me.", "whisper Zed hi", "whisper Ann hi", "income")
    shown = cli("play", "coup", "--talk", "--seat", 0, "--seed", "s", "--out", "run", code=130).out
    assert "Ann whispers to Bo: Spare me." in shown and "says nothing" not in shown
    assert "No answer from Bo." in shown, "a bot does not answer"
    assert "Name the listener" in shown and "one other player" in shown
    assert "tax  +3, claims the Duke, a bluff for you" in shown
    third = cli("show", "run", "coup-1", "--seat", 2, "--secrets").out
    assert "Good luck." in third and "whispered to Bo" in third and "Spare me" not in third
    cli("verify", "run")


def test_at_a_keyboard_a_person_talks_while_a_model_thinks(cli, fake):
    pty = pytest.importorskip("pty")
    keys, terminal = pty.openpty()
    fake.held = True
    flags = ("-p", "openai-compatible/x", "--base-url", fake.url, "--seat", 1, "--out", "run")
    with cli.start("play", "hex_7x7", *flags, stdin=terminal) as playing:
        try:
            lines = iter(playing.stdout.readline, "")
            assert any("You are Bo" in line for line in lines)
            os.write(keys, b"say Hurry up, Ann.\n")
            assert any("Bo: Hurry up, Ann." in line for line in lines)
            os.write(keys, b"a1\n")
            assert any("It is not your turn" in line for line in lines)
        finally:
            playing.kill()
            os.close(keys)
            os.close(terminal)


def test_an_avalon_team_of_ten_seats_is_typed_in_any_order(cli, typing):
    table = ("-o", "seats=10", "-o", "speeches=0", "--seed", "s")
    for seat in range(10):
        typing("jo, me and di" if seat not in (3, 9) else "ann me bo")
        shown = cli("play", "avalon", *table, "--seat", seat, "--out", seat, code=130).out
        if "Propose a team" in shown:
            break
    (team,) = (d for d in cli.export("decisions", "--secrets", run=seat) if d["kind"] == "team")
    assert team["player"] == "human" and len(team["action"].split()) == 3
    assert "in any order" in shown and "1) Ann" not in shown


@pytest.mark.parametrize("verb", ["/whisper", "/wisper", "Whisper", "wisper", "whisper:"])
def test_a_whisper_is_never_said_aloud(cli, typing, verb):
    typing(f"{verb} Bo SECRET\n")
    cli("play", "coup", "--talk", "--seat", 0, "--seed", "s", "--out", "run", code=130)
    assert "SECRET" not in cli("show", "run", "coup-1", "--seat", 2, "--secrets").out


def test_a_person_cannot_peek_at_their_own_table(cli, typing):
    typing("income")
    cli("play", "coup", "--seat", 0, "--seed", "s", "--out", "run", code=130)
    own = cli("show", "run", "coup-1", "--seat", 0, "--secrets").out
    shown = cli("show", "run", "coup-1")
    assert shown.out == own and own.count("You draw") == 1 and "--secrets" in shown.err
    assert cli("show", "run").out.split(": ")[1].startswith("bot/"), "not in the order of seats"
    assert cli("show", "run", "coup-1", "--secrets").out.count("You draw") >= 3
    for what in ("events", "decisions", "unfinished"):
        assert not cli("export", "run", what, code=2).out and cli.export(what, "--secrets")
    fork = ("fork", "run", "coup-1", "--at", 0, "-p", "bot/random")
    for peek in (
        ("show", "run", "coup-1", "--seat", 1),
        ("show", "run", "coup-1", "--seat", 0, "--prompts"),
        ("show", "run", "coup-1", "--at", 0),
        ("report", "run"),
        ("report", "run", "--html", "site"),
        fork,
    ):
        assert "--secrets" in cli(*peek, code=2).err
    for read in (
        lambda run: run.report(),
        lambda run: run.write_site("site"),
        lambda run: list(run.export("events")),
        lambda run: run.transcript("coup-1"),
        lambda run: run.fork("coup-1", at=0, player="bot/passive"),
        lambda run: kibitz.Env.from_run("run", "coup-1", 0, secrets=run.secrets),
    ):
        with pytest.raises(kibitz.BadInput, match="secrets=True"):
            read(kibitz.open("run"))
        assert read(kibitz.open("run", secrets=True))
    cli(*fork, "--secrets")
    forked = cli.export("matches", "--secrets")[0]["id"]
    assert "--secrets" in cli("show", "run", forked, code=2).err
    assert "--secrets" in cli("search", "run", "a", code=2).err

    typing(*["1"] * 200)
    cli("play", "coup", "--out", "run")
    assert cli("show", "run", "coup-1").out.count("You draw") >= 3 and cli.export("events")


def test_the_bill_of_a_table_in_play_does_not_tell_who_woke(cli, fake, typing):
    typing("1", "1")
    models = ("-p", "openai-compatible/x", "--base-url", fake.url, "--price", "100,500")
    table = ("--seat", 0, "--seed", "s", "--budget", 9000, "--out", "run")
    cli("play", "werewolf", *models, *table, code=130)
    assert "x#" in cli("settle", "run", "--secrets").out
    shown = cli("settle", "run").out
    assert "/x" not in shown and dollars(cli.report("run", "--secrets")["cost_usd"]) in shown
