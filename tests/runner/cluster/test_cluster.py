"""Two Ray nodes on loopback. Run it through `make test-cluster`, with no other network."""

import asyncio
import os
import signal
import socket
import time
from collections import Counter

import pytest

from support.bills import PRICE, billed
from support.fake_provider import usual
from support.processes import rows, until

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


def sender(fake, seen):
    """The worker that sent a request, among the processes that our own cluster started."""
    import psutil

    ours = {child.pid for child in psutil.Process().children(recursive=True)}
    links = [link for link in psutil.net_connections() if link.pid in ours]
    (pid,) = {
        link.pid
        for link in links
        if link.laddr.port == seen.port and link.raddr and link.raddr.port == fake.port
    }
    return pid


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
    needed = Counter(str(seen.body) for seen in fake.seen)
    fake.seen.clear()
    fake.billed.clear()

    def holding(seen):
        fake.held |= len(fake.seen) == 30
        return usual(seen)

    fake.respond = holding
    with cli.start("run", "experiment.toml", "--out", "run", "--ray", address) as process:
        try:
            until(lambda: fake.held)
            until(lambda: rows("calls") == len(fake.billed))
            os.kill(sender(fake, fake.seen[-1]), signal.SIGKILL)
            in_flight = rows("holds")  # Money is held for a call before it is sent.
        finally:
            fake.respond, fake.held = usual, False
        _, err = process.communicate()
    assert process.returncode == 0, err
    assert same_rows(cli, "matches")
    repeated, report = Counter(str(seen.body) for seen in fake.seen) - needed, cli.report()
    assert 0 < repeated.total() <= in_flight
    assert billed(fake) <= report["cost_usd"] + report["unsettled_usd"] <= 1
    cli("verify", "run")


@pytest.fixture
def heard(monkeypatch):
    """What the workers tell the driver: which worker, what kind of message, and when."""
    from kibitz.runner.cluster.driver import _Link

    receive, messages = _Link._receive, []

    def listening(link, number, message):
        messages.append((link, type(message).__name__, time.monotonic()))
        receive(link, number, message)

    monkeypatch.setattr(_Link, "_receive", listening)
    return messages


@pytest.mark.parametrize(
    ("trouble", "patience", "busiest"),
    [("is late", 600, (4, 5)), ("never starts", 1, (8,)), ("always dies", 600, (8,))],
)
def test_a_worker_that_is_late_gets_its_share_and_a_broken_one_holds_nobody_up(
    cli, address, heard, monkeypatch, trouble, patience, busiest
):
    import ray

    from kibitz.runner.cluster import driver

    serve, links, looks = driver._Link._serve, [], []

    async def starting(link, *arguments):
        links.append(link)
        if link is not links[0] and trouble == "always dies":
            ray.kill(link._actor)
        elif link is not links[0]:
            while trouble == "never starts" or not links[0].ready:
                await asyncio.sleep(0.01)
            # The driver then has ten more chances to deal every match to the first worker.
            late = len(looks) + 10
            while len(looks) < late and not links[0].matches:
                await asyncio.sleep(0.01)
        await serve(link, *arguments)

    monkeypatch.setattr(driver._Link, "_serve", starting)
    monkeypatch.setattr(driver, "monotonic", lambda: looks.append(None) or time.monotonic())
    monkeypatch.setattr(driver, "_EXPECTED_SECONDS", patience)
    cli.play(BOTS, "--ray", address, games=["hex_7x7"], matches=8, concurrency=8)
    # A match can end before the last is dealt, which tips the shares by one.
    assert max(Counter(link for link, kind, _ in heard if kind == "MatchEnded").values()) in busiest


def test_the_budget_and_rate_limit_hold_across_workers(cli, fake, model, address, heard):
    player = model(price=PRICE, max_tokens=200, rpm=1200)
    cli.play({"m": player}, "--ray", address, games=["onuw"], matches=99, budget=0.15, code=3)
    assert 0.08 < billed(fake) <= 0.15 and not cli.report()["matches"]["unfinished"]
    began = min(at for _, kind, at in heard if kind == "EnterGate")
    assert all(seen.at - began >= number * 0.05 for number, seen in enumerate(fake.seen))


def test_a_worker_may_die_between_storing_a_result_and_saying_so(cli, address, monkeypatch):
    import ray

    from kibitz.runner.cluster.driver import _Link

    receive, killed = _Link._receive, []

    def dying(link, number, message):
        if type(message).__name__ == "MatchEnded" and not killed:
            killed.append(ray.kill(link._actor))
        else:
            receive(link, number, message)

    monkeypatch.setattr(_Link, "_receive", dying)
    cli.play(BOTS, "--ray", address, matches=4)
    assert killed and cli.report()["matches"] == {"finished": 4, "unfinished": 0}
    cli("verify", "run")


def test_kill_waits_for_the_workers_calls(cli, fake, model, address):
    fake.held = True
    file = cli.experiment({"m": model(price={"input": 15, "output": 75})}, matches=2, budget=50)
    with cli.start("run", file, "--out", "run", "--ray", address) as process:
        until(lambda: fake.in_flight)
        process.terminate()
        next(line for line in process.stderr if "Waiting for" in line)
        fake.held = False
        process.communicate()
    report = cli.report()
    assert (process.returncode, report["unsettled_usd"]) == (130, 0)
    assert report["usage"][0]["calls"] == len(fake.billed)
