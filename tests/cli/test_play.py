import io
import sys

import pytest
from fake_provider import usual

from kibitz.games import catalogue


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
