"""What Python functions and remote agents cost is known only if they say, or have a price."""

import asyncio

import pytest
from aiohttp import web

import kibitz

DUELS = {"games": ["connect_four"], "options": {"connect_four": {"plies": 4}}, "out": "run"}


class Policy:
    def __init__(self, **reported):
        self.reported, self.calls = reported, 0

    async def __call__(self, messages):
        self.calls += 1
        text = "Answer: " + messages[-1]["content"].split("Options: ")[-1].split(" | ")[0]
        return {"text": text, **self.reported} if self.reported else text


def cost_of(policy, matches=2, **settings):
    players = {"mine": {"model": policy, **settings}, "bot": "bot/random"}
    return kibitz.run(players=players, matches=matches, **DUELS).report()["cost_usd"]


def test_a_function_that_says_nothing_has_an_unknown_cost(cli):
    assert cost_of(Policy()) is None
    assert "Cost: unknown" in cli("report", "run").out


def test_reported_dollars_are_the_cost(cli):
    policy = Policy(cost_usd=0.25)
    assert cost_of(policy) == pytest.approx(0.25 * policy.calls)


def test_reported_tokens_are_priced(cli):
    policy = Policy(input_tokens=1_000, output_tokens=2_000)
    cost = cost_of(policy, price={"input": 5, "output": 25})
    assert cost == pytest.approx(0.055 * policy.calls)


def test_a_price_alone_is_applied_to_the_text(cli):
    # The rules of Connect Four are some hundreds of tokens.
    policy = Policy()
    assert 100 < cost_of(policy, price={"input": 1e6, "output": 0}) / policy.calls < 2_000


@pytest.mark.parametrize("said", [{"cost_usd": -1}, {"cost_usd": float("nan")}, {"cost": 1}])
def test_a_senseless_report_pauses_the_function(cli, said):
    with pytest.raises(kibitz.Paused, match="cost"):
        cost_of(Policy(**said))


def test_a_functions_dollars_count_against_the_budget(cli):
    policy = Policy(cost_usd=0.25)
    with pytest.raises(kibitz.Paused, match="budget"):
        kibitz.run(players={"mine": policy, "b": "bot/random"}, matches=200, budget=9, **DUELS)
    assert 4 < 0.25 * policy.calls <= 9


@pytest.mark.parametrize(
    ("said", "price", "each"),
    [
        ({}, None, None),
        ({"cost_usd": "a lot"}, None, None),
        ({"cost_usd": 0.25}, None, 0.25),
        ({"input_tokens": 1_000, "output_tokens": 2_000}, {"input": 5, "output": 25}, 0.055),
        ({"cost_usd": 999}, {"input": 0, "output": 0}, 0),
    ],
)
def test_an_agent_can_report_its_cost(cli, fake, said, price, each):
    fake.respond = lambda seen: web.json_response(
        {"action": seen.body["decision"]["options"][0], **said}
    )
    agent = {"model": "remote/agent", "base_url": fake.url} | ({"price": price} if price else {})
    run = kibitz.run(players={"agent": agent, "b": "bot/random"}, matches=2, budget=5, **DUELS)
    assert run.report()["cost_usd"] == (None if each is None else pytest.approx(each * fake.count))
    assert {move["verdict"] for move in run.export("decisions")} == {"ok"}


def test_a_free_first_call_does_not_let_the_rest_pass_the_budget(cli):
    policy = Policy(cost_usd=0)

    async def dearer_later(messages):
        reply = await policy(messages)
        policy.reported["cost_usd"] = 0.5
        await asyncio.sleep(0)
        return reply

    with pytest.raises(kibitz.Paused, match="budget"):
        kibitz.run(players={"m": dearer_later, "b": "bot/random"}, matches=30, budget=2, **DUELS)
    assert 0.5 * (policy.calls - 1) <= 2
