import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from support.plain_minimax import margins, outcomes, quiet_game

import kibitz
from kibitz.core import Chance
from kibitz.games import find
from kibitz.games.connect_four import oracle as four_oracle
from kibitz.games.connect_four import solver
from kibitz.games.connect_four.engine import encode
from kibitz.games.dots_and_boxes import oracle as dots_oracle
from kibitz.kit.board.grades import perfect_move

FOUR, DOTS = find("connect_four"), find("dots_and_boxes_3x3")


def pons(reference, name, count):
    for line in (reference / "connect4" / f"Test_{name}").read_text().splitlines()[:count]:
        columns, score = line.split()
        yield FOUR.start.after(*(f"C{column}" for column in columns)), int(score)


@pytest.mark.parametrize("name", ["L3_R1", "L2_R1", "L2_R2", "L1_R1", "L1_R2", "L1_R3"])
def test_connect_four_scores_are_those_of_pons(reference, name):
    for position, score in pons(reference, name, 25):
        assert four_oracle.score(position) == score


def test_connect_four_needs_no_book_and_threads_may_share_a_table(reference):
    positions, scores = zip(
        *pons(reference, "L2_R2", 40), *pons(reference, "L1_R1", 40), strict=True
    )
    memories = np.zeros(1, solver.MEMORY)
    with ThreadPoolExecutor(4) as pool:
        assert tuple(pool.map(lambda p: solver.solve(memories, *encode(p)), positions)) == scores


def test_connect_four_opening(reference):
    known = json.loads((reference / "known_values.json").read_text())["connect_four"]
    grades = kibitz.analyze("connect_four")
    assert [2 * g.value - 1 for g in grades.values()] == list(np.sign(known["scores_by_column"]))
    assert grades["C4"].distance == 41


def test_connect_four_agrees_with_minimax():
    late = [position for seed in range(30) for position in list(quiet_game(FOUR, seed))[32:]]
    assert len(late) > 100
    for position in late:
        expected = {m: (v, True, plies, None) for m, (v, plies) in outcomes(position).items()}
        assert FOUR.analyze(position) == expected


def boxes(position):
    return position.boxes[0].bit_count() - position.boxes[1].bit_count()


def test_dots_and_boxes_agrees_with_minimax():
    for seed in range(8):
        for ply, position in list(enumerate(quiet_game(DOTS, seed)))[16:]:
            expected = {m: (n > 0, True, 24 - ply, n) for m, n in margins(position, boxes).items()}
            assert DOTS.analyze(position) == expected


def test_the_second_player_takes_six_boxes_to_three():
    assert max(grade.margin for grade in kibitz.analyze(DOTS.name).values()) == 3 - 6


def test_the_table_is_kept_and_a_damaged_one_is_replaced(monkeypatch, tmp_path):
    builds = []
    monkeypatch.setattr(dots_oracle, "cache_folder", lambda _: tmp_path)
    monkeypatch.setattr(dots_oracle, "_built", lambda: builds.append(1) or np.arange(999))
    load, path = dots_oracle._table.__wrapped__, tmp_path / "leads.npz"
    assert list(load()) == list(load()) == list(range(999))
    assert (len(builds), list(tmp_path.iterdir())) == (1, [path])
    whole = path.read_bytes()
    for damaged in (b"", whole[:4000], whole[:4000] + b"?" + whole[4001:]):
        path.write_bytes(damaged)
        assert list(load()) == list(load()) == list(range(999))
    assert len(builds) == 4


@pytest.mark.parametrize(
    ("game", "result", "plies"),
    [(FOUR, (0, "four in a row"), 41), (DOTS, (1, "6 boxes to 3"), 24)],
    ids=["connect_four", "dots_and_boxes"],
)
def test_perfect_players_reach_the_known_end(game, result, plies):
    position, chance = game.start, Chance("perfect", game.name)
    for _ in range(plies):
        position = position.after(perfect_move(game.package, position, chance))
    assert position.result == result


def test_only_solved_games_have_a_perfect_engine(cli):
    games = kibitz.games.catalogue().values()
    assert [game for game in games if "perfect" in game.engines] == [FOUR, DOTS]
    cli.play({"a": "engine/perfect", "b": "bot/random"}, games=[DOTS.name], matches=2)
    assert len(cli.export("matches")) == 2
