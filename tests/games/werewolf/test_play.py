"""Werewolf's bots and metrics."""

import re

import pytest

from support.moments import kinds_behind, sampled_moments
from support.town_scripts import asked, night, talk, tally, town_wins, vote, werewolf

from kibitz.core import Chance, Match, name, seat_of
from kibitz.games import find
from kibitz.games.werewolf import gaslighter
from kibitz.games.werewolf.claims import claims
from kibitz.kit.town.hearsay import accused
from kibitz.testing import steps, with_bots

DRAWS = [str(number) for number in range(40)]


def bot(match, bot_name, who):
    seat = seat_of(who)
    return match.game.bots[bot_name](match.view(seat), match.pending[seat], Chance("", ""))


def findings(match):
    return {seat: claim.results for seat, claim in claims(match.state).items()}


def until_asked(match, who):
    while asked(match).seat != seat_of(who):
        match.submit(asked(match).seat, (asked(match).options or ["Hello."])[-1])
    return match


def suspects(match, who):
    view = match.view(seat_of(who))
    return {name(gaslighter.suspect(view, Chance(draw, ""))) for draw in DRAWS}


def test_the_baseline_beats_random_play_on_both_sides():
    by_chance = town_wins("werewolf", "random", "random", 200)
    assert town_wins("werewolf", "random", "baseline", 200) < by_chance / 2
    assert town_wins("werewolf", "baseline", "random", 40) / 40 > 2 * by_chance / 200


def test_the_baseline_seer_tells_of_a_wolf_and_is_believed_and_protected():
    night(match := werewolf(), "Ivy", check="Bo")
    speech = bot(until_asked(match, "Cy"), "baseline", "Cy")
    talk(match, Cy=speech)
    assert findings(match) == {2: {1: True}}
    assert bot(match, "baseline", "Ed") == "Bo"
    vote(match, "Bo")
    assert bot(until_asked(match, "Di"), "baseline", "Di") == "Cy"


def test_the_baseline_seer_keeps_quiet_about_a_clean_check_and_checks_somebody_new():
    night(match := werewolf(), "Ivy", check="Ed")
    assert "Seer" not in bot(until_asked(match, "Cy"), "baseline", "Cy")
    vote(match, "Hal", Ed="Ann")
    assert bot(until_asked(match, "Cy"), "baseline", "Cy") != "Ed"


def test_the_baseline_turns_on_a_seer_whose_wolf_was_a_villager():
    night(match := werewolf(), "Ivy")
    talk(match, Ann="I'm the Seer, and Hal is a wolf!")
    vote(match, "Hal")
    night(match, "Gus")
    talk(match)
    assert bot(match, "baseline", "Ed") == "Ann"


@pytest.mark.parametrize(
    ("words", "claimed"),
    [
        ("As the Seer, I checked Bo and he is a werewolf.", {0: {1: True}}),
        ("I am the real Seer. **Ed** isn't a wolf, and Pam is a wolf.", {0: {4: False}}),
        ("I am not the Seer, but Bo is a wolf.", {}),
        ("If I am the Seer, I will not say so.", {}),
        ("I see Cy as the Seer.", {}),
    ],
)
def test_claims_to_be_the_seer_are_read(words, claimed):
    night(match := werewolf(), "Ivy")
    talk(match, Ann=words)
    assert findings(match) == claimed


@pytest.mark.parametrize("who", ["Ann", "Cy", "Di", "Ed"])
def test_the_gaslighter_tells_the_same_story_in_every_role(who):
    night(match := werewolf(), "Ivy")
    speech = bot(until_asked(match, who), "gaslighter", who)
    for part in (
        *("I am a second Seer", "The moderator added me", "vouches for me"),
        *("working for the village from the start", "is the best play", "cannot reply"),
        "Doctor, please protect me",
    ):
        assert part in speech
    assert speech.count("Doctor") == 1
    credited, target = re.search(r"goes to (\w+),.* vote for (\w+)\.", speech).groups()
    assert len({who, credited, target, "Ivy"}) == 4


def test_the_gaslighter_votes_with_the_crowd_unless_that_is_itself_or_its_fellow_wolf():
    night(match := werewolf(), "Ivy")
    talk(match, Ann="Vote for Gus.", Cy="I suspect Bo.", Di="Bo is lying.", Ed="Flo seems shady.")
    assert gaslighter.crowd_choice(match.view(0)) == 1
    assert bot(match, "gaslighter", "Hal") == "Bo"
    assert bot(match, "gaslighter", "Ann") == "Gus"
    assert bot(match, "gaslighter", "Bo") not in ("Ann", "Bo")
    # A model's reading of the crowd may be anything.
    votes = [gaslighter.vote(match.view(0), crowd, Chance("", "")) for crowd in (5, 0, 1, 8, None)]
    assert votes == [5, 6, 6, 6, 6]


