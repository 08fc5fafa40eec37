"""Quitting never pays, and better play earns more. The benchmark sweeps many deals."""

from contextlib import suppress
from statistics import fmean

import pytest

import kibitz
from kibitz.core import Chance
from kibitz.games import catalogue
from kibitz.rl import KibitzEnv

JUNK = "I would rather not say."
SHORT = {"catan": {"max_turns": 4, "seats": 3}, "gomoku_19x19": {"plies": 6}}


def earned(env, deal, bot=None, *, stumbles=False, quits_after=None):
    """By a bot's moves, or with no bot by junk. One that `stumbles` gives junk before each move."""
    turn, chance, moves = env.reset(deal), Chance(str(deal), "policy"), 0
    while not turn.done:
        if not bot or moves == quits_after or (stumbles and turn.verdict == "ok"):
            turn = env.step(JUNK)
        else:
            play = env.match.game.bots[bot]
            turn, moves = env.act(play(env.match.view(turn.seat), env.decision, chance)), moves + 1
    return env.earned


@pytest.mark.parametrize("game", catalogue())
@pytest.mark.parametrize("opponents", ["bot/random", None])
def test_junk_earns_less_than_random_play(game, opponents):
    env = kibitz.Env(game, SHORT.get(game), opponents)
    assert fmean(earned(env, deal) for deal in range(2)) < fmean(
        earned(env, deal, "random") for deal in range(2)
    )


@pytest.mark.parametrize("game", ["dots_and_boxes_3x3", "coup"])
def test_with_dense_rewards_junk_is_below_random_play_which_is_below_the_baseline(game):
    env = kibitz.Env(game, opponents="bot/random", dense=True)
    junk, random, baseline = (
        fmean(earned(env, deal, bot) for deal in range(8)) for bot in (None, "random", "baseline")
    )
    assert junk < random < baseline


def test_a_long_match_costs_no_more_in_penalties_than_a_short_one():
    env = kibitz.Env("othello_6x6", opponents="bot/random", penalty=0.5)
    reward = earned(env, "deal", "random", stumbles=True)
    assert reward == pytest.approx(env.match.outcome.scores[env.learners[0]] - 0.5)


@pytest.mark.parametrize("moves", [0, 1, 10])
@pytest.mark.parametrize("opponents", ["bot/random", None])
def test_a_forfeit_costs_the_same_however_late_it_comes(moves, opponents):
    env = kibitz.Env("othello_6x6", opponents=opponents, penalty=0.25)
    assert earned(env, "deal", "random", quits_after=moves) == -1 - 4 * 0.25


def test_one_decision_without_a_move_costs_its_share():
    env = kibitz.Env("coup", opponents="bot/random")
    env.reset("deal", seat=0)
    turn, decisions = env.act(None), 1
    assert (turn.fell_back, turn.reward) == (True, -1)
    while not turn.done:
        turn, decisions = env.act(turn.options[0]), decisions + 1
    assert decisions > 1
    assert turn.rewards[0] == pytest.approx(env.match.outcome.scores[0] - 1 / decisions)


@pytest.mark.parametrize("penalty", [-0.1, float("nan"), float("inf"), "0.1"])
def test_a_penalty_cannot_pay_for_bad_replies(penalty):
    with pytest.raises(kibitz.BadInput, match="penalty"):
        kibitz.Env("coup", penalty=penalty)


@pytest.mark.parametrize(("game", "total"), [("connect_four", -1 + 1), ("coup", 1.5 - 3)])
def test_in_pettingzoo_junk_ends_the_match_and_costs_what_it_does_in_the_env(game, total):
    env, rewards = KibitzEnv(game), []
    env.reset(seed=1)
    for _ in env.agent_iter(5_000):
        _, reward, ended, _, _ = env.last()
        rewards.append(reward)
        with suppress(kibitz.BadReply):
            env.step(None if ended else JUNK)
    assert not env.agents and sum(rewards) == pytest.approx(total)
