import shutil
import sys
from pathlib import Path

import pytest

from support.outside_engines import stand_in

RHINO = shutil.which("gtp-rhino") or shutil.which("gtp-rhino", path="/usr/games")
WRITES_ITS_VARIABLES = "import os; open('variables', 'a').write(' '.join(os.environ) + ' ')"


def own_moves(cli):
    return [d["action"] for d in cli.export("decisions") if d["player"] == "e"]


@pytest.mark.skipif(not RHINO, reason="gtp-rhino is not installed")
def test_the_real_rhino_beats_random_play_with_both_colours(cli):
    rhino = {"model": "gtp", "command": [RHINO, "-l", "1"]}
    cli.play({"e": rhino, "r": "bot/random"}, games=["othello_8x8"], matches=6)
    scores = [s["score"] for m in cli.export("matches") for s in m["seats"] if s["player"] == "e"]
    assert len(scores) == 6 and sum(scores) >= 5
    assert "pass" in {decision["action"] for decision in cli.export("decisions")}
    cli("verify", "run")


@pytest.mark.parametrize(
    ("protocol", "game", "opening", "first"),
    [
        ("gtp", "hex_7x7", "a1 a2", "a3"),
        ("gomocup", "gomoku_19x19", "1,1 2,1", "3,1"),
        ("pons", "connect_four", "C1 C2", "C4"),
    ],
)
def test_each_protocol_carries_the_position_and_the_move(cli, protocol, game, opening, first):
    options = {game: {"opening": opening}}
    cli.play({"e": stand_in(protocol)} | {"f": stand_in(protocol)}, games=[game], options=options)
    assert {d["action"] for d in cli.export("decisions") if d["step"] == 0} == {first}
    assert cli.report()["matches"]["finished"] == 2


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("crash", "stopped"),
        ("hang", "no answer"),
        ("illegal", "not legal"),
        ("flood", "a line of more than"),
    ],
)
def test_a_failing_engine_pauses_the_run_and_scores_nothing(cli, fault, said):
    players = {"e": stand_in("gtp", fault, timeout=3 if fault == "hang" else 60), "r": "bot/random"}
    assert said in cli.play(players, games=["hex_7x7"], code=3).err
    assert cli.export("matches") == []


@pytest.mark.parametrize("fault", ["twice", "unended"])
def test_a_line_left_over_from_one_question_does_not_answer_the_next(cli, fault):
    players = {"e": stand_in("gomocup", fault), "r": "bot/random"}
    options = {"gomoku_19x19": {"opening": "9,9 9,10", "plies": 6}}
    cli.play(players, games=["gomoku_19x19"], options=options, concurrency=1)
    assert own_moves(cli) == ["1,1", "2,1", "3,1"] * 2


def test_an_engine_that_resigns_loses(cli):
    cli.play({"e": stand_in("gtp", "resign"), "r": "bot/random"}, games=["hex_7x7"])
    scores = [s["score"] for m in cli.export("matches") for s in m["seats"] if s["player"] == "e"]
    assert scores == [0, 0] and len(own_moves(cli)) <= 4


def test_a_broken_command_can_be_mended_in_mid_run(cli):
    cli.play({"e": stand_in("gtp", "crash"), "r": "bot/random"}, games=["hex_7x7"], code=3)
    mended = cli.experiment({"e": stand_in("gtp"), "r": "bot/random"}, games=["hex_7x7"])
    cli("run", mended, "--out", "run", code=2)
    cli("resume", "run", "--players-from", mended)
    assert len(cli.export("matches")) == 2


@pytest.mark.parametrize(
    ("player", "hint"),
    [
        ({"model": "gtp"}, "command"),
        ({"model": "gtp", "command": "gtp-rhino; true"}, "command"),
        ({"model": "gtp", "command": ["no-such-engine"]}, "Cannot find"),
        ({"model": "pons", "command": [sys.executable]}, "connect_four"),
    ],
)
def test_a_bad_engine_setting_is_exit_2(cli, player, hint):
    assert hint in cli.play({"e": player, "r": "bot/random"}, games=["hex_7x7"], code=2).err


def test_an_outside_solver_can_be_the_oracle(cli):
    cli.play({"e": stand_in("pons"), "r": "bot/random"}, games=["connect_four"], matches=4)
    cli("grade", "run", "--oracle", "e")
    blunders = {r["player"]: r for r in cli.report()["grades"] if r["name"] == "blunders"}
    assert blunders["e"]["hits"] == 0 < blunders["r"]["hits"]
    cli("grade", "run")
    ours = {r["player"]: r for r in cli.report()["grades"] if r["name"] == "blunders"}
    assert ours["e"]["hits"] > 0, "the stand-in only claims that its moves are best"


def test_an_engine_is_given_no_secrets(cli, model, monkeypatch):
    secrets = ("AWS_SECRET_ACCESS_KEY", "DB_PASSWORD", "CLIENT_SECRET", "GATEWAY", "WORKSPACE")
    for name in (*secrets, "KEYBOARD"):
        monkeypatch.setenv(name, "some value")
    engine = {"model": "gtp", "command": [sys.executable, "-c", WRITES_ITS_VARIABLES]}
    other = model(api_key_env="GATEWAY", headers={"x-workspace": "${WORKSPACE}"})
    cli.play({"e": engine, "m": other}, games=["hex_7x7"], code=3)
    given = Path("variables").read_text("utf-8").split()
    assert "KEYBOARD" in given and not set(given) & set(secrets)
