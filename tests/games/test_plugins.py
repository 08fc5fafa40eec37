"""A game from outside gets all that ours have. A plugin stays loaded, so each has a process."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.processes import run

from kibitz.games import plugins

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "liars_dice"


@pytest.fixture(autouse=True)
def no_plugin_is_left_loaded():
    """Reading a plugin's run in this process would load the plugin for every later test."""
    yield
    assert not plugins.files()


def kibitz(cli, *arguments, code=0, typed="", **env):
    with cli.start(*arguments, stdin=subprocess.PIPE, env=env) as process:
        out, err = process.communicate(typed)
    assert process.returncode == code, err
    return out + err * bool(code)


def test_liars_dice_installed_from_its_own_package(cli, fake):
    shutil.copytree(EXAMPLE, "package")
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--target", "site")
    run(sys.executable, "-m", "pip", "install", *offline, "./package")
    path = {"PYTHONPATH": os.pathsep.join([str(Path("site").resolve()), str(ROOT / "src")])}

    players = ("-p", "bot/baseline", "-p", "bot/random", "-p", "openai-compatible/x")
    kibitz(cli, "run", "liars_dice", *players, "--base-url", fake.url, "--out", "run", **path)
    best = json.loads(kibitz(cli, "report", "run", "--json", **path))["ratings"][0]
    assert best["player"] == "bot/baseline" and "# Liar's Dice" in fake.seen[0].text
    kibitz(cli, "report", "run", "--html", "pages", **path)
    assert "loses a die" in Path("pages/matches/liars_dice-1.html").read_text("utf-8")
    assert "Scores" in kibitz(cli, "play", "liars_dice", typed="1\n" * 99, **path)
    suite = run(
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "--import-mode=importlib",
        "package",
        env=os.environ | path,
    )
    assert "8 passed" in suite


def test_a_local_file_adds_a_game_and_a_bot_and_runs_only_where_it_was_named(cli):
    Path("study").mkdir()
    source = (EXAMPLE / "liars_dice.py").read_text("utf-8")
    source += 'BOTS = {"coup": {"first": lambda view, decision, chance: decision.options[0]}}\n'
    Path("study/mine.py").write_text(source + 'open("ran", "w").close()\n', encoding="utf-8")
    cli.experiment({"f": "bot/first", "r": "bot/random"}, "study/e.toml", plugins=["mine.py"])
    kibitz(cli, "run", "study/e.toml", "--out", "run")
    assert "replay exactly" in kibitz(cli, "verify", "run")

    Path("ran").unlink()
    home = str(Path("another user").resolve())
    elsewhere = {"XDG_STATE_HOME": home, "WIN_PD_OVERRIDE_LOCAL_APPDATA": home}
    assert "If you trust it" in kibitz(cli, "report", "run", code=2, **elsewhere)
    assert not Path("ran").exists()
    assert "liars_dice" in kibitz(cli, "games", "study/mine.py", **elsewhere)
    kibitz(cli, "report", "run", **elsewhere)


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("count / (seats - 1) for", "count for", "from 0 to 1"),
        ("for count in outlasted)", "for count in outlasted[1:])", "for each seat"),
        ("events_in(Rolled, Bid, Challenged)", "events_in(Rolled, Bid)", "List Challenged"),
        ("return max(chance", "return 'pass' or max(chance", "bot/baseline broke the rules"),
    ],
)
def test_a_mistake_in_a_game_is_named_before_a_result_is_stored(cli, right, wrong, said):
    source = (EXAMPLE / "liars_dice.py").read_text("utf-8")
    Path("mine.py").write_text(source.replace(right, wrong), encoding="utf-8")
    game = ("liars_dice", "--plugin", "mine.py", "-p", "bot/baseline", "--out", "run")
    assert said in kibitz(cli, "run", *game, code=2)
    assert kibitz(cli, "export", "run", "matches") == ""


def test_the_command_for_returning_to_a_plugins_table_works(cli):
    Path("mine.py").write_bytes((EXAMPLE / "liars_dice.py").read_bytes())
    words = ["play", "liars_dice", "--plugin", "mine.py", "--out", "run"]
    for _ in range(2):
        with cli.start(*words, stdin=subprocess.DEVNULL) as table:
            hint = table.communicate()[1].partition("Continue with kibitz ")[2]
        assert table.returncode == 130
        words = hint.split()


@pytest.mark.parametrize("peeker", [0, 2])
def test_the_suite_finds_a_seat_that_sees_every_cup(cli, peeker):
    source = (EXAMPLE / "liars_dice.py").read_text("utf-8")
    leaky = source.replace("to=roller", f"to={{roller, {peeker}}}")
    Path("liars_dice.py").write_text(leaky, encoding="utf-8")
    test = (EXAMPLE / "test_liars_dice.py").read_text("utf-8")
    test = test.replace('find("liars_dice")', '__import__("liars_dice").GAMES[0]')
    check = "TestLiarsDice().test_twins_differ_first_where_the_secrecy_rule_allows()"
    Path("check.py").write_text(test + check, encoding="utf-8")
    done = subprocess.run([sys.executable, "check.py"], capture_output=True, text=True)
    assert "a secret reaches" in done.stderr


STUDY = """
from kibitz.studies import Study


class Duel(Study):
    name = "duel"
    preset = {"games": ["coup"], "options": {"coup": {"seats": 2}}}


STUDIES = [Duel()]
"""


def test_a_plugin_adds_a_study(cli):
    Path("mine.py").write_text(STUDY, encoding="utf-8")
    players = {"b": "bot/baseline", "r": "bot/random"}
    cli.experiment(players, "e.toml", games=None, plugins=["mine.py"], preset="duel")
    kibitz(cli, "run", "e.toml", "--out", "run")
    rows = kibitz(cli, "export", "run", "matches").splitlines()
    assert rows and all(len(json.loads(row)["seats"]) == 2 for row in rows)


def test_a_plugins_bot_keeps_a_name_that_its_game_has_since_taken(cli):
    source = 'BOTS = {"coup": {"%s": lambda view, decision, chance: decision.options[-1]}}'
    game = ("run", "coup", "--plugin", "mine.py", "-p", "bot/honest", "--matches", 1)
    Path("mine.py").write_text(source % "honest", encoding="utf-8")
    kibitz(cli, *game, "--out", "run")
    assert cli.export("decisions")[0]["action"].startswith("steal")
    Path("mine.py").write_text(source % "baseline", encoding="utf-8")
    assert "already has a bot/baseline" in kibitz(cli, *game, "--out", "other", code=2)


@pytest.mark.parametrize("imported_first", [True, False])
def test_a_local_file_that_a_test_also_imports_is_one_module(cli, imported_first):
    shutil.copy(EXAMPLE / "liars_dice.py", "mine.py")
    steps = ["import mine", "load_plugins([Path('mine.py')])"]
    script = [
        "from pathlib import Path; from kibitz.games import find, load_plugins",
        *(steps if imported_first else reversed(steps)),
        "print(find('liars_dice').events['Rolled'] is mine.Rolled)",
    ]
    with cli.start(command=[sys.executable, "-c", "\n".join(script)]) as process:
        assert process.communicate() == ("True\n", "")
