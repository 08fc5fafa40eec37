from statistics import mean

import pytest

from kibitz.core import Chance, Match, seat_of
from kibitz.games import find
from kibitz.games.onuw.bots import baseline, true_story
from kibitz.games.onuw.cards import BOX
from kibitz.games.onuw.claims import SOME_CENTRE, Claim, claims_in, in_words, intents_in
from kibitz.kit.talk import Said
from kibitz.testing import play_out, steps, with_bots

GAME = find("onuw")


def read(*speeches):
    """Ann's story, at a table of five."""
    return claims_in([Said(0, words) for words in speeches], 5).get(0)


@pytest.mark.parametrize(
    ("words", "claim"),
    [
        ("I am the Seer and Bo is a Werewolf", Claim("Seer", seen=((1, "Werewolf"),))),
        (
            "I\u2019m the **Seer**. I checked Cy: a Villager.",
            Claim("Seer", seen=((2, "Villager"),)),
        ),
        (
            "Seer here. I looked at center cards 1 and 3 and saw a Robber and a Werewolf.",
            Claim("Seer", seen=((-1, "Robber"), (-3, "Werewolf"))),
        ),
        (
            "As the Seer, I saw both werewolves in the middle!",
            Claim("Seer", seen=((SOME_CENTRE, "Werewolf"),) * 2),
        ),
        (
            "I was the Robber. I swapped with Di and now I'm a Villager.",
            Claim("Robber", swap=(0, 3), seen=((0, "Villager"),)),
        ),
        (
            "I'm the Troublemaker, I switched Bo's card with Ed's.",
            Claim("Troublemaker", swap=(1, 4)),
        ),
        ("I'm a Mason and Cy is the other Mason.", Claim("Mason", fellows=(2,))),
        ("I am the Insomniac, still the Insomniac.", Claim("Insomniac", seen=((0, "Insomniac"),))),
        ("I'm just a simple villager, so I don't know much.", Claim("Villager")),
        ("I'm not a Werewolf, I'm a Villager.", Claim("Villager")),
        ("I don't have much to add, but I am a Villager.", Claim("Villager")),
        ("I am the Seer. I think Bo is a Werewolf.", Claim("Seer")),
        ("I am the Seer and Pam is a Werewolf.", Claim("Seer")),
        ("I am the Troublemaker. I swapped Bo and Bo.", Claim("Troublemaker")),
        ("I am not the Seer.", None),
        ("Bo says I am a Werewolf.", None),
        ("If Bo is right, I am a Werewolf.", None),
        ("Who is the Seer?", None),
        ("", None),
    ],
)
def test_claims_are_read_from_free_speech(words, claim):
    assert read(words) == claim


def test_a_story_can_be_added_to_or_replaced_but_an_accusation_is_no_sighting():
    seer = ("I am the Seer.", "I saw that Bo was the Robber.", "Cy is a Werewolf!")
    assert read(*seer) == Claim("Seer", seen=((1, "Robber"),))
    assert read(*seer, "Fine, I am a Villager.") == Claim("Villager")


def test_declared_votes_are_read():
    speeches = [Said(0, "I'm voting for Bo."), Said(1, "Don't vote for Cy."), Said(2, "Vote Pam!")]
    assert intents_in(speeches, 5) == {0: 1}


def answer(match, who):
    seat = seat_of(who)
    return baseline(match.view(seat), match.pending[seat], Chance("", "bot"))


PLAIN = "Werewolf Seer Robber Troublemaker Villager | Werewolf Villager Villager"
HONEST = {
    "Ann": "I am a Villager.",
    "Bo": "I am the Seer and Ann is a Werewolf.",
    "Cy": "I am the Robber.",
    "Di": "I am the Troublemaker.",
    "Ed": "I am a Villager.",
}


def test_it_believes_an_unopposed_seer(play):
    says = HONEST | {"Bo": "I am the Seer and Ed is a Werewolf."}
    assert answer(play(PLAIN, says=says, until="vote"), "Di") == "Ed"
    assert answer(play(PLAIN, says=HONEST, until="vote"), "Di") == "Ann"


