"""The kernels, against the plain rules."""

import numpy as np
import pytest
from numba import njit

from kibitz.core import Chance
from kibitz.games import find
from kibitz.games.gomoku.board import MARGIN, board_of, toggle
from kibitz.games.gomoku.position import POINTS, Gomoku
from kibitz.games.gomoku.shapes import FIVE, FOUR, QUIET, THREATS, UNSTOPPABLE
from kibitz.kit.board import PROVED, WIN, Level

GAME = find("gomoku_19x19")
CORNER = [f"{x},{y}" for x in range(13, 20) for y in range(1, 8)]
SEARCHING = Level(nodes=20_000)


def set_up(x, o, mover=0):
    return Gomoku(tuple(sum(1 << POINTS[at] for at in side.split()) for side in (x, o)), mover)


def with_stone(stones, seat, label):
    """The position after `seat` plays there, whoever's turn it was."""
    return Gomoku(stones, seat)._play(label)


def crowded(seed):
    """Random stones in a corner, so that there are threats and the edges matter."""
    position = Gomoku()
    for move in Chance(str(seed), "crowd").shuffled(CORNER)[:30]:
        if position.after(move).result is None:
            position = position.after(move)
    return position


def test_the_kernel_sees_the_threats_that_the_rules_do():
    seen = set()
    near = [f"{x},{y}" for x in range(11, 20) for y in range(1, 10)]
    for seed in range(12):
        position = crowded(seed)
        board = board_of(position.stones)[0]
        empty = [label for label in near if label in position.moves()]
        for seat in (0, 1):
            fives = {at for at in empty if with_stone(position.stones, seat, at).result}
            assert board["count"][seat, FIVE] == len(fives)
            for label in [] if fives else set(empty) & set(CORNER):
                stones = with_stone(position.stones, seat, label).stones
                ways = sum(with_stone(stones, seat, at).result is not None for at in empty)
                expected = (QUIET, FOUR, UNSTOPPABLE)[min(ways, 2)]
                assert THREATS[board["stars"][MARGIN + POINTS[label], seat]] == expected
                seen.add(expected)
            seen |= {FIVE} if fives else set()
    assert seen == {QUIET, FOUR, UNSTOPPABLE, FIVE}


def test_taking_stones_off_in_any_order_restores_the_board():
    compiled = njit(lambda boards, point, seat: toggle(boards[0], point, seat))
    position = crowded(0)
    boards = board_of(position.stones)
    for label in CORNER:
        for seat in (0, 1):
            if position.stones[seat] >> POINTS[label] & 1:
                compiled(boards, MARGIN + POINTS[label], seat)
    assert np.array_equal(boards, board_of((0, 0)))


@pytest.mark.parametrize("level", [Level(depth=1, noise=500), Level(depth=2), SEARCHING])
class TestTactics:
    def test_five_comes_before_a_block(self, level):
        position = set_up("1,1 2,1 3,1 4,1", "5,9 6,9 7,9 8,9")
        assert GAME.think(position, level, 1) == ("5,1", WIN - 1)

    def test_a_four_is_blocked_before_one_is_made(self, level):
        position = set_up("5,5 6,5 7,5", "19,1 19,2 19,4 19,5")
        assert GAME.think(position, level, 1)[0] == "19,3"

    def test_an_open_three_is_answered(self, level):
        position = set_up("8,10 9,10 10,10", "3,3 3,17", mover=1)
        assert GAME.think(position, level, 1)[0] in ("7,10", "11,10")

    def test_the_faster_win_is_taken(self, level):
        # The open three wins in 3 plies, and would still win after the four at the edge.
        position = set_up("8,10 9,10 10,10 1,1 2,1 3,1", "3,17 9,17 15,17")
        move, score = GAME.think(position, level, 1)
        assert move in ("7,10", "11,10") and score == WIN - 3


def test_two_open_threes_win_in_five_plies():
    position = set_up("8,10 9,10 10,8 10,9", "1,1 19,1 1,19 19,19")
    assert GAME.think(position, SEARCHING, 1) == ("10,10", WIN - 5)


def test_a_chain_of_fours_wins_although_the_opponent_has_an_open_three():
    # 4,1 makes a four and a closed three down; 4,4 makes that a four, and an open three across.
    x = "1,1 2,1 3,1 4,2 4,3 5,4 6,4"
    position = set_up(x, "4,6 3,2 2,3 5,3 13,15 14,15 15,15")
    score = GAME.think(position, SEARCHING, 1)[1]
    assert score > PROVED
    for _ in range(WIN - score):
        position = position.after(GAME.think(position, SEARCHING, 1)[0])
    assert position.result.winner == 0


def test_a_proved_win_holds_against_every_nearby_reply():
    proofs = 0
    for seed in range(8):
        position, score = GAME.start.after(*GAME.openings[seed]), 0
        while score < PROVED:
            before = position
            move, score = GAME.think(position, Level(nodes=2_000, noise=80), seed)
            position = position.after(move)
        proofs += WIN - score > 5
        stars = board_of(position.stones)[0]["stars"]
        for reply in position.moves():
            if stars[MARGIN + POINTS[reply]].any():
                onward = GAME.think(position.after(reply), Level(nodes=100_000, depth=6), 0)[1]
                assert onward > PROVED, (before.text(), move, reply)
    assert proofs >= 4


def test_the_first_stone_goes_in_the_centre():
    assert GAME.search(Gomoku(), 2)[0] == "10,10"


def test_the_last_points_of_a_drawn_board_are_played():
    x = [at for at in POINTS if (int(at.split(",")[0]) + 2 * int(at.split(",")[1])) % 4 in (0, 3)]
    position = set_up(" ".join(x[2:]), " ".join([at for at in POINTS if at not in x][1:]))
    for _ in range(3):
        position = position.after(GAME.think(position, SEARCHING, 1)[0])
    assert position.result.winner is None


def test_only_the_moves_that_the_position_offers_are_chosen():
    class Restricted(Gomoku):
        def _offer(self):
            return ["1,1", "2,2"]

    stones = set_up("8,10 9,10 10,10", "3,3 3,17").stones
    assert GAME.think(Restricted(stones, 0), SEARCHING, 1)[0] in ("1,1", "2,2")
