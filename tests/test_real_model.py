"""A real language model plays, where KIBITZ_TEST_BASE_URL gives the address of one."""

import os

import pytest

URL = os.environ.get("KIBITZ_TEST_BASE_URL")


@pytest.mark.skipif(not URL, reason="KIBITZ_TEST_BASE_URL is not set")
def test_a_real_model_plays_coup_to_the_end(cli):
    model = {
        "model": "openai-compatible/real",
        "base_url": URL,
        "max_tokens": 400,
        "temperature": 0,
    }
    options = {"coup": {"seats": 2, "max_turns": 6}}
    cli.play({"real": model, "bot": "bot/baseline"}, options=options, concurrency=1)
    asked = [d for d in cli.export("decisions") if d["player"] == "real" and d["attempts"]]
    assert cli.report()["matches"] == {"finished": 2, "unfinished": 0}
    assert sum(decision["verdict"] == "ok" for decision in asked) > len(asked) / 2
    assert all(decision["prompt_tokens"] > 500 for decision in asked)
    cli("verify", "run")
