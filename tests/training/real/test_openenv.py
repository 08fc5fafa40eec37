import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from openenv.core.generic_client import GenericEnvClient
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import kibitz
from kibitz.training.openenv import KibitzEnvironment, Reply


def reply(options):
    return f"Answer: {options[0]}" if options else 'Answer: "Hello."'


@pytest.mark.parametrize("game", ["coup", "mafia", "connect_four"])
def test_many_episodes_at_once_through_openenvs_client(cli, game):
    def episode(seed):
        own = kibitz.Env(game, opponents="bot/baseline")
        with GenericEnvClient(base_url=url).sync() as client:
            result, turn = client.reset(seed=seed), own.reset(seed)
            total = result.reward
            while not result.done:
                assert result.observation["messages"] == turn.messages
                result = client.step({"message": reply(turn.options)})
                turn, total = own.step(reply(turn.options)), total + result.reward
            state = client.state()
        assert set(state) == {"episode_id", "step_count"} and str(seed) not in json.dumps(state)
        return total == pytest.approx(turn.rewards[own.learners[0]])

    with cli.start("openenv", game, "--port", 0) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            with ThreadPoolExecutor(8) as threads:
                assert all(threads.map(episode, range(10**9, 10**9 + 8)))
            with pytest.raises(InvalidStatus, match="403"):
                connect(f"{url.replace('http', 'ws')}/ws", origin="http://another.example")
        finally:
            server.terminate()


@pytest.mark.parametrize("opponents", ["bot/random", None])
@pytest.mark.parametrize("bad", [{"message": "Hm."}, {"message": "Answer: C1", "cut_off": True}])
def test_throwing_a_match_from_either_seat_earns_less_than_a_draw(opponents, bad):
    def total(quitter):
        served = KibitzEnvironment(kibitz.Env("connect_four", {"plies": 4}, opponents))
        seen = served.reset(seed=1, seat=quitter or 0)
        earned = seen.reward
        while not seen.done:
            said = bad if seen.seat == quitter else {"message": reply(seen.options)}
            seen = served.step(Reply(**said))
            earned += seen.reward
        return earned

    assert (total(0), total(1), total(None)) == (-1, -1, 0.5)
