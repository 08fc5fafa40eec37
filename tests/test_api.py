import asyncio
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from support.fake_provider import fails, usual

import kibitz
from kibitz.games import catalogue
from kibitz.rl import KibitzEnv

BOTS = ["bot/baseline", "bot/random"]


def test_the_api_gives_what_the_commands_do(cli):
    run = kibitz.run(games=["coup"], players=BOTS, matches=4, seed="s", out="api")
    cli("run", "coup", "-p", BOTS[0], "-p", BOTS[1], "--matches", 4, "--seed", "s", "--out", "run")
    assert list(kibitz.open("api").export("matches")) == cli.export("matches")
    assert run.report()["ratings"] == cli.report()["ratings"] and run.verify() == []
    assert run.transcript("coup-1", seat=1) + "\n" == cli("show", "run", "coup-1", "--seat", 1).out
    assert run.markdown() + "\n" == cli("report", "run", "--markdown").out
    assert run.resume(matches=6).report()["matches"]["finished"] == 6
    assert (
        sum(c["times"] for c in run.fork("coup-1", at=0, player="bot/random", times=3).choices) == 3
    )
    with pytest.raises(kibitz.BadInput, match="Did you mean 'matches'"):
        kibitz.run(games=["coup"], players=BOTS, matchs=4)
    with pytest.raises(kibitz.BadInput, match="cannot be changed"):
        run.resume(seed="other")


def test_the_async_form_runs_in_a_notebooks_loop_and_a_pause_is_raised(cli, fake, model):
    async def notebook():
        study = {"games": "coup", "players": {"m": model()}, "matches": 1, "max_tokens": 77}
        assert kibitz.estimate(**study).games[0].calls.low > 0
        fake.respond = fails(402)
        with pytest.raises(kibitz.Paused, match="out of money"):
            await kibitz.run_async(**study)
        fake.respond = usual
        return await kibitz.run_async(**study)

    assert asyncio.run(notebook()).report()["matches"] == {"finished": 1, "unfinished": 0}
    assert fake.seen[-1].body["max_tokens"] == 77


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("game", catalogue())
def test_pettingzoos_own_api_test(game):
    api_test(KibitzEnv(game), num_cycles=30)
    seed_test(lambda: KibitzEnv(game), num_cycles=10)


def test_an_actions_number_keeps_its_meaning_and_the_info_pickles():
    env = KibitzEnv("connect_four", {"opening": "C1 C1 C1 C1 C1"})
    env.reset()
    env.step(0)
    assert list(env.last()[0]["action_mask"][:8]) == [0, 1, 1, 1, 1, 1, 1, 0]
    env.step(1)
    read = pickle.loads(pickle.dumps(env.last()[-1]))["read"]
    env.step(read("Not C1.\nAnswer: C5"))
    assert [moved.move for moved in env.match.state.moves[-3:]] == ["C1", "C2", "C5"]


def test_an_episode_is_seeded_private_and_rewarded_by_the_score():
    def episode():
        env, rewards = KibitzEnv("onuw"), {}
        env.reset(seed=3)
        for agent in env.agent_iter():
            seen, rewards[agent], over, _, info = env.last()
            text = bytes(np.trim_zeros(seen["observation"])).decode()
            assert text.count("You are dealt") == 1
            env.step(None if over else info["options"][0] if info["options"] else "I am the Seer.")
        assert [rewards[agent] for agent in env.possible_agents] == list(env.match.outcome.scores)
        return env.render()

    assert episode() == episode() and "I am the Seer." in episode()


def test_a_notebook_is_told_to_await(cli):
    async def cell():
        kibitz.run(games=["coup"], players=["bot/random"])

    with pytest.raises(kibitz.BadInput, match="run_async"), ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, cell()).result()
