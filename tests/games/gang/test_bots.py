from itertools import product
from pathlib import Path

import pytest

from kibitz import Match
from kibitz.core import Chance
from kibitz.games.gang import asks, bots, protocol, rules
from kibitz.games.gang.cards import GangOptions
from kibitz.games.gang.state import GangState
from kibitz.journal.reader import Journal
from kibitz.testing import play_out, steps, with_bots

MOST_PLACES = 136
ROUNDS = {2: 5, 3: 5, 4: 4, 5: 4, 6: 4}


def team(*names):
    return with_bots("bots", lambda _, seat: names[seat % len(names)])


def actions(match, policy):
    return [action for _, action in steps(match, policy)]


def spell(hands, places=MOST_PLACES):
    """Play the protocol on bare places, which reaches tables that a deck seldom deals."""
    seats = len(hands)
    state, played = GangState(GangOptions(seats=seats)), []
    while None in state.tokens:
        seat = len(played) % seats
        token = protocol.next_token(seats, places, hands[seat], state.history)
        played.append(asks.to_hold(state, seat, token))
        state.apply(rules.move(state, seat, played[-1]))
    assert [hands[state.holder(token)] for token in range(seats)] == sorted(hands)
    assert len(played) <= seats * protocol.rounds_needed(seats, places) <= seats * ROUNDS[seats]
    return played


@pytest.mark.parametrize(
    ("hands", "expected"),
    [
        ((0, 0, 0, 0), "0 0 0 P / 0 0 0 P / 0 P P 0 / 1 2 3"),
        ((135, 134, 133, 132), "P P P P / 2 2 2 P / 1 1 0 0 / 3 2 1"),
        ((40, 7, 99, 41), "1 0 3 P / P 1 1 P / 2 P P 2 / 1 0 3"),
        ((10, 11, 10, 11), "0 0 0 P / 1 1 1 P / 2 2 R 3 / 0 P 1"),
    ],
)
def test_the_worked_examples(hands, expected):
    short = {"P": "pass", "R": "return"}
    marks = expected.replace("/", "").split()
    assert spell(hands) == [short.get(mark, f"take {mark}") for mark in marks]


@pytest.mark.parametrize("seats", ROUNDS)
def test_the_protocol_ranks_close_hands_on_boards_of_every_size(seats):
    chance = Chance("close", str(seats))
    for places, spread in product(range(1, MOST_PLACES + 1), (4, 12, MOST_PLACES)):
        lowest = chance.below(places)
        spell([(lowest + chance.below(spread)) % places for _ in range(seats)], places)


def test_four_seats_end_rightly_for_every_mix_of_last_digits():
    # Places 28 to 33 straddle a change of the first digit, and take each value of the last.
    for hands in product(range(28, 34), repeat=4):
        spell(hands)


@pytest.mark.parametrize("seats", ROUNDS)
def test_baseline_wins_every_deal_within_its_rounds(seats):
    for deal in range(100):
        match = Match("gang", f"deal-{deal}", {"seats": seats, "rounds": ROUNDS[seats]})
        assert play_out(match, team("baseline")).outcome.scores == (1,) * seats


def test_baseline_is_honest_where_the_limit_is_too_short():
    for deal, rounds in product(range(10), (1, 2, 3)):
        baseline, honest = (
            actions(Match("gang", str(deal), {"rounds": rounds}), team(bot))
            for bot in ("baseline", "honest")
        )
        assert baseline == honest


