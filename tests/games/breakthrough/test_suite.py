from pathlib import Path

from support.alphabeta_suite import AlphaBetaSuite
from support.board_suite import random_game

from kibitz.games import find
from kibitz.games.breakthrough import engine
from kibitz.games.breakthrough.position import Breakthrough
from kibitz.kit.board import WIN, Level
from kibitz.kit.board.squares import NUMBERS

GAME = find("breakthrough_6x6")


def placed(x, o, mover=0):
    return Breakthrough(
        tuple(sum(1 << NUMBERS[at] for at in side.split()) for side in (x, o)), mover
    )


class TestBreakthrough(AlphaBetaSuite):
    game = GAME
    golden = Path(__file__).parent
    labels = 2 * 5 * (6 + 5 + 5)
    spiel = "breakthrough(rows=6,columns=6)"
    goal_words = (
        "up the board, and you win by reaching rank 6",
        "down the board, and you win by reaching rank 1",
    )
    misreadings = ("a3", "a3-a2", "a2-a4", "a2-a3-a4", "a2-a30", "a5-a4")
    rules = engine.Rules()

    def spiel_label(self, state, action):
        text = state.action_to_string(action)
        return f"{text[0]}{7 - int(text[1])}-{text[2]}{7 - int(text[3])}"

    def spelled(self, move):
        source, target = move.split("-")
        joints = ("", " ", "x", " x ", " to ", " -> ", " \N{RIGHTWARDS ARROW} ", " takes ")
        return [f"from {source} to {target}", *(source + joint + target for joint in joints)]

    def final_score(self, position, plies):
        return (2 * position.result.scores[0] - 1) * (WIN - plies)

    def endgames(self):
        # With two pieces a side, brute force reaches the end of every line.
        def two_left(position):
            x, o = ([at for at in NUMBERS if side >> NUMBERS[at] & 1] for side in position.pieces)
            return placed(" ".join(x[-2:]), " ".join(o[:2]), position.mover)

        return [two_left(random_game(GAME, seed)[4 + seed % 5]) for seed in range(14)], 40


def test_a_straight_step_never_captures_and_a_diagonal_one_need_not():
    assert placed("c3", "c4 d4").moves() == ("c3-b4", "c3-d4")


def test_edge_pieces_do_not_wrap_round():
    assert placed("f2", "a5").moves() == ("f2-e3", "f2-f3")
    assert placed("f4", "a2", mover=1).moves() == ("a2-a1", "a2-b1")


def test_capturing_the_last_piece_wins():
    position = placed("c3", "d4")
    assert position.after("c3-d4").result == (0, "every enemy piece is captured")
    assert GAME.search(position, 4) == ("c3-d4", WIN - 1)


def test_the_faster_win_is_preferred():
    for seed in range(20):
        move, score = GAME.think(placed("a5 f4 c1", "c6 d6"), Level(depth=8), seed)
        assert move in {"a5-a6", "a5-b6"}
        assert score == WIN - 1


def test_a_lost_game_is_made_to_last():
    # Taking the runner costs O time, but the other X piece gets through anyway.
    assert GAME.search(placed("a5 f3", "b6", mover=1), 8) == ("b6-a5", 6 - WIN)
