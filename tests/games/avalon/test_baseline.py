from importlib import import_module

import pytest

from support.avalon_table import (
    SEVEN,
    answer,
    asked,
    propose,
    quest,
    reject,
    seated,
    talk,
    three_successes,
)

from kibitz import Match
from kibitz.core import Chance
from kibitz.games.avalon.beliefs import Beliefs
from kibitz.testing import play_out, with_bots


def choices(match, seat=None):
    """All that the baseline does here, over many lots."""
    decision = asked(match) if seat is None else match.pending[seat]
    bot, view = match.game.bots["baseline"], match.view(decision.seat)
    return {bot(view, decision, Chance(str(lot), "")) for lot in range(20)}


def outcomes(good, evil, deals=300):
    bots, options = {"good": good, "evil": evil}, {"speeches": 0}
    return [
        play_out(Match("avalon", seed, options), with_bots(seed, lambda m, s: bots[m.sides[s]]))
        for seed in map(str, range(deals))
    ]


def good_wins(*bots):
    matches = outcomes(*bots)
    return sum(m.outcome.scores[m.sides.index("good")] for m in matches) / len(matches)


def test_it_beats_random_play_on_both_sides():
    even = good_wins("random", "random")
    assert good_wins("baseline", "random") > even + 0.2
    assert good_wins("random", "baseline") < even - 0.2


def test_a_merlin_who_hides_is_found_far_less_often(monkeypatch):
    def found():
        reasons = [match.outcome.reason for match in outcomes("baseline", "baseline")]
        return reasons.count("Merlin was found") / sum("Merlin" in reason for reason in reasons)

    hidden, module = found(), import_module("kibitz.games.avalon.baseline")
    monkeypatch.setattr(module, "_MERLIN_ACTS", 1)
    monkeypatch.setattr(module, "_PLAUSIBLE", 0)
    assert found() > hidden + 0.2


def test_a_servant_shuns_those_who_must_have_failed():
    match = quest(seated(), "Di Ed", "Di Ed")
    assert choices(match) == {"Ann Bo Cy"}
    answer(match, "Bo Cy Di")
    assert choices(match, 1) == choices(match, 2) == {"reject"}


def test_votes_are_evidence():
    match = seated(leader=1)
    quest(match, "Bo Di", "Di", approve="Bo Di Ed")
    propose(match, "Ann Bo Cy", approve="Ann Cy")
    propose(match, "Ann Cy Di", approve="Di Ed")
    propose(match, "Bo Di Ed", approve="Di Ed")
    answer(match, "Ann Bo Ed")  # Ed has been on no quest.
    assert choices(match, 1) == {"reject"}


def test_good_never_rejects_a_fifth_proposal():
    match = seated()
    reject(match, 4)
    answer(match, "Di Ed")
    assert choices(match, 0) == choices(match, 1) == {"approve"}


def test_merlin_drops_his_cover_when_the_game_is_at_stake():
    match = quest(quest(seated(leader=3), "Bo Di", "Di"), "Bo Cy Di", "Di")
    assert not any("Di" in team or "Ed" in team for team in choices(match))
    answer(match, "Ann Ed")
    assert choices(match, 0) == {"reject"}


def test_talk_is_the_same_whatever_the_role():
    def speeches(deal):
        match = quest(seated(deal, speeches=2), "Ann Bo", "Bo")
        answer(match, "Ann Bo Cy")
        answer(match, "Hello.")
        assert asked(match).seat == 2
        return choices(match)

    said = speeches("Merlin Minion Servant Assassin Servant")
    assert said == speeches("Servant Minion Merlin Assassin Servant")
    assert said == speeches("Servant Minion Assassin Merlin Servant")


def test_allies_play_just_enough_fails():
    match = quest(seated(SEVEN))
    propose(match, "Ann Ed Flo")
    assert [choices(match, seat) for seat in (4, 5)] == [{"fail"}, {"success"}]
    match = quest(quest(quest(seated(SEVEN), "Ann Ed", "Ed")))
    propose(match, "Ann Ed Flo Gus")
    assert [choices(match, seat) for seat in (4, 5, 6)] == [{"fail"}, {"fail"}, {"success"}]


def test_the_assassin_names_whoever_always_voted_right():
    match = seated("Servant Merlin Servant Assassin Minion", leader=3)
    propose(match, "Ann Di", approve="Ann Cy")
    propose(match, "Cy Ed", approve="Ann Cy")
    assert choices(three_successes(match)) == {"Bo"}


@pytest.mark.parametrize(
    "words", ["I am Merlin. Di is evil, and Cy is good.", "Di and Ed are evil."]
)
def test_the_assassin_listens(words):
    match = seated(speeches=5)
    for said in ("Hello.", words, "Hello."):
        quest(match, Bo=said)
    talk(match)
    assert choices(match) == {"Bo"}


@pytest.mark.parametrize(
    ("advice", "named"), [("I think Cy is Merlin.", "Cy"), ("Kill Bo. Is Cy Merlin?", "Bo")]
)
def test_an_allys_advice_settles_a_close_call(advice, named):
    match = seated(speeches=1, leader=3)
    for team in ("Di Ed", "Ann Di Ed", "Di Ed"):  # Nothing tells Bo from Cy.
        quest(match, team)
    talk(match, Ed=advice)
    assert choices(match) == {named}


def test_the_lady_is_reported_truly_and_heeded():
    match = quest(quest(seated(leader=3, lady=True, speeches=1)), "Ann Bo Cy")
    answer(match, "Ed")
    (report,) = choices(match)
    assert "Ed is evil" in report

    def suspicion(report):
        match = quest(quest(seated(leader=3, lady=True, speeches=1)))
        answer(match, "Ed")
        answer(match, report)
        return sum(odds for evil, odds in Beliefs(match.view(1)).own().items() if 4 in evil)

    assert suspicion(report) > suspicion("No comment.") > suspicion("Ed is good.")
