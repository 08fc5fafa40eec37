import pytest

from kibitz.core import BadInput, Match
from kibitz.games import find
from kibitz.games.onuw.cards import BOX

GAME = find("onuw")
BASICS = "Werewolf,Werewolf,Seer,Robber,Troublemaker"


def options(**given):
    return Match(GAME, "", given).options


@pytest.mark.parametrize("seats", [3, 4, 5])
def test_small_tables_get_the_recommended_deck(seats):
    assert options(seats=seats).cards == (*BASICS.split(","), *["Villager"] * (seats - 2))


@pytest.mark.parametrize("seats", range(3, 11))
def test_every_standard_deck_is_legal(seats):
    assert options(deck=options(seats=seats).cards).seats == seats


def test_a_deck_sets_the_seats_in_any_case_or_order_and_survives_storage():
    given = options(deck=" tanner, MASON,mason , Doppelg\u00e4nger,hunter,minion")
    assert given == options(deck=["Doppelganger", "Minion", "Mason", "Mason", "Hunter", "Tanner"])
    assert given.seats == 3
    assert options(**given.model_dump(mode="json")) == given


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"deck": BASICS}, "6 to 13 cards, not 5"),
        ({"deck": ["Villager"] * 14}, "6 to 13 cards, not 14"),
        ({"deck": f"{BASICS},Vilager"}, "Did you mean 'villager'"),
        ({"deck": f"{BASICS},Werewolf"}, "only 2 Werewolf, not 3"),
        ({"deck": f"{BASICS},Mason"}, "Masons come as a pair"),
        ({"deck": f"{BASICS},Villager", "seats": 5}, "5 seats need 8 cards, not 6"),
        ({"deck": [1, 2, 3, 4, 5, 6]}, "Bad deck"),
        ({"deck": 6}, "Bad deck"),
        ({"seats": 2}, "Bad seats"),
        ({"seats": 11}, "Bad seats"),
        ({"rounds": -1}, "Bad rounds"),
        ({"minion_dies_alone": "vilage"}, "Did you mean 'village'"),
    ],
)
def test_bad_options_name_their_cause(given, message):
    with pytest.raises(BadInput, match=message):
        options(**given)


@pytest.mark.parametrize("seats", range(3, 11))
def test_the_rulebook_explains_the_decks_roles_and_no_others(seats):
    chosen = options(seats=seats)
    rulebook = GAME.rulebook(chosen)
    assert [role for role in BOX if f"\n- {role} " in rulebook] == [
        role for role in BOX if role in chosen.cards
    ]


@pytest.mark.parametrize(
    ("rounds", "words"), [(0, "is no talk"), (1, "is one round of"), (4, "are 4 rounds of")]
)
def test_the_rulebook_gives_the_length_of_the_talk(rounds, words):
    assert words in GAME.rulebook(options(rounds=rounds))


def test_the_rulebook_says_that_the_first_speaker_is_random_if_there_is_talk():
    assert "The first speaker is drawn at random" in GAME.rulebook(options())
    assert "speaker" not in GAME.rulebook(options(rounds=0))


def test_a_lone_wolf_is_told_once_that_it_woke_alone(play):
    match = play("Werewolf Villager Villager | Werewolf Seer Robber", until="lone_wolf")
    assert match.transcript(0).endswith("no other player woke as a Werewolf.")
    assert match.pending[0].prompt == "Lone Werewolf, you may look at one centre card."
