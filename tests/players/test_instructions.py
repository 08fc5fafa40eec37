SECRET = "Never claim the Duke, whatever you hold."


def two_prompts(cli, fake, instructions=SECRET):
    plain = {"model": "openai-compatible/x", "base_url": fake.url}
    told = {"model": "openai-compatible/y", "base_url": fake.url, "instructions": instructions}
    return cli.experiment({"plain": plain, "told": told}, matches=2)


def test_only_that_players_seats_are_given_its_instructions(cli, fake):
    cli("run", two_prompts(cli, fake), "--out", "run")
    given = {(seen.body["model"], SECRET in seen.text) for seen in fake.seen}
    assert given == {("x", False), ("y", True)}


def test_other_instructions_make_another_player(cli, fake):
    cli("run", two_prompts(cli, fake), "--out", "run")
    refused = cli("run", two_prompts(cli, fake, "Always bluff."), "--out", "run", code=2)
    assert "told" in refused.err or "players" in refused.err


def test_a_bot_cannot_follow_instructions(cli):
    file = cli.experiment({"b": {"model": "bot/random", "instructions": SECRET}})
    assert "Only a model" in cli("run", file, "--out", "run", code=2).err
