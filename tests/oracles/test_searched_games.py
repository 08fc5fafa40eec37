"""The oracles that are exact only where search reaches."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice, pairwise

import numpy as np
import pytest

from benchmarks.engines.calibration import check
from benchmarks.engines.oracles import ffo, proved, puzzles
from support.plain_minimax import margins, outcomes, quiet_game
from tools import calibrate

import kibitz
from kibitz.core import Chance
from kibitz.games import find
from kibitz.games.breakthrough.position import RANKS, Breakthrough
from kibitz.games.hex.position import CELLS, Hex
from kibitz.kit.board import PROVED, Level
from kibitz.kit.board.grades import Calibration
from kibitz.kit.board.squares import members

GAMES = SMALL, LARGE, BREAKTHROUGH, HEX, GOMOKU = [find(name) for name in calibrate.FINISHERS]
every_game = pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)


def empties(position):
    return position.size**2 - sum(discs.bit_count() for discs in position.discs)


def discs(position):
    """X's lead, with the empty squares going to the winner."""
    lead = position.discs[0].bit_count() - position.discs[1].bit_count()
    return lead + int(np.sign(lead)) * empties(position)


def agrees_with_minimax(game, position):
    grades = game.analyze(position)
    for move, (value, plies) in outcomes(position).items():
        assert grades[move][:2] == (value, True)
        promised = plies == 1 or (value, plies) == (0, 2)
        assert grades[move].distance in ((plies,) if promised else (plies, None))


def wins(position, move):
    result = position.after(move).result
    return result is not None and result.winner == position.mover


@pytest.mark.parametrize("game", [SMALL, LARGE], ids=lambda game: game.name)
def test_othello_agrees_with_minimax(game):
    late = [p for seed in range(6) for p in quiet_game(game, seed) if empties(p) <= 8]
    assert any(position.moves() == ("pass",) for position in late)
    for position in late:
        agrees_with_minimax(game, position)
        assert {m: g.margin for m, g in game.analyze(position).items()} == margins(position, discs)


@pytest.mark.parametrize(("game", "left"), [(SMALL, 20), (LARGE, 18)], ids=["6x6", "8x8"])
def test_othello_is_exact_from(game, left):
    position = next(p for p in quiet_game(game, "exact") if empties(p) == left)
    assert all(g.exact and g.margin is not None for g in game.analyze(position).values())


def test_othello_margins_are_those_of_the_ffo(reference):
    for position, known in islice(ffo(reference, "1-19"), 0, None, 3):
        assert {move: grade.margin for move, grade in LARGE.analyze(position).items()} == known


def test_the_perfect_line_of_small_othello_keeps_20_to_16(reference):
    line = json.loads((reference / "known_values.json").read_text())[SMALL.name]["perfect_line"]
    for ply in range(14, len(line)):
        grades = kibitz.analyze(SMALL.name, line[:ply])
        best = max(grade.margin for grade in grades.values())
        assert grades[line[ply]].margin == best == (4 if ply % 2 else -4)


def test_an_early_wipe_out_in_othello_is_exact():
    line = ["d3", "c3", "b3", "d2", "e1", "d6", "d7", "e3", "f4"]
    assert LARGE.start.after(*line).result == (0, "13 discs to 0")
    assert kibitz.analyze(LARGE.name, line[:-1])["f4"][:3] == (1, True, 1)
    assert kibitz.analyze(LARGE.name, line[:-2])["e3"][:3] == (0, True, 2)


def test_breakthrough_agrees_with_minimax():
    for seed in range(12):
        chance = Chance(str(seed), "pieces")
        x = chance.shuffled(list(members(RANKS[1] | RANKS[2])))[:2]
        o = chance.shuffled(list(members(RANKS[3] | RANKS[4])))[:2]
        pieces = tuple(sum(1 << square for square in side) for side in (x, o))
        agrees_with_minimax(BREAKTHROUGH, Breakthrough(pieces, seed % 2))