@pytest.mark.parametrize(
    "played",
    [
        pytest.param("0 0 0 0", id="the anchor takes early"),
        pytest.param("P P P P 3 3 3 P", id="a group beyond the board's"),
        pytest.param("0 0 0 P 0 0 0 P 3", id="no such last digit"),
        pytest.param("0 0 0 P 0 0 0 P 0 P P P", id="the anchor names no token"),
        pytest.param("0 0 0 P 0 0 0 P 0 P P 1", id="the anchor splits a group"),
        pytest.param("0 0 0 P 0 0 0 P 0 P P 0 2", id="a claim from the middle of a group"),
        pytest.param("0 0 0 P 0 0 0 P 0 P P 0 1 1", id="a claim twice"),
    ],
)
def test_the_protocol_bot_turns_honest_once_a_partner_leaves_it(deal, played):
    moves = ["pass" if mark == "P" else f"take {mark}" for mark in played.split()]
    table = {"board": "2c 3c 4c 7d 8h", "hands": "Kd Qh, 2d Jh, 7h 8s, Ac Kc"}
    match = deal(*moves, **table)
    with pytest.raises(protocol.OffProtocol):
        protocol.next_token(4, MOST_PLACES, 0, match.state.history)
    assert actions(match, team("protocol")) == actions(deal(*moves, **table), team("honest"))


@pytest.mark.parametrize("stranger", range(4))
def test_baseline_is_honest_from_the_start_beside_one_stranger(stranger):
    cast = ["honest" if seat == stranger else "baseline" for seat in range(4)]
    for deal in map(str, range(5)):
        mixed, honest = (actions(Match("gang", deal), team(*bots)) for bots in (cast, ["honest"]))
        assert mixed == honest


def test_in_a_run_baseline_uses_the_protocol_only_among_its_copies(cli):
    players = {"one": "bot/baseline", "two": "bot/baseline", "other": "bot/honest"}
    cli.play(players, games=["gang"], matches=18, seating="field")
    tables = set()
    with Journal(Path("run")) as journal:
        for played in journal.matches():
            fixture = played.fixture
            bot = "honest" if "other" in fixture.players else "protocol"
            expected = actions(Match("gang", fixture.seed, fixture.options), team(bot))
            assert [answer.action for answer in journal.answers(fixture.id)] == expected
            tables.add(frozenset(fixture.players))
    assert {frozenset({"one", "two"}), frozenset({"one", "other"})} <= tables


@pytest.mark.parametrize("seats", ROUNDS)
def test_the_protocol_bot_stays_legal_beside_any_partners(seats):
    for deal in range(40):
        chance = Chance(str(deal), "cast")
        cast = [chance.pick(["protocol", "protocol", "honest", "random"]) for _ in range(seats)]
        match = Match("gang", str(deal), {"seats": seats, "rounds": 1 + deal % 10})
        for decision, action in steps(match, team(*cast)):
            assert action in decision.options


@pytest.mark.parametrize("cast", [("honest",), ("honest", "protocol"), ("protocol", "honest")])
def test_honest_and_mixed_teams_win_far_above_chance(cast):
    outcomes = [play_out(Match("gang", str(deal)), team(*cast)).outcome for deal in range(60)]
    assert sum(outcome.scores[0] for outcome in outcomes) / 60 > 4 * 0.056


@pytest.mark.parametrize("rounds", [1, 2, 5])
def test_honest_seats_never_run_out_of_time(rounds):
    for deal in range(30):
        match = play_out(Match("gang", str(deal), {"rounds": rounds}), team("honest"))
        assert match.outcome.reason != "round limit"


def test_honest_takes_the_ends_with_the_worst_and_best_hands(deal):
    assert actions(deal(hands="3d 4d, Qd Th"), team("honest")) == ["take 0", "take 1"]


def test_the_less_sure_seat_gives_way(deal):
    # A pair of aces expects to be best, but three kings expect it more.
    for hands in ("Ad As, Kd Kh", "Kd Kh, Ad As"):
        match = deal(hands=hands)
        assert actions(match, team("honest"))[:2] == ["take 1", "take 1"]
        assert match.outcome.scores == (1, 1)


def test_odds_count_ties_for_every_token_that_they_allow():
    assert bots.token_odds(("Tc", "Jc", "Qc", "Kc", "Ac"), ("2d", "3h"), 3) == (1, 1, 1)
    # Only queen-ten makes a straight here, and 9 of the 990 other hands hold one too.
    odds = bots.token_odds(("2c", "3d", "9h", "Js", "Kc"), ("Qd", "Th"), 2)
    assert odds == pytest.approx((9 / 990, 1))