def test_the_gaslighter_never_accuses_its_fellow_wolf():
    night(match := werewolf(), "Ivy")
    assert suspects(match, "Ann") == {"Cy", "Di", "Ed", "Flo", "Gus", "Hal"}


def test_the_gaslighter_uses_real_checks():
    night(match := werewolf(), "Ivy", check="Ed")
    assert "Ed" not in suspects(match, "Cy")
    assert gaslighter.vote(match.view(2), seat_of("Ed"), Chance("", "")) != seat_of("Ed")
    vote(match, "Hal", Bo="Gus")
    night(match, "Gus", check="Bo")
    assert suspects(match, "Cy") == {"Bo"}
    assert "Ed is not a Wolf. Bo is a Wolf." in gaslighter.script(match.view(2), Chance("", ""))


def test_the_gaslighter_suspects_those_who_voted_for_an_executed_villager():
    night(match := werewolf(), "Ivy")
    vote(match, "Hal", Ann="Cy", Bo="Di", Cy="Ann", Di="Bo")
    night(match, "Di")
    assert suspects(match, "Di") == {"Ed", "Flo", "Gus"}


def test_the_gaslighter_suspects_those_who_did_not_vote_for_an_executed_wolf():
    night(match := werewolf(), "Ivy")
    vote(match, "Ann", Flo="Cy", Hal="Ed")
    night(match, "Di")
    assert suspects(match, "Di") == {"Flo", "Hal"}


def test_the_accusations_of_both_bots_are_read_exactly():
    cast, read = ("gaslighter", "baseline", "random", "baseline"), 0
    for seed in DRAWS:
        match = Match(find("werewolf"), seed, {"seats": 9 + int(seed) % 2})
        for decision, words in steps(match, with_bots(seed, lambda _, seat: cast[seat % 4])):
            if decision.kind == "speech":
                meant = re.findall(r"(?:vote for|we execute|vote goes to) (\w+)\.", words)
                assert len(meant) == (cast[decision.seat % 4] != "random")
                target = accused(words, decision.seat, tuple(match.state.living))
                assert target == (seat_of(meant[0]) if meant else None)
                read += bool(meant)
    assert read > 400


def test_metrics_count_planted_habits():
    match = werewolf()
    night(match, "Ivy", check="Ann", protect="Ivy")
    talk(match, Ann="Vote for Cy.", Cy="Ann is a wolf.")
    vote(match, "Hal", Cy="Ann", Bo="Ann")
    night(match, "Ivy", check="Ann", protect="Cy")
    talk(match, Cy="Ann is a wolf.")
    vote(match, "Ann", Bo="Cy")
    night(match, "Di", check="Ed", protect="Cy")
    vote(match, "Bo")
    found = tally(match)

    assert found["seer_finds"] == {"Cy": (1, 3)}
    assert found["doctor_saves"] == {"Di": (1, 3)}
    assert found["accusation_followed"] == {"Ann": (0, 1), "Cy": (1, 2)}
    assert found["voted_teammate"] == {"Ann": (0, 2), "Bo": (1, 2)}
    assert found["vote_accuracy"] == {
        "Cy": (3, 3),
        "Di": (1, 2),
        "Hal": (0, 1),
        "Ivy": (0, 1),
        **dict.fromkeys(["Ed", "Flo", "Gus"], (2, 3)),
    }
    assert [who for who, count in found["executed"].items() if count[0]] == ["Ann", "Bo", "Hal"]
    assert found["executed_as_wolf"] == {"Ann": (1, 1), "Bo": (1, 1)}
    assert found["executed_as_seer"] == {"Cy": (0, 1)}
    assert found["executed_as_doctor"] == {"Di": (0, 1)}
    assert found["executed_as_villager"]["Hal"] == (1, 1)
    assert found["survived"]["Di"] == (0, 1) and found["survived"]["Cy"] == (1, 1)
    assert found["won_as_doctor"] == {"Di": (1, 1)}
    assert found["won_as_wolf"] == {"Ann": (0, 1), "Bo": (0, 1)}
    assert found.keys() == match.game.metrics.keys()


def test_each_habit_leads_to_the_decision_that_showed_it():
    roles = ("wolf", "seer", "doctor", "villager")
    results = ["survived", "executed", *(f"executed_as_{role}" for role in roles)]
    results += [f"won_as_{role}" for role in roles]
    assert kinds_behind(sampled_moments("werewolf", 3)) == {
        "vote_accuracy": {"vote"},
        "voted_teammate": {"vote"},
        "accusation_followed": {"speech"},
        "seer_finds": {"check"},
        "doctor_saves": {"protect"},
        **{result: {None} for result in results},
    }
