"""A budget ends up in rated matches, or is hardly touched. The fake's own bill is the judge."""

import re

import pytest

from support.fake_provider import completion

OPUS = {"input": 5, "output": 25}


def billed(fake):
    return sum(5 * u["prompt_tokens"] + 25 * u["completion_tokens"] for _, u in fake.billed) / 1e6


def wordy(tokens):
    return lambda seen: completion(seen, usage={"completion_tokens": tokens})


@pytest.fixture
def dear(model):
    return {name: model(f"openai-compatible/{name}", price=OPUS) for name in "ab"}


def unrated(cli, fake):
    rated = {match["id"] for match in cli.export("matches") if match["rated"]}
    return billed(fake) - sum(d["cost_usd"] for d in cli.export("decisions") if d["match"] in rated)


@pytest.mark.parametrize(
    ("game", "tokens", "budget"), [("catan", 1_000, 20), ("coup", 3_000, 3), ("avalon", 3_000, 5)]
)
def test_a_budget_that_cannot_finish_a_block_is_hardly_spent(cli, fake, dear, game, tokens, budget):
    fake.respond = wordy(tokens)
    paused = cli.play(dear, games=[game], matches=30, budget=budget, code=3)
    assert billed(fake) <= budget / 4 and "only whole blocks are rated" in paused.err
    calls = fake.count
    cli("resume", "run", code=3)
    assert fake.count == calls


@pytest.mark.parametrize("game", ["coup", "onuw", "connect_four"])
def test_the_sum_that_is_named_buys_a_rating(cli, fake, dear, game):
    fake.respond = wordy(3_000)
    paused = cli.play(dear, games=[game], matches=2, budget=1.5, code=3)
    cli("resume", "run", "--budget", re.search(r"--budget to at least ([\d.]+\d)", paused.err)[1])
    assert cli.report()["rated_matches"] == 2


@pytest.mark.parametrize("game", ["coup", "onuw", "connect_four"])
def test_once_three_blocks_fit_at_most_a_tenth_is_unrated(cli, fake, dear, game):
    fake.respond = wordy(3_000)
    cli.play(dear, games=[game], matches=100, budget=16, code=3)
    assert cli.report()["rated_matches"] >= 4 and unrated(cli, fake) <= 1.6


def test_replies_that_turn_long_hold_back_the_later_blocks(cli, fake, dear):
    fake.respond = lambda seen: wordy(300 if fake.count <= 12 else 3_000)(seen)
    cli.play(dear, games=["onuw"], matches=100, budget=20, code=3)
    assert cli.report()["rated_matches"] >= 4 and unrated(cli, fake) <= 5
    cli("verify", "run")


def test_a_game_that_is_too_dear_leaves_the_money_to_the_others(cli, fake, dear):
    fake.respond = wordy(1_000)
    paused = cli.play(dear, games=["avalon", "onuw"], matches=2, budget=3, code=3)
    assert "of Avalon" in paused.err
    assert {row["game"] for row in cli.report()["ratings"]} == {"onuw"}


@pytest.mark.parametrize("budget", [8, 12, 18])
def test_replies_that_lengthen_through_a_match_are_allowed_for(cli, fake, dear, budget):
    fake.respond = lambda seen: wordy(1_000 + 50 * len(seen.messages))(seen)
    cli.play(dear, games=["avalon"], matches=100, budget=budget, code=3)
    assert unrated(cli, fake) <= budget / 4
