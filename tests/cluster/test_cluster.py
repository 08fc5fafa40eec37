"""Two Ray nodes on loopback. Run it through `make test-cluster`, with no other network."""

import os
import signal
import socket
from collections import Counter

import pytest
from runner.test_budget import PRICE, billed
from runner.test_resuming import until

BOTS = {"a": "bot/baseline", "b": "bot/random"}


@pytest.fixture(scope="module")
def address():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.fail("Ray contacts other hosts by default. Start it with only loopback.")
    from ray.cluster_utils import Cluster

    cluster = Cluster(
        initialize_head=True, head_node_args={"num_cpus": 1, "include_dashboard": False}
    )
    cluster.add_node(num_cpus=1)
    yield cluster.address
    cluster.shutdown()


def workers():
    """The workers that descend from this process, whose cluster started them."""
    import psutil

    children = psutil.Process().children(recursive=True)
    return [child.pid for child in children if child.name().startswith("ray::Worker")]


def same_rows(cli, what):
    return cli.export(what) == cli.export(what, run="local")


def test_a_seeded_bot_run_and_its_grades_are_the_same_as_without_ray(cli, address):
    study = {"games": ["coup", "onuw", "mafia", "dots_and_boxes_3x3"], "matches": 6}
    cli.play(BOTS, out="local", **study)
    cli("grade", "local")
    cli.play(BOTS, "--ray", address, **study)
    cli("grade", "run", "--ray", address)
    assert same_rows(cli, "matches") and same_rows(cli, "decisions")
    assert cli.report()["grades"] == cli.report("local")["grades"] != []
    cli("verify", "run")


def test_a_killed_workers_matches_go_on_from_the_journal_within_the_budget(
    cli, fake, model, address
):
    players = {
        name: model(f"openai-compatible/{name}", price=PRICE, max_tokens=200) for name in "ab"
    }
    study = {"games": ["onuw"], "matches": 8, "concurrency": 4, "budget": 1}
    cli.play(players, out="local", **study)
    needed, fake.latency = Counter(str(seen.body) for seen in fake.seen), 0.2
    fake.seen.clear()
    fake.billed.clear()
    with cli.start("run", "experiment.toml", "--out", "run", "--ray", address) as process:
        until(lambda: len(fake.seen) > 30 and len(workers()) == 2)
        os.kill(workers()[0], signal.SIGKILL)
        _, err = process.communicate()
    assert process.returncode == 0, err
    assert same_rows(cli, "matches")
    repeated, report = (
        (Counter(str(seen.body) for seen in fake.seen) - needed).total(),
        cli.report(),
    )
    assert 0 < repeated <= 4 * 5, "only the calls that were in flight"
    assert billed(fake) <= report["cost_usd"] + report["unsettled_usd"] <= 1
    cli("verify", "run")


def test_the_budget_and_rate_limit_hold_across_workers(cli, fake, model, address):
    player = model(price=PRICE, max_tokens=200, rpm=1200)
    cli.play({"m": player}, "--ray", address, games=["onuw"], matches=99, budget=0.15, code=3)
    assert 0.08 < billed(fake) <= 0.15 and not cli.report()["matches"]["unfinished"]
    times = [seen.at for seen in fake.seen]
    assert times[-1] - times[0] > 0.05 * len(times) - 0.5


def test_a_worker_may_die_between_storing_a_result_and_saying_so(cli, address, monkeypatch):
    import ray

    from kibitz.runner.cluster.driver import _Link

    receive, killed = _Link._receive, []

    def dying(link, number, kind, arguments):
        if kind == "ended" and not killed:
            killed.append(ray.kill(link._actor))
        else:
            receive(link, number, kind, arguments)

    monkeypatch.setattr(_Link, "_receive", dying)
    cli.play(BOTS, "--ray", address, matches=4)
    assert killed and cli.report()["matches"] == {"finished": 4, "unfinished": 0}
    cli("verify", "run")
