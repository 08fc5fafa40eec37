import json

from support.board_suite import random_game

from kibitz.games import find
from kibitz.games.connect_four import book
from kibitz.kit.board import Level

GAME = find("connect_four")


def sign(score):
    return (score > 0) - (score < 0)


def test_the_first_moves_have_their_known_results(reference):
    known = json.loads((reference / "known_values.json").read_text())["connect_four"]
    results = [book.DRAWN - book.value(GAME.start.after(move)) for move in GAME.start.moves()]
    assert results == [sign(score) for score in known["scores_by_column"]]


def test_results_equal_those_of_an_outside_solver(reference):
    files = sorted((reference / "connect4").glob("Test_L1_*"))
    lines = [line.split() for file in files for line in file.read_text().splitlines()]
    early = [(columns, int(score)) for columns, score in lines if len(columns) <= book.PLIES]
    assert len(early) > 1000
    for columns, score in early:
        position = GAME.start.after(*(f"C{column}" for column in columns))
        assert book.value(position) - book.DRAWN == sign(score), columns


def test_each_result_follows_from_the_best_move():
    for seed in range(100):
        for position in random_game(GAME, seed)[:-1][: book.PLIES]:
            for move in book.best_moves(position):
                assert book.value(position) + book.value(position.after(move)) == 2 * book.DRAWN


def test_an_unlimited_depth_plays_the_only_winning_first_move_however_short_its_search():
    assert {GAME.think(GAME.start, Level(nodes=1, noise=5000), seed)[0] for seed in range(9)} == {
        "C4"
    }
