"""Files and names as people save and type them, in any locale."""

import csv
import html
import sys
from pathlib import Path

import pytest

from kibitz.cli import terminal
from kibitz.core import BadInput
from kibitz.core.files import MAX_FILE
from kibitz.experiment.loading import Flags, load
from kibitz.players.model_files import read_model_file
from kibitz.providers.hosts import environment, locate

EXPERIMENT = """\
games = ["coup"]
seed = "été"
budget = 20.5

[options.coup]
seats = 4

[players."Zoé"]
model = "bot/random"
"""
MODEL_FILE = """\
{"provider": {"local": {
  "options": {"baseURL": "http://box/v1", "apiKeyEnv": "MY_KEY"},
  "models": {"other": {}, "mine": {"model": "qwen", "name": "Zoé", "rate_limit_rpm": 30}}
}}}
"""
ENV = "# Zoé's\nOTHER=1\nMY_KEY=sk-abc\n"


def saved(name, content):
    path = Path("My files (2)", name) if name != ".env" else Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def experiment(content):
    found = load(saved("e.toml", content), Flags())
    players = {name: player.model for name, player in found.players.items()}
    return found.games, found.seed, found.budget, found.options["coup"]["seats"], players


def model_file(content):
    found = read_model_file(saved("mine.json", content))
    return found.title, found.player.model, found.player.base_url, found.player.rpm


def key(content, variable="MY_KEY"):
    saved(".env", content)
    return locate("openai-compatible", "http://box/v1", variable, environment()).key


FILES = {
    experiment: (EXPERIMENT, (("coup",), "été", 20.5, 4, {"Zoé": "bot/random"})),
    model_file: (MODEL_FILE, ("Zoé", "openai-compatible/qwen", "http://box/v1", 30)),
    key: (ENV, "sk-abc"),
}


@pytest.mark.parametrize("read", FILES)
def test_marks_line_ends_and_spaces_change_nothing(cli, read):
    text, expected = FILES[read]
    for mark in ("", "\ufeff"):
        for end in ("\n", "\r\n", "\r", " \t\r\n\r\n  "):
            assert read(mark + text.replace("\n", end)) == expected


@pytest.mark.parametrize(
    ("read", "changes"),
    [
        (experiment, {"games": "GAMES", "coup": "Coup", "seats": "Seats", '"bot/r': '" Bot/R'}),
        (experiment, {"\n": " # été\n", "20.5": '"20.5"'}),
        (model_file, {"baseURL": "baseUrl ", "provider": "Provider", '"mine"': '" Mine"'}),
        (model_file, {"30": '"30"', '"qwen"': '" qwen "', "/v1": "/v1/chat/completions"}),
        (key, {"MY_KEY=sk-abc": "export my_key = 'sk-abc' # mine"}),
        (key, {"OTHER=1": "another program's line", "=sk": "\u00a0=\u00a0sk"}),
    ],
)
def test_case_quotes_and_comments_change_nothing(cli, read, changes):
    text, expected = FILES[read]
    for old, new in changes.items():
        text = text.replace(old, new)
    assert read(text) == expected


@pytest.mark.parametrize("read", FILES)
def test_another_encoding_is_named_with_its_line(cli, read):
    text, _ = FILES[read]
    accented = text[: text.index("é")].count("\n") + 1
    for encoding, line in (("cp1252", accented), ("utf-16", 1)):
        with pytest.raises(BadInput, match=f"line {line}, is not UTF-8"):
            read(text.encode(encoding))


