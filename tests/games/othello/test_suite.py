import json
from pathlib import Path

from support.alphabeta_suite import AlphaBetaSuite
from support.board_suite import random_game

from kibitz.games import find
from kibitz.games.othello import engine
from kibitz.games.othello.position import Othello
from kibitz.kit.board import PROVED, Level
from kibitz.kit.board.squares import NUMBERS, area

SMALL, LARGE = find("othello_6x6"), find("othello_8x8")


def placed(size, x, o):
    return Othello(size, tuple(sum(1 << NUMBERS[at] for at in side.split()) for side in (x, o)))


class OthelloSuite(AlphaBetaSuite):
    golden = Path(__file__).parent
    goal_words = ("more X discs", "more O discs")
    misreadings = ("pass", "d33", "d", "3", "i9")

    def spelled(self, move):
        return [f"place disc at {move}", f"square {move}", f"({move})"]

    def final_score(self, position, plies):
        x, o = (discs.bit_count() for discs in position.discs)
        won = PROVED + engine.SOONER * (position.size**2 - x - o)
        return x - o + (2 * position.result.scores[0] - 1) * won

    def endgames(self):
        return [random_game(self.game, seed)[-7] for seed in range(12)], 64


class TestSmall(OthelloSuite):
    game = SMALL
    labels = 6 * 6 - 4 + 1
    rules = engine.Rules(6, area(6))
    # OpenSpiel has no 6x6 board. The known counts and the perfect line stand in for it.
    test_random_games_agree_with_openspiel_at_every_ply = None


class TestLarge(OthelloSuite):
    game = LARGE
    spiel = "othello"
    labels = 8 * 8 - 4 + 1
    rules = engine.Rules(8, -1)


def test_the_perfect_line_on_the_small_board_ends_16_to_20(reference):
    known = json.loads((reference / "known_values.json").read_text())["othello_6x6"]
    assert SMALL.start.after(*known["perfect_line"]).result == (1, "20 discs to 16")


def test_a_player_without_a_placement_must_pass():
    position = placed(8, "b1", "a1")
    assert position.moves() == ("pass",)
    assert LARGE.options.asking(position).read("Answer: I pass.") == "pass"
    assert LARGE.search(position, 3)[0] == "pass"
    assert position.after("pass", "c1").result == (1, "3 discs to 0")


def test_lines_do_not_wrap_round_or_leave_the_small_board():
    assert placed(8, "g1", "h1").after("pass").moves() == ("f1",)
    assert placed(6, "e1 a5", "f1 a6").moves() == ("pass",)


def test_the_faster_win_is_preferred():
    # The shortest game: X's fifth disc flips the last of O's.
    position = LARGE.start.after("e6", "f4", "e3", "f6", "g5", "d6", "e7", "f5")
    assert position.after("c5").result == (0, "13 discs to 0")
    assert {LARGE.think(position, Level(depth=5), seed)[0] for seed in range(5)} == {"c5"}