def test_hex_agrees_with_minimax():
    def open_contests():
        """Eight empty cells, where the mover wins if and only if it takes one of a few."""
        for seed in count():
            cells = Chance(str(seed), "cells").shuffled(list(CELLS.values()))
            x, o = (sum(1 << cell for cell in side) for side in (cells[8:28], cells[28:]))
            position = Hex((x, o), seed % 2)
            if Hex((x, o), 1 - seed % 2).result or position.result:
                continue
            if 0 < len(proved(HEX.analyze(position), 1)) < 4:
                yield position

    for position in islice(open_contests(), 10):
        agrees_with_minimax(HEX, position)


def test_hex_proves_benzenes_puzzles(reference):
    fullest = sorted(puzzles(reference), key=lambda puzzle: len(puzzle[0].moves()))[:5]
    for position, winning in fullest:
        grades = HEX.analyze(position)
        assert set(winning) & set(proved(grades, 1)) if winning else not proved(grades, 1)
        assert not set(winning) & set(proved(grades, 0))


def test_gomoku_threats():
    three = "10,10 1,1 11,10 1,7 12,10"
    defence = kibitz.analyze(GOMOKU.name, three)
    assert {move for move, grade in defence.items() if not grade.exact} == {"9,10", "13,10"}
    assert {grade[:3] for grade in defence.values() if grade.exact} == {(0, True, 4)}
    attack = kibitz.analyze(GOMOKU.name, f"{three} 19,19")
    assert {move for move, grade in attack.items() if grade.distance == 3} == {"9,10", "13,10"}
    # Two open threes at once: only one can be stopped.
    fork = kibitz.analyze(GOMOKU.name, "10,10 1,1 11,10 1,7 12,11 19,1 12,12 19,7")
    assert fork["12,10"][:3] == (1, True, 5)


@pytest.mark.parametrize("game", [BREAKTHROUGH, HEX, GOMOKU], ids=lambda game: game.name)
def test_a_proved_win_beats_a_strong_defence(game):
    def first_proof():
        played = list(calibrate.engine_game(game, Chance("proof", game.name)))
        for position in played[-9:]:
            if winning := proved(game.analyze(position), 1):
                return position, winning[0]
        raise AssertionError("Not even the last move was proved to win.")

    position, move = first_proof()
    seat, position = position.mover, position.after(move)
    while position.result is None:
        move, score = game.think(position, Level(nodes=20_000), 0)
        if position.mover == seat and score <= PROVED:
            move = proved(game.analyze(position), 1)[0]
        position = position.after(move)
    assert position.result.winner == seat


@every_game
def test_wins_and_losses_on_the_spot_are_marked(game):
    *_, before, last = calibrate.engine_game(game, Chance("spot", game.name))
    for position in (before, last):
        for move, grade in islice(game.analyze(position).items(), 60):
            after = position.after(move)
            assert (grade[:3] == (1, True, 1)) == wins(position, move)
            assert (grade[:3] == (0, True, 2)) == any(wins(after, m) for m in after.moves())


@every_game
def test_an_opening_gets_estimates_and_the_same_in_any_thread(game):
    position = game.start.after(*game.openings[0][:1])
    with ThreadPoolExecutor(2) as pool:
        grades, again = pool.map(game.analyze, [position] * 2)
    assert grades == again
    assert tuple(grades) == position.moves()
    estimates = [grade for grade in grades.values() if not grade.exact]
    assert estimates
    assert all(0 < g.value < 1 and g.distance is g.margin is None for g in estimates)
    assert {grade.value for grade in grades.values() if grade.exact} <= {0, 1}


@every_game
def test_shipped_estimates_rise_with_the_score_and_are_never_certain(game):
    assert game.calibration != Calibration()
    grades = [game.calibration.estimate(score) for score in (-PROVED, -100, 0, 100, PROVED)]
    assert all(0 < low.value < high.value < 1 for low, high in pairwise(grades))
    assert not any(grade.exact for grade in grades)


def test_calibration_recovers_known_odds_and_its_check_rejects_others():
    random = np.random.default_rng(0)
    scores = random.normal(0, 200, 4_000)
    results = 1.0 * (random.logistic(size=len(scores)) < 0.3 + 2 * np.arcsinh(scores / 100))
    fitted = calibrate.fitted(scores, results)
    assert fitted == pytest.approx((0.3, 2), abs=0.15)
    assert check(fitted, scores, results)[1]
    assert not check(Calibration(), scores, results)[1]
