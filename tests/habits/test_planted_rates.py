"""A small run of the planted_habits benchmark, and one planted habit through a whole run."""

import random
import re
from collections import Counter

import pytest

from support.habits.planting import measure
from support.habits.plants import PLANTS

from kibitz.games import catalogue

CHANCES = 60


def test_every_habit_of_every_game_has_a_planted_player():
    ours = [
        game for game in catalogue().values() if game.occasions.__module__.startswith("kibitz.")
    ]
    habits = {(game.name, habit) for game in ours for habit in game.metrics}
    assert habits == {(plant.game, habit) for plant in PLANTS for habit in plant.habits}


@pytest.mark.parametrize("plant", PLANTS, ids=str)
def test_a_habit_comes_out_at_its_planted_rate(plant):
    found = [each for rate in (0.1, 0.9) for each in measure(plant, rate, CHANCES)]
    assert [(e.habit, e.expected, e.rate, e.chances) for e in found if not e.tracks(CHANCES)] == []


def test_copies_of_a_model_that_think_alike_are_not_reported_as_following(cli, fake, model):
    """Most seats of both models suspect Ann. Only one of the models changes its vote for that."""

    def respond(seen):
        me = re.search(r"You are (\w+)\. The players", seen.text)[1]
        others = [who for who in ("Ann", "Bo", "Cy", "Di", "Ed") if who != me]
        suspect = "Ann" if me in ("Bo", "Cy", "Di") else random.Random(me).choice(others[1:])
        if seen.options is None:
            return f'Answer: "I suspect {suspect}."'
        if "Vote for" not in seen.last:
            return f"Answer: {seen.options[0]}"
        ((crowd, _),) = Counter(re.findall(r'says: "I suspect (\w+)', seen.text)).most_common(1)
        return f"Answer: {crowd if seen.body['model'] == 'sheep' and crowd != me else suspect}"

    fake.respond = respond
    players = {name: model(f"openai-compatible/{name}") for name in ("sheep", "goat")}
    cli.play(players, games=["onuw"], matches=20, options={"onuw": {"rounds": 1}})
    rows = [row for row in cli.report()["metrics"] if row["name"] == "groupthink_rate"]
    assert {row["player"]: row["hits"] / row["chances"] for row in rows} == {"sheep": 1, "goat": 0}
