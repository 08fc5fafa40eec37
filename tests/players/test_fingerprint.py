import json

import pytest

from kibitz.players.fingerprint import Fingerprint
from kibitz.players.settings import PlayerSettings


def fingerprint(settings, bot_version=1):
    return Fingerprint.of(PlayerSettings.of("p", settings), bot_version=bot_version)


@pytest.mark.parametrize(
    ("player", "follows_the_bots"),
    [
        ("bot/baseline", True),
        ({"model": "openai/x", "script": "gaslighter"}, True),
        ("bot/random", False),
        ("engine/3", False),
        ("openai/x", False),
    ],
)
def test_new_bots_change_only_the_players_that_follow_their_strategy(player, follows_the_bots):
    assert (fingerprint(player, 1) != fingerprint(player, 2)) == follows_the_bots


def test_limits_prices_and_keys_do_not_affect_play():
    limits = {"rpm": 5, "timeout": 1, "tier": "flex", "api_key_env": "K"}
    priced = {"model": "openai/x", "price": {"input": 1, "output": 2}}
    assert fingerprint(priced | limits) == fingerprint("openai/x")


def test_a_key_in_the_request_body_is_not_stored_with_each_seat():
    stored = fingerprint({"model": "openai/x", "extra_body": {"api_key": "hunter2"}}).parts
    assert "extra_body" in stored and "hunter2" not in json.dumps(stored)
