"""What the bots hear in free speech."""

import pytest

from support.claim_cases import cases, heard, tally

from kibitz.core import Chance

SIDES = {"werewolf": ("Wolf", "not Wolf"), "avalon": ("evil", "good")}


def facts(game, text):
    return heard({"game": game, "speaker": "Jo", "text": text})


def meant(game, short):
    """`short` is like "Seer Ivy+ Cy-": a role, then who is or is not on the hidden side."""
    return {
        (word[:-1], SIDES[game][word[-1] == "-"]) if word[-1] in "+-" else ("role", word)
        for word in short.split()
    }


@pytest.mark.parametrize(
    ("game", "text", "short"),
    [
        ("werewolf", "I'm the Seer. Ivy came back as a Wolf.", "Seer Ivy+"),
        ("werewolf", "Night 1: Cy, not a Wolf. Night 2: Ivy, WOLF.", "Seer Cy- Ivy+"),
        ("werewolf", "Seer: Bo = wolf, Cy = villager", "Seer Bo+ Cy-"),
        ("werewolf", "I checked Bo (villager) and Cy (wolf).", "Seer Bo- Cy+"),
        ("werewolf", "I'm the Seer.\n| 1 | Bo | Not a Wolf |\n| 2 | Cy | Wolf |", "Seer Bo- Cy+"),
        ("werewolf", "Seer claim: I cleared Bo first and caught Di next.", "Seer Bo- Di+"),
        ("werewolf", "I am the Seer and I found a wolf: Hal.", "Seer Hal+"),
        ("werewolf", "Cy can't be the Seer, because I am.", "Seer"),
        ("werewolf", "I may die tonight, so I am the Seer, and Bo is a wolf.", "Seer Bo+"),
        ("werewolf", "Neither Bo nor Cy is a wolf.", "Bo- Cy-"),
        ("werewolf", "Bo is a wolf and Cy is not.", "Bo+ Cy-"),
        ("werewolf", "Seer, check Bo. Cy is a wolf.", "Cy+"),
        ("werewolf", "Fine, I'm a werewolf.", "Wolf Jo+"),
        ("avalon", "I used the Lady on Bo and he came up good.", "Bo-"),
        ("avalon", "The evil players are Bo and Di.", "Bo+ Di+"),
        ("avalon", "Bo is on the side of evil, and so am I.", "Bo+ Jo+"),
    ],
)
def test_plain_claims_are_heard(game, text, short):
    assert facts(game, text) == meant(game, short)


@pytest.mark.parametrize(
    ("game", "text"),
    [
        ("werewolf", "Doctor, protect Bo tonight."),
        ("werewolf", "Bo was killed by the wolves. Sad."),
        ("werewolf", "Good point, Bo. Good morning all."),
        ("werewolf", "I'm the wolves' next target."),
        ("werewolf", "I am a wolf hunter."),
        ("werewolf", "You accuse me, saying I'm a wolf."),
        ("werewolf", "The idea that I'm a wolf is absurd."),
        ("werewolf", "There is no evidence that I am a wolf."),
        ("werewolf", "As a wolf, I would never have done that."),
        ("werewolf", "As the Seer, Bo has to tell us more."),
        ("werewolf", "One of Bo and Cy is a wolf."),
        ("werewolf", "Whoever voted for Bo is a wolf."),
        ("werewolf", "I looked at Bo's voting record and it is odd."),
        ("werewolf", "Night 1: Ivy died. Night 2: Bo was saved."),
        ("werewolf", "Bo claims Seer and says Cy is a wolf."),
        ("mafia", "I'm the town baker."),
        ("avalon", "Bo and Cy are a good team."),
        ("avalon", "This team with Bo is good."),
        ("avalon", "I'm bad at this."),
        ("avalon", "Bo's read is good."),
        ("onuw", "Bo swapped Cy and Di."),
    ],
)
def test_talk_about_roles_is_no_claim(game, text):
    assert facts(game, text) == set()


def test_most_natural_claims_are_heard_and_next_to_none_falsely():
    """Only benchmarks/bots/hearing.py scores the held-back half, so that nothing is tuned to it."""
    found = tally(cases("open"))
    assert found["claims heard whole"] >= 0.85 * found["claims"]
    assert found["speeches with a false hearing"] <= 0.01 * found["speeches"]


def test_jumbled_speech_breaks_nothing():
    words = " ".join(case["text"] for case in cases("open")).split(" ")
    chance = Chance("jumble", "")
    for _ in range(150):
        text = " ".join(chance.pick(words) for _ in range(1 + chance.below(40)))
        for game in ("werewolf", "avalon", "onuw"):
            assert all(isinstance(part, str) for fact in facts(game, text) for part in fact)
