from support.fake_provider import says


def test_a_row_for_each_turn_has_reasoning_only_in_its_completion(cli, fake, model):
    fake.respond = says(thought="Weighing it up.")
    cli.play({"m": model()}, options={"coup": {"seats": 2, "max_turns": 4}})
    rows = cli.export("sft", "--per-turn", "--reasoning")
    asked = [[(m["role"], m["content"]) for m in row["prompt"]] for row in rows]
    assert sorted(asked) == sorted(seen.messages for seen in fake.seen)
    for row in rows:
        assert row["completion"][0]["content"].startswith("<think>\nWeighing it up.\n</think>")
    assert "Weighing" not in cli("export", "run", "sft").out
    assert "max_length=" in cli("export", "run", "sft", "--reasoning").err
