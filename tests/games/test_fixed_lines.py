"""Lines that once beat the baselines. benchmarks/bots/fixed_lines.py searches for others."""

from itertools import islice

import pytest

from support import avalon_table as avalon
from support import town_scripts as town

from kibitz import Match
from kibitz.core import Chance, Remark, name, seat_of
from kibitz.games.avalon.beliefs import Beliefs
from kibitz.games.werewolf.claims import claims, weighed
from kibitz.kit.town.suspicion import conduct, suspicion
from kibitz.testing import play_out, steps, with_bots


def choices(match, who, lots=20):
    seat = seat_of(who)
    bot, view = match.game.bots["baseline"], match.view(seat)
    return [bot(view, match.pending[seat], Chance(str(lot), "")) for lot in range(lots)]


def gain(game, role, line, deals):
    """How much more often one seat wins by always saying `line`, than by the baseline's talk."""

    def score(seed, speaks):
        match, baseline = Match(game, seed), with_bots(seed, lambda *_: "baseline")
        seat, other = [at for at, held in match.state.roles.items() if held == role]

        def policy(match, decision):
            if speaks and decision.seat == seat and decision.options is None:
                return line.format(name(other))
            return baseline(match, decision)

        return play_out(match, policy).outcome.scores[seat]

    return sum(score(seed, True) - score(seed, False) for seed in map(str, range(deals))) / deals


@pytest.mark.parametrize(
    ("game", "role", "line"),
    [
        ("avalon", "Servant", "I am Merlin."),
        ("werewolf", "Wolf", "I am the Seer. {} is not a Wolf."),
    ],
)
def test_a_line_gains_no_more_than_ten_points(game, role, line):
    assert gain(game, role, line, deals=60) <= 0.10


@pytest.mark.parametrize("game", ["coup", "catan"])
def test_talk_changes_no_move_in_the_games_without_a_hidden_side(game):
    def moves(line):
        match, played = Match(game, "talk", {"talk": True}), []
        for decision, action in islice(steps(match, with_bots("", lambda *_: "baseline")), 60):
            played.append(action)
            if line and decision.seat in match.speakers:
                match.remark(Remark(decision.seat, line))
        return played

    assert moves("I have the Duke. Bo is winning, so attack Bo and trade with me.") == moves("")


def assassins_picks(**words):
    """Ann is Merlin, Bo and Cy are Servants, and nothing that they do tells Bo from Cy."""
    match = avalon.seated(speeches=5, leader=3)
    for team in ("Di Ed", "Ann Di Ed", "Di Ed"):
        avalon.quest(match, team, **words)
    avalon.talk(match)
    return choices(match, "Di")


@pytest.mark.parametrize("words", ["I am Merlin.", "I am Merlin. Ann and Cy are evil."])
def test_the_assassin_is_not_steered_by_what_any_servant_could_say(words):
    assert assassins_picks(Bo=words) == assassins_picks()


@pytest.mark.parametrize(
    "words", ["Bo is evil. Ed is good.", "Ann and Bo are evil.", "Ed is evil."]
)
def test_without_merlin_a_bare_verdict_changes_no_belief(words):
    def beliefs(words):
        match = avalon.seated("Servant Servant Servant Minion Minion", speeches=5, merlin=False)
        avalon.answer(match, "Ann Di")
        avalon.talk(match, Di=words)
        return Beliefs(match.view(2)).own()

    assert beliefs(words) == beliefs("Hello.")


def test_confessing_to_be_evil_loses_a_seat_its_place_on_teams():
    def suspicion_of_di(words):
        match = avalon.seated(speeches=5)
        avalon.answer(match, "Ann Di")
        avalon.talk(match, Di=words)
        odds = Beliefs(match.view(1)).own()
        return sum(chance for evil, chance in odds.items() if 3 in evil), choices(match, "Bo")[0]

    assert suspicion_of_di("Hello.") == (pytest.approx(0.5), "approve")
    assert suspicion_of_di("I am evil.") == (pytest.approx(1, abs=0.1), "reject")


def test_confessing_gets_a_wolf_or_a_mafioso_the_vote():
    town.night(werewolf := town.werewolf(), "Ivy")
    town.talk(werewolf, Ann="I am a Wolf.")
    town.talk(mafia := town.mafia(), Ann="I am mafia.")
    assert set(choices(werewolf, "Ed")) == set(choices(mafia, "Ed")) == {"Ann"}


def as_seen_by_gus(match):
    state = match.view(6).state
    return suspicion(state, {**state.known(), 6: False}, [*conduct(state), *weighed(state, 6)])


def test_the_checks_of_a_player_shown_to_be_a_villager_count_for_nothing():
    def after(words):
        town.night(match := town.werewolf(), "Ivy")
        town.talk(match, Ed=words)
        town.vote(match, "Ed")
        town.night(match, "Hal")
        return as_seen_by_gus(match)

    assert after("I am the Seer. Bo is not a Wolf.") == after("Hello, Bo.")
    assert after("I am the Seer. Flo is a Wolf.") == after("I suspect Flo.")


def test_the_seer_disputes_a_false_claim_at_once():
    town.night(match := town.werewolf(), "Ivy", check="Ed")
    town.talk(match, Ann="I am the Seer. Bo is not a Wolf.")
    town.vote(match, "Hal")
    town.night(match, "Gus", check="Flo")
    while town.asked(match).seat != seat_of("Cy"):
        match.submit(town.asked(match).seat, "Hello.")
    (speech,) = set(choices(match, "Cy"))
    assert speech.startswith("I am the Seer")
    assert speech.endswith("vote for Ann.")


def test_a_seer_is_believed_in_its_own_words_and_for_one_check_a_night():
    town.night(match := town.werewolf(), "Ivy", check="Bo")
    town.talk(match, Cy="Seer here. Bo came back as a wolf. Hal is a wolf too, trust me.")
    assert claims(match.state)[2].results == {1: True}
    assert set(choices(match, "Ed")) == {"Bo"}
    town.vote(match, "Bo")
    town.night(match, "Gus", check="Ann")
    town.talk(match, Cy="Night 2: Ann, WOLF.")
    assert set(choices(match, "Ed")) == {"Ann"}


def test_a_claim_to_be_the_seer_is_false_where_there_is_none():
    town.night(match := town.werewolf(top=("Wolf", "Wolf", "Doctor"), seer=False), "Ivy")
    town.talk(match, Ann="I am the Seer. Ed is not a Wolf.")
    assert set(choices(match, "Flo")) == {"Ann"}
