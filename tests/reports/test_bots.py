"""What a report says of results that were played with bots."""

import json

import pytest


def notes(cli, *runs):
    return " ".join(json.loads(cli("report", *runs, "--json").out)["notes"])


@pytest.mark.parametrize(
    ("game", "options", "bot", "said"),
    [
        ("onuw", {"rounds": 1, "seats": 3}, "bot/baseline", True),
        ("onuw", {"rounds": 0, "seats": 3}, "bot/baseline", False),
        ("onuw", {"rounds": 1, "seats": 3}, "bot/random", False),
        ("coup", {"talk": True, "seats": 2}, "bot/baseline", False),
    ],
)
def test_it_says_when_a_result_rests_on_talk_with_bots(cli, model, game, options, bot, said):
    cli.play({"m": model(), "b": bot}, games=[game], options={game: options}, matches=2)
    assert ("talk with bots" in notes(cli, "run")) == said
