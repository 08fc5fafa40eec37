from importlib.metadata import version
from pathlib import Path

import pytest

from kibitz.games import catalogue

FILE = """\
games = ["coup"]  # Café rules.
matches = 2
seed = "spring"

[options.coup]
seats = 2

[players."zoë/1:模型"]
model = "bot/baseline"

[players.control]
model = "bot/random"
"""


@pytest.mark.parametrize("game", catalogue())
def test_games_shows_rules_options_and_bots(cli, game):
    assert game in cli("games").out
    shown = cli("games", game.upper()).out
    assert "- seats = " in shown and "bot/baseline" in shown and "None" not in shown


def test_games_shows_the_rules_under_other_options(cli):
    plain, more = (cli("games", "avalon", *flags).out for flags in ((), ("-o", "percival=true")))
    assert ["Percival" in out.partition("## Options")[0] for out in (plain, more)] == [False, True]


def test_the_version_is_that_of_the_installed_package(cli):
    assert cli("--version").out == f"kibitz {version('kibitz')}\n"


MISTAKES = [
    ("run coop -p bot/random", "Did you mean 'coup'"),
    ("run coup -p bot/basline", "Did you mean 'bot/baseline'"),
    ("run coup -p antropic/claude-x", "Did you mean 'anthropic/claude-x'"),
    ("run coup -p random", "Did you mean 'bot/random'"),
    ("run coup -p engine/3", "bot/random"),
    ("run coup -p bot/random -o seat=3", "Did you mean 'seats'"),
    ("run coup -p bot/random -o seats=9", "less than or equal to 6"),
    ("run coup -p bot/random -o onuw.seats=4", "not being played"),
    ("run onuw -p bot/random -o deck=Werwolf,Seer,Robber,Drunk,Hunter,Tanner", "'werewolf'"),
    ("run --preset coup-onuv -p bot/random", "Did you mean 'coup-onuw'"),
    ("run coup -p bot/random --schedule swis", "Did you mean 'swiss'"),
    ("run coup -p bot/random -p bot/baseline -p bot/random --schedule swiss", "two-sided"),
    ("run coup -p bot/random --matches 0", "matches"),
    ("run coup -p bot/random --budget nan", "budget"),
    ("run coup -p bot/random --matchs 3", "--matches"),
    ("run coup", "-p bot/baseline"),
    ("run -p bot/random", "at least one game"),
    ("run missing.toml", "Cannot read missing.toml"),
    ("run coup -p openai-compatible/x", "--base-url"),
    ("run coup -p openai-compatible/x --base-url localhost:8000", "http://"),
    ("run coup -p openai-compatible/x --base-url http://me:hunter2@127.0.0.1/v1", "api_key_env"),
    (
        "run coup -p openai-compatible/x --base-url http://127.0.0.1 --api-key-env sk-hunter2",
        "name",
    ),
    ("run coup -p openai/x --base-url http://127.0.0.1/v1", "experiment file"),
    ("games hex7x7", "Did you mean 'hex_7x7'"),
    ("report nowhere", "no run in nowhere"),
    ("verify nowhere", "no run in nowhere"),
    ("resume nowhere", "no run in nowhere"),
]


@pytest.mark.parametrize(("command", "hint"), MISTAKES)
def test_a_mistake_is_exit_2_with_the_fix(cli, command, hint):
    done = cli(*command.split(), code=2)
    assert hint in done.err and "hunter2" not in done.err and not done.out
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        ("matches", "matchs", "Did you mean 'matches'"),
        ("seats", "seets", "Did you mean 'seats'"),
        ("options.coup", "options.coop", "Did you mean 'coup'"),
        ('model = "bot/random"', 'modle = "bot/random"', "Did you mean 'model'"),
        ('"bot/random"', '"bot/random"\nprice = { inputs = 1, output = 1 }', "'input'"),
        ('"spring"', "spring", "line 3"),
        ("matches = 2", "matches = true", "matches"),
        ("[options.coup]\nseats = 2", "options = 3", "options"),
    ],
)
def test_a_mistake_in_the_file_is_named(cli, old, new, hint):
    Path("e.toml").write_text(FILE.replace(old, new), encoding="utf-8")
    assert hint in cli("run", "e.toml", code=2).err


def test_a_file_as_people_save_it_is_the_same_experiment(cli):
    Path("e.toml").write_text(FILE, encoding="utf-8")
    cli("run", "e.toml", "--out", "run")
    typed = FILE.replace("games", "Games").replace('"coup"', '" Coup "').replace("seats", "SEATS")
    typed = typed.replace("bot/random", "Bot/Random ").replace("\n", "  \r\n")
    Path("e.toml").write_bytes(typed.encode("utf-8-sig"))
    cli("run", "e.toml", "--out", "typed")
    assert cli.export("matches", run="typed") == cli.export("matches")
    for encoding in ("utf-16", "cp1252"):
        Path("e.toml").write_bytes(FILE.encode(encoding, errors="replace"))
        assert "line 1, is not UTF-8" in cli("run", "e.toml", code=2).err


def test_flags_override_the_file(cli):
    Path("e.toml").write_text(FILE, encoding="utf-8")
    flags = ("-p", "control", "-p", "rival=bot/baseline", "--matches", 3, "-o", "coup.seats=4")
    cli("run", "e.toml", *flags, "--out", "run")
    matches = cli.export("matches")
    assert len(matches) == 4
    assert sorted(seat["player"] for seat in matches[0]["seats"]) == ["control"] * 2 + ["rival"] * 2


def test_show_lists_matches_and_keeps_a_seats_view_to_itself(cli):
    cli.play({"a": "bot/baseline", "b": "bot/random"}, games=["onuw"], matches=2)
    assert [line.split()[0] for line in cli("show", "run").out.splitlines()] == ["onuw-1", "onuw-2"]
    assert cli("show", "run", "onuw-1").out.count("You are dealt") == 5
    assert cli("show", "run", "onuw-1", "--seat", 4).out.count("You are dealt") == 1
    assert "Did you mean 'decisions'" in cli("export", "run", "decision", code=2).err
    assert "0 to 4" in cli("show", "run", "onuw-1", "--seat", 5, code=2).err
    assert "Did you mean 'onuw-1'" in cli("show", "run", "onw-1", code=2).err


def test_a_locale_without_the_characters_still_works(cli):
    Path("e.toml").write_text(FILE, encoding="utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with cli.start("run", "e.toml", "--out", "run", env=ascii_only) as process:
        out, err = process.communicate()
    assert process.returncode == 0 and "control" in out, err


@pytest.mark.parametrize("command", ["--help", "games"])
def test_help_and_games_import_nothing_heavy(cli, command):
    with cli.start(command, env={"PYTHONPROFILEIMPORTTIME": "1"}) as process:
        _, imports = process.communicate()
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "typer" in loaded and not loaded & {
        "ray",
        "openai",
        "anthropic",
        "numba",
        "numpy",
        "scipy",
    }


@pytest.mark.parametrize(
    "twice",
    [
        ("--reasoning-effort", "low", "--reasoning-effort", "high"),
        ("--budget", 1, "--budget=100"),
        ("-o", "seats=3", "-o", "Seats=4"),
    ],
)
def test_a_flag_given_twice_is_an_error(cli, twice):
    said = cli("run", "coup", "-p", "bot/random", "-p", "bot/baseline", *twice, code=2).err
    assert "Give it once" in said and not Path("runs").exists()
