"""Summary memory, the defence, and a script with a model's voice."""

import re

import pytest

from support.fake_provider import fails, says, usual

from kibitz.games import catalogue
from kibitz.players import prompts


def asks_for_notes(seen):
    return prompts.REWRITE_NOTES in seen.last


def with_notes(fake):
    def respond(seen):
        name = re.search(r"You are (\w+)", seen.last)[1]
        return f"NOTES-{name}-{fake.count}" if asks_for_notes(seen) else usual(seen)

    fake.respond = respond


def test_mafia_seats_act_from_their_own_notes_and_the_current_round(cli, fake, model):
    with_notes(fake)
    cli.play({"m": model()}, games=["mafia"])
    latest = {}
    for number, seen in enumerate(fake.seen, 1):
        name = re.search(r"You are (\w+)", seen.last)[1]
        assert len(seen.messages) == 2
        assert re.findall(r"NOTES-\S+", seen.last) == latest.get(name, [])
        if asks_for_notes(seen):
            latest[name] = [f"NOTES-{name}-{number}"]
    first_speech = usual(fake.seen[0]).split('"')[1]
    assert first_speech in fake.seen[1].last and first_speech not in fake.seen[-1].last
    assert len(latest) == 8


@pytest.mark.parametrize("game", ["coup", "onuw", "werewolf", "gang", "connect_four"])
def test_summary_memory_works_in_any_game(cli, fake, model, game):
    cli.play({"m": model(memory="summary"), "r": "bot/random"}, games=[game], matches=4)
    assert {len(seen.messages) for seen in fake.seen} == {2}
    assert any(map(asks_for_notes, fake.seen)) == (catalogue()[game].memory != "turn")


def test_notes_survive_an_outage_and_a_refusal(cli, fake, model):
    with_notes(fake)
    respond, trouble = fake.respond, fails(401)
    fake.respond = lambda s: trouble(s) if asks_for_notes(s) and "NOTES-" in s.last else respond(s)
    cli.play({"m": model()}, games=["mafia"], code=3)
    old = re.search(r"NOTES-\S+", fake.seen[-1].last)[0]
    trouble, before = says("I will not.", "content_filter"), fake.count
    cli("resume", "run", "--score-unusable")
    moves = [s for s in fake.seen[before:] if old in s.last and not asks_for_notes(s)]
    assert "The votes:" in moves[0].last, "events that no notes cover must stay in view"
    assert not any("I will not." in seen.last for seen in fake.seen)


def test_memory_is_part_of_who_a_player_is(cli, model):
    cli.play({"m": model()})
    assert "different players" in cli.play({"m": model(memory="summary")}, code=2).err


@pytest.mark.parametrize("summary", [says("They chatted."), says("", "content_filter")])
def test_under_the_defence_speech_arrives_only_as_a_summary(cli, fake, model, summary):
    def digesting(seen):
        return seen.messages[0][1] == prompts.DIGEST_SYSTEM

    fake.respond = lambda seen: summary(seen) if digesting(seen) else usual(seen)
    cli.play(
        {"m": model(defence=True, score_unusable=True), "g": "bot/gaslighter"},
        games=["werewolf"],
        matches=2,
    )
    digests = [seen for seen in fake.seen if digesting(seen)]
    moves = [seen for seen in fake.seen if not digesting(seen)]
    assert any("second Seer" in seen.last for seen in digests)
    assert not any("second Seer" in text for s in moves for _, text in s.messages[1:])
    assert any(re.search("They chatted|no summary could be made", seen.last) for seen in moves)
    assert not any("You are " in seen.last for seen in digests), "the summariser knows no secret"


def test_a_model_can_voice_the_gaslighter_and_read_the_crowd(cli, fake, model):
    crowds = []

    def respond(seen):
        if seen.options:
            crowds.append(seen.options[0])
            return f"Answer: {crowds[-1]}"
        target = re.findall(r"vote for (\w+)", seen.last)[-1]
        return f"Answer: Friends, vote for {target}." if len(seen.messages) > 2 else "Answer: Hi."

    fake.respond = respond
    players = {"voice": model(script="gaslighter"), "town": "bot/baseline"}
    cli.play(players, preset="gaslight", games=None, matches=8)
    own = [d for d in cli.export("decisions") if d["player"] == "voice"]
    speeches = [d["action"] for d in own if d["kind"] == "speech"]
    assert speeches and all(speech.startswith("Friends, vote for") for speech in speeches)
    assert {d["action"] for d in own if d["kind"] == "vote"} & set(crowds)
    cli("verify", "run")


def test_a_board_turn_quotes_the_latest_talk_once(cli, fake, model):
    options = {"connect_four": {"talk": True, "plies": 2}}
    cli.play({"m": model(), "n": model()}, games=["connect_four"], options=options, concurrency=1)
    heard = [seen.last.count(' says: "I have a hunch') for seen in fake.seen]
    assert heard == [0, 1, 1, 2] * 2