@pytest.mark.parametrize(
    ("read", "old", "new", "message"),
    [
        (experiment, "games", "```toml\ngames", "line 1.*code fence"),
        (experiment, '"coup"', "\u201ccoup\u201d", "line 1.*straight quotes"),
        (experiment, "seed =", "seed\u00a0=", "line 2.*no-break"),
        (experiment, '"été"', "spring", "line 2.*in quotes"),
        (experiment, 'seed = "été"', r'plugins = ["C:\Users\me.py"]', "line 2.*single quotes"),
        (experiment, "20.5", "20,5", "line 3.*no comma"),
        (experiment, "20.5", "$20", "line 3.*currency"),
        (experiment, "20.5", "9" * 5000, "not valid TOML"),
        (experiment, "seats = 4", "talk = True", "line 6.*lower case"),
        (experiment, '"Zoé"', "openai/x", "line 8.*Quote a name"),
        (experiment, '"Zoé"', "gpt-5.5", r'\[players."gpt-5.5"\]'),
        (experiment, 'random"', 'random"\nmatches = 9', "matches is under.*above the first table"),
        (experiment, '"coup"]', '\n"coup",\n"mafai"]', "line 1: Unknown game.*'mafia'"),
        (experiment, "seed", "Sede", "line 2: Unknown setting.*'seed'"),
        (experiment, "seed", "preset", "line 2: Unknown preset"),
        (experiment, "budget = 20.5", "# budget = 3\nBudget = -1", "line 4: Bad budget"),
        (experiment, "budget = 20.5", "matches = 0", "line 3: Bad matches"),
        (experiment, "options.coup", "options.cuop", "line 5: Unknown game.*'coup'"),
        (experiment, "seats = 4", "talk = true\nseats = 9", "line 7: Bad seats for coup"),
        (experiment, "bot/random", "bot/rnadom", "line 9: Unknown player.*'bot/random'"),
        (experiment, 'model = "bot/random"', "rpm = 3", "line 8: Bad model for player Zoé"),
        (experiment, 'random"', 'random"\nrpm=1\n[players."zoé"]\nrpm=0\nmodel="a/b"', "line 12"),
        (experiment, 'random"', 'random"\n[players."Zoé".price]\ninput=1\noutput=-1', "line 12"),
        (experiment, '"Zoé"]', 'gpt-5.4]\nmodel="a/b"\n[players.gpt-5.5]', "line 8: Quote a name"),
        (model_file, '"models"', '"model"', "no model"),
        (
            model_file,
            '"baseURL": "http://box/v1",',
            '"x": {\n"baseURL": 1},',
            "line 2: Bad options",
        ),
        (
            model_file,
            '"rate_limit_rpm": 30',
            '"extra_body": {"timeout": 5},\n"timeout": 0',
            "line 4",
        ),
        (model_file, "30", "-1", "line 3: Bad rate_limit_rpm"),
        (model_file, "http://box", "box", "line 2: Bad base_url"),
        (model_file, '"baseURL"', '"url"', "line 2: Bad options.baseURL"),
        (model_file, "30}", "30,}", "line 3.*no comma"),
        (model_file, '  "options"', '// Mine\n"options"', "line 2.*no comments"),
        (model_file, "30", "9" * 5000, "not valid JSON"),
        (key, "MY_KEY=", "\nset MY_KEY=", "line 4, cannot be read"),
        (key, "MY_KEY=", "$env:MY_KEY=", "line 3, cannot be read"),
        (key, "MY_KEY=", 'MY_KEY="', "line 3, cannot be read"),
        (key, "OTHER=1", "OPENAI_BASE_URL: http://box", "line 2, cannot be read"),
        (key, "sk-abc", "\u201csk-abc\u201d", "MY_KEY holds a character"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_a_slip_is_named_with_its_place_and_cure(cli, read, old, new, message):
    with pytest.raises(BadInput, match=message) as refused:
        read(FILES[read][0].replace(old, new))
    assert "sk-abc" not in str(refused.value)


@pytest.mark.parametrize(
    "flags",
    [
        Flags({"budget": -1}),
        Flags(players=["bot/rnadom"]),
        Flags(players=["Zoé=bot/rnadom"]),
        Flags(players=["zoé=bot/rnadom"]),
        Flags(options=["seats=9"]),
        Flags(players=["openai/gpt-4o"], models={"max_tokens": -1}),
    ],
)
def test_a_bad_flag_is_not_blamed_on_the_file(cli, flags):
    with pytest.raises(BadInput) as refused:
        load(saved("e.toml", EXPERIMENT), flags)
    assert "e.toml" not in str(refused.value)


def test_a_flag_is_laid_over_the_file_before_either_is_judged(cli):
    text = EXPERIMENT.replace("coup", "mafia").replace("seats = 4", "mafia = 5")
    assert load(saved("e.toml", text), Flags(options=["seats=12"])).options["mafia"]["mafia"] == 5


@pytest.mark.parametrize("command", [["play", "coup"], ["serve", "--port", 0]])
def test_a_file_of_players_is_named_with_its_line(cli, command):
    file = saved("e.toml", EXPERIMENT.replace("bot/random", "opnai/gpt-4o"))
    said = " ".join(cli(*command, "--players-from", file, code=2).err.split())
    assert "line 9: Unknown player" in said and "'openai/gpt-4o'" in said


def test_a_keys_variable_may_be_named_in_lower_case(cli):
    assert key(ENV, "my_key") == "sk-abc"


@pytest.mark.parametrize("read", FILES)
def test_a_file_may_reach_the_limit_and_not_pass_it(cli, read):
    text, expected = FILES[read]
    assert read(text.ljust(MAX_FILE)) == expected
    with pytest.raises(BadInput, match="limit of 1,000,000"):
        read(text.ljust(MAX_FILE + 1))


def test_too_many_players_or_seats_are_refused_before_play(cli):
    players = {f"p{number}": "bot/random" for number in range(65)}
    assert "at most 64" in cli.play(players, code=2).err
    for game in ("mafia", "werewolf"):
        crowd = {"games": [game], "options": {game: {"seats": 17}}}
        assert "16" in cli.play({"r": "bot/random"}, code=2, **crowd).err
    assert "200" in cli.play({"r" * 201: "bot/random"}, code=2).err
    assert not Path("run").exists()


NAMES = ["a/b:c", "..\\con", "山田\u3000太郎", "می\u200cروم", "Zoé $x$ <b>"]
LOCALES = {
    "ASCII": {"LC_ALL": "C", "PYTHONIOENCODING": ""},
    "cp1252": {"PYTHONIOENCODING": "cp1252"},
}


@pytest.mark.parametrize("locale", LOCALES)
def test_any_name_and_path_works_in_any_locale(cli, locale):
    def kibitz(*args):
        env = LOCALES[locale] | {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
        with cli.start(*args, env=env, encoding=None) as process:
            out, err = process.communicate()
        assert process.returncode == 0, err
        return out

    file, run = saved("étude 1.toml", "games = ['coup']\nseed = 'é'"), "mes parties/été 1"
    players = [word for name in NAMES for word in ("-p", f"{name}=bot/random")]
    said = kibitz("run", file, *players, "--matches", 6, "--out", run)
    assert run.encode("utf-8" if locale == "ASCII" else locale).split(b"/")[1] in said
    rows = csv.DictReader(kibitz("export", run, "matches", "--csv").decode("utf-8-sig").split("\n"))
    assert {row["player"] for row in rows} == set(NAMES)
    assert "山田" in kibitz("report", run, "--markdown").decode()
    kibitz("report", run, "--html", "le site")
    for pages in (["index.html"], [f"matches/coup-{number}.html" for number in (1, 4)]):
        text = html.unescape("".join(Path("le site", page).read_text("utf-8") for page in pages))
        assert [name for name in NAMES if name not in text] == []
    report = cli.report(run)
    assert {row["player"] for row in report["ratings"]} == set(NAMES)
    whole = cli.report(run, "--secrets")
    assert whole["runs"][0]["experiment"]["seed"] == "é"
    assert not any(set(path.name) & set(':\\<>|?*"') for path in Path("le site").rglob("*"))


@pytest.mark.parametrize(
    ("platform", "shown"), [("win32", '"my runs"'), ("linux", "'my runs'")], ids=str
)
def test_a_path_in_advice_is_quoted_for_the_systems_shell(monkeypatch, platform, shown):
    monkeypatch.setattr(sys, "platform", platform)
    assert terminal.typed(Path("my runs")) == shown
