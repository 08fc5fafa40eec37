"""After an upgrade, the same command has to find the run that it has already paid for."""

import pytest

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