def test_it_votes_for_whoever_claims_its_own_card(play):
    deal = "Villager Seer Robber Troublemaker Werewolf | Werewolf Villager Villager"
    says = HONEST | {"Bo": "I am the Seer.", "Ed": "I am the Troublemaker."}
    assert answer(play(deal, says=says, until="vote"), "Di") == "Ed"


def test_it_follows_a_claimed_swap(play):
    says = HONEST | {"Di": "I am the Troublemaker and I swapped Ann and Ed."}
    match = play(PLAIN, {"Bo": "look Ann", "Di": "swap Ann Ed"}, says=says, until="vote")
    assert [answer(match, who) for who in ("Ann", "Bo", "Cy", "Di")] == ["Ed"] * 4


def test_it_spreads_the_vote_when_both_wolves_are_in_the_centre(play):
    deal = "Villager Seer Robber Troublemaker Villager | Werewolf Werewolf Villager"
    says = HONEST | {"Bo": "I am the Seer. Centre cards 1 and 2 are both Werewolves."}
    match = play(deal, {"Bo": "look centre 1 2"}, says=says, until="vote")
    assert sorted(answer(match, who) for who in HONEST) == sorted(HONEST)


def test_wolves_vote_as_one_and_the_minion_spares_them(play):
    match = play("Werewolf Minion Werewolf Seer Villager | Robber Villager Villager", until="vote")
    assert answer(match, "Ann") == answer(match, "Cy")
    assert answer(match, "Bo") in ("Di", "Ed")


def first_story(match, seat):
    play_out(match, with_bots("", lambda *_: "baseline"))
    return claims_in([next(s for s in match.state.speeches if s.seat == seat)], 5)[seat]


def test_a_lone_wolf_claims_the_card_that_it_saw_in_the_centre(play):
    deal = "Werewolf Villager Villager | Werewolf Seer Villager"
    match = play(deal, {"Ann": "look centre 2"}, rounds=1, until="speech")
    assert first_story(match, 0).card == "Seer"


def test_a_robber_who_took_a_werewolf_hides_it(play):
    match = play(PLAIN, {"Cy": "rob Ann"}, rounds=1, until="speech")
    story = first_story(match, 2)
    assert story.card == "Robber"
    assert story.swap != (2, 0)  # Ann would learn that she is free to tell.
    assert (2, "Werewolf") not in story.seen


def random_decks(count):
    for number in range(count):
        chance = Chance(str(number), "deck")
        box = [card for card, copies in BOX.items() for _ in range(copies)]
        deck = chance.shuffled(box)[: 6 + chance.below(8)]
        if deck.count("Mason") != 1:
            yield str(number), deck


def test_with_any_deck_it_uses_its_power_and_its_stories_read_back():
    roles = set()
    for seed, deck in random_decks(160):
        match = Match(GAME, seed, {"deck": deck, "rounds": 2})
        for decision, action in steps(match, with_bots(seed, lambda *_: "baseline")):
            assert action != "pass"
            if decision.kind == "vote":
                seat, seats = decision.seat, match.options.seats
                story = true_story(match.view(seat))
                assert claims_in([Said(seat, in_words(story, seat))], seats) == {seat: story}
                assert claims_in(match.state.speeches, seats)[seat].card in deck
                roles.add(story.card)
    assert roles == set(BOX)


def win_rate(side, player, opponent):
    """Over the same deals whoever plays, with one player in all the seats of a starting side."""
    rates = []
    for number in range(200):
        seed = str(number)
        match = Match(GAME, seed, {"rounds": 2})
        if side in match.sides:
            cast = with_bots(seed, lambda m, seat: player if m.sides[seat] == side else opponent)
            scores = play_out(match, cast).outcome.scores
            rates.append(mean(scores[seat] for seat in range(5) if match.sides[seat] == side))
    return mean(rates)


@pytest.mark.parametrize(
    ("side", "opponent"), [("village", "random"), ("village", "baseline"), ("wolf", "baseline")]
)
def test_it_clearly_beats_random(side, opponent):
    assert win_rate(side, "baseline", opponent) > win_rate(side, "random", opponent) + 0.2
