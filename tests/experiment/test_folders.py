"""After an upgrade, the same command has to find the run that it has already paid for."""

from pathlib import Path

import pytest

from support.fake_provider import FakeProvider, fails, usual

from kibitz.experiment.folders import default_folder
from kibitz.experiment.loading import Flags, load

HOSTED = ["openai/gpt-5", "anthropic/claude-opus-4-6", "bot/baseline"]
OTHERS = ["ollama/qwen3", "openrouter/a/b"]
NAMED_BY_THE_FIRST_RELEASE = [
    ({"games": ["coup"]}, HOSTED, "coup-7a20e11c"),
    ({"games": ["onuw"]}, HOSTED, "onuw-714aeb12"),
    ({"games": ["mafia"]}, HOSTED, "mafia-e21bd5f9"),
    ({"games": ["werewolf"]}, HOSTED, "werewolf-37a189b9"),
    ({"games": ["gang"]}, HOSTED, "gang-45b52fa9"),
    ({"games": ["connect_four"]}, HOSTED, "connect_four-28834939"),
    ({"games": ["hex_7x7"]}, HOSTED, "hex_7x7-d9174074"),
    ({"preset": "coup-onuw"}, OTHERS, "coup-onuw-405da3ae"),
    ({"preset": "mafiabench"}, OTHERS, "mafia-eff8a862"),
    ({"preset": "gang-protocols"}, OTHERS, "gang-ccb11aec"),
    ({"preset": "gaslight"}, OTHERS, "werewolf-d3d544ac"),
    ({"preset": "curriculum"}, OTHERS, "breakthrough_6x6-connect_four-dots_and_boxes_3x3-88eb4320"),
    ({"preset": "positions"}, OTHERS, "connect_four-dots_and_boxes_3x3-othello_6x6-a34f1b8d"),
]


@pytest.mark.parametrize(("settings", "players", "folder"), NAMED_BY_THE_FIRST_RELEASE)
def test_a_command_keeps_its_default_folder(settings, players, folder):
    assert default_folder(load(None, Flags(settings, players))).name == folder


def test_a_run_with_its_own_questions_is_not_continued_without_them(cli):
    bots = {"a": "bot/random", "b": "bot/baseline"}
    cli.play(bots, matches=2, questions={"hinted": "Any ideas?"})
    assert "different questions" in cli.play(bots, matches=2, code=2).err


@pytest.fixture(params=["flag", "variable"])
def run_at(request, cli, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test")

    def run(server, *flags, code=0):
        player = ("openai-compatible/mine", "--base-url", server.url)
        if request.param == "variable":
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            player = ("openai/mine",)
        study = ("coup", "--matches", 2, "-o", "seats=2", "-p", "bot/random")
        return cli("run", *study, "-p", *player, *flags, code=code)

    return run


def test_a_finished_run_never_passes_for_another_servers(run_at, fake):
    with FakeProvider() as other:
        run_at(fake, "--out", "run")
        assert "finished" in run_at(other, "--out", "run", code=2).err
        run_at(fake)
        calls = fake.count
        run_at(fake)
        run_at(fake, "--out", "run")
        assert (fake.count, other.count) == (calls, 0)
        run_at(other)
        assert other.count and len(list(Path("runs").iterdir())) == 2


def test_an_unfinished_run_goes_on_at_another_server_only_by_name(cli, run_at, fake):
    fake.script += [usual]
    fake.respond = fails(402)
    run_at(fake, code=3)
    (folder,) = Path("runs").iterdir()
    with FakeProvider() as other:
        assert f"--out {folder}" in run_at(other, code=2).err and not other.count
        run_at(other, "--out", folder)
    assert cli.report(folder)["rated_matches"] == 2
