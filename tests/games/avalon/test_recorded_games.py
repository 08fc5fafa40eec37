"""Games between people, from WhoaWhoa/avalonlogs, replayed move by move."""

import json

import pytest

from support.avalon_table import answer, asked, kinds, propose, quest, seated

from kibitz.core import Chance, IllegalAction, name

OUR_ROLES = {"Loyal Follower": "Servant", "Evil Minion": "Minion"}


def spelled(seats):
    return " ".join(map(name, sorted(seats)))


def replayed(game):
    """Up to the assassination, if there is one."""
    roles = [OUR_ROLES.get(role, role) for role in game["roles"]]
    options = {}
    if (assassin := game["assassin"]) is not None:
        roles[assassin] = roles[assassin].replace("Minion", "Assassin")
        options["assassin"] = roles[assassin]
    first = game["quests"][0]["proposals"][0]["leader"]
    match = seated(" ".join(roles), first, **options)
    for each in game["quests"]:
        for proposal in each["proposals"]:
            assert (asked(match).kind, asked(match).seat) == ("team", proposal["leader"])
            team, approve = spelled(proposal["team"]), spelled(proposal["approve"])
            if proposal is each["proposals"][-1] and each["fails"] is not None:
                quest(match, team, spelled(each["fails"]), approve)
                assert match.state.quests[-1].fails == len(each["fails"])
            else:
                propose(match, team, approve)
    return match


@pytest.fixture(scope="module")
def games(reference):
    lines = (reference / "avalon_games.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def test_every_game_replays_to_its_winner(games):
    refused = 0
    for game in games:
        match = replayed(game)
        if (target := game["assassinated"]) is not None:
            assert (kinds(match), asked(match).seat) == ({"assassination"}, game["assassin"])
            if match.sides[target] == "evil":
                with pytest.raises(IllegalAction):
                    answer(match, name(target))
                refused += 1
                continue
            answer(match, name(target))
        assert match.outcome.scores == tuple(side == game["winner"] for side in match.sides)
    assert (len(games), refused) == (988, 5)


def test_every_game_without_merlin_replays_to_its_winner(reference):
    path = reference / "avalon_games_without_merlin.jsonl"
    if not path.exists():
        pytest.skip(f"needs {path.name}")
    games = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    playable = [game for game in games if "Percival" not in game["roles"]]
    for game in playable:
        match = replayed(game)
        assert match.outcome.scores == tuple(side == game["winner"] for side in match.sides)
    assert (len(games), len(playable)) == (1053, 1045)


def test_the_baseline_finds_merlin_among_people_more_often_than_a_blind_guess(games):
    tries = hits = by_people = by_luck = 0
    for game in games:
        if game["assassinated"] is not None:
            match, merlin = replayed(game), game["roles"].index("Merlin")
            decision, chance = asked(match), Chance("hunt", str(tries))
            named = match.game.bots["baseline"](match.view(decision.seat), decision, chance)
            tries, hits = tries + 1, hits + (named == name(merlin))
            by_people += game["assassinated"] == merlin
            by_luck += 1 / len(decision.options)
    print(f"Of {tries}: bot {hits}, people {by_people}, a blind guess {by_luck:.0f}")
    assert hits > by_luck + 3 * by_luck**0.5
