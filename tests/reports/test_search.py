import json

from support.fake_provider import completion, fails, usual


def talker(seen):
    answer = usual(seen) if seen.options else 'A note.\nAnswer: "I don\u2019t   trust Bo."'
    return completion(seen, answer, message={"reasoning": "Perhaps 1+1 is a Trap."})


def test_search_by_game_player_side_and_kind(cli, fake, model):
    fake.respond = talker
    options = {"onuw": {"rounds": 1}, "coup": {"max_turns": 2}}
    cli.play({"m": model(), "b": "bot/random"}, games=["coup", "onuw"], options=options, matches=2)

    def places(rows):
        return [(row["match"], row["step"], row["seat"]) for row in rows]

    def found(*words):
        lines = cli("search", "run", *words, "--json").out.splitlines()
        return places(map(json.loads, lines))

    asked = [d for d in cli.export("decisions") if d["attempts"]]
    speeches = [d for d in asked if d["kind"] == "speech"]
    assert found("1+1 is a trap") == found(r"1\+\d", "--regex") == places(asked)
    assert found("DON'T trust") == found("a note") == places(speeches) != []
    assert found("trust", "--in", "reasoning") == found("trap", "-p", "b") == []
    assert found("trap", "--game", "coup") == places(d for d in asked if d["game"] == "coup")
    wolves = [d for d in cli.export("decisions", "--side", "wolf") if d["attempts"]]
    assert found("trap", "--side", "wolf") == places(wolves) != []

    done = cli("search", "run", "trap", "--limit", 1)
    assert len(done.out.splitlines()) == 2 and f"Found {len(asked)}" in done.err
    shown = cli("show", *done.err.split("kibitz show ")[1].split()).out
    assert f"(m) chooses: {asked[0]['action']}" in shown and "a Trap" in shown
    assert "regular expression" in cli("search", "run", "(", "--regex", code=2).err
    assert "Did you mean 'wolf'" in cli("search", "run", "x", "--side", "wolv", code=2).err
    assert "no decision at step" in cli("show", "run", "coup-1", "--at", 999, code=2).err


def test_an_unfinished_match_is_not_searched(cli, fake, model):
    fake.respond = lambda seen: fails(402)(seen) if "Round 2" in seen.last else talker(seen)
    cli.play({"m": model()}, games=["onuw"], code=3)
    assert "Nothing was found" in cli("search", "run", "trap").err
