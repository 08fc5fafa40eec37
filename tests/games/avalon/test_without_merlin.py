import pytest

from support.avalon_table import quest, seated, three_successes

from kibitz import Match
from kibitz.core import BadInput
from kibitz.games.avalon.events import SawEvil
from kibitz.testing import play_out, with_bots

PLAIN = "Servant Servant Servant Minion Minion"


def test_three_successes_win_at_once():
    outcome = three_successes(seated(PLAIN, speeches=1)).outcome
    assert (outcome.scores, outcome.reason) == ((1, 1, 1, 0, 0), "three quests succeeded")


def test_three_failures_still_lose():
    match = seated(PLAIN)
    for team in ("Ann Di", "Ann Bo Di", "Ann Di"):
        quest(match, team, "Di")
    assert match.outcome.scores == (0, 0, 0, 1, 1)


def test_only_evil_is_shown_anything():
    shown = [told for told in seated(PLAIN).log if isinstance(told.event, SawEvil)]
    assert [(told.audience, told.event.others) for told in shown] == [((3,), (4,)), ((4,), (3,))]


def test_the_rulebook_mentions_merlin_only_to_say_that_he_is_absent():
    options = {"seats": 10, "merlin": False, "mordred": True, "oberon": True, "morgana": True}
    rulebook = Match("avalon", "", options).view(0).rulebook
    assert "no Merlin" in rulebook
    assert (rulebook.count("Merlin"), rulebook.count("Assassin")) == (1, 0)


@pytest.mark.parametrize("options", [{"percival": True}, {"mordred": True, "assassin": "mordred"}])
def test_roles_that_need_merlin_are_refused(options):
    with pytest.raises(BadInput, match="Merlin"):
        Match("avalon", "", {"merlin": False, **options})


def test_the_option_is_stored_only_when_it_is_off():
    assert "merlin" not in Match("avalon").options.model_dump()
    assert Match("avalon", "", {"merlin": False}).options.model_dump()["merlin"] is False


def test_the_baseline_beats_random_play_on_both_sides():
    def good_wins(good, evil):
        bots, wins = {"good": good, "evil": evil}, 0
        for seed in map(str, range(60)):
            match = Match("avalon", seed, {"merlin": False, "speeches": 0})
            play_out(match, with_bots(seed, lambda m, seat: bots[m.sides[seat]]))
            wins += match.outcome.scores[match.sides.index("good")]
        return wins

    even = good_wins("random", "random")
    assert good_wins("baseline", "random") - 12 > even > good_wins("random", "baseline") + 12
