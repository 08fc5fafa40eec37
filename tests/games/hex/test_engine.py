"""The kernels, against exhaustive search over the plain rules and against Benzene's puzzles."""

import json
import os
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from numba import njit

from support.board_suite import random_game

from kibitz.core import Chance
from kibitz.games import find
from kibitz.games.hex.links import LINKS, must_play
from kibitz.games.hex.paths import SPAN, joined
from kibitz.games.hex.patterns import fill_in
from kibitz.games.hex.playouts import play_out
from kibitz.games.hex.position import BOARD, CELLS, Hex
from kibitz.kit.board import PROVED, WIN, Level

GAME = find("hex_7x7")


def bits(cells):
    return sum(1 << CELLS[cell] for cell in cells)


@cache
def wins(position):
    """Whether the mover wins with perfect play."""
    if position.result:
        return False
    return any(not wins(position.after(move)) for move in position.moves())


@cache
def wins_within(position, plies):
    if position.result or plies < 1:
        return False
    return any(loses_within(position.after(move), plies - 1) for move in position.moves())


def loses_within(position, plies):
    return all(wins_within(position.after(move), plies - 1) for move in position.moves())


@pytest.fixture(scope="module")
def endgames():
    """Positions with 9 or 10 empty cells, in which neither side could win at once."""
    found, chance = [], Chance("hex", "endgames")
    while len(found) < 60:
        cells = chance.shuffled(CELLS)[: 39 + len(found) % 2]
        stones = bits(cells[::2]), bits(cells[1::2])
        turns = [Hex(stones, seat) for seat in (0, 1)]
        if not any(turn.result or wins_within(turn, 1) for turn in turns):
            found.append(turns[len(cells) % 2])
    assert {wins(position) for position in found} == {True, False}
    return found


def test_the_kernel_sees_the_same_chains_as_the_rules():
    compiled = njit(lambda stones, seat: joined(stones, seat))
    for seed in range(30):
        for position in random_game(GAME, seed):
            winners = [seat for seat in (0, 1) if compiled(position.stones[seat], seat)]
            assert winners == ([position.result.winner] if position.result else [])


def test_a_playout_shares_the_cells_in_turn_and_saves_a_bridge():
    compiled = njit(lambda own, empty, last, seed, room: play_out(own, empty, 0, last, seed, room))
    own, other = bits(["d3", "c5"]), bits(["g1", "d4"])
    filled = [
        compiled(own, BOARD & ~(own | other), CELLS["d4"], seed, np.empty(SPAN, int)) & BOARD
        for seed in range(0, 5000, 100)
    ]
    assert len(set(filled)) == len(filled)
    for stones in filled:
        assert stones.bit_count() == 25 and not stones & other
        assert stones & bits(["d3", "c4", "c5"]) == bits(["d3", "c4", "c5"])


def test_filling_in_takes_the_cells_behind_an_edge_stone_and_changes_no_result(endgames):
    compiled = njit(lambda own, other, seat: fill_in(own, other, seat))
    assert compiled(bits(["d2"]), 0, 0) == (bits(["d2", "d1", "e1"]), 0)
    assert compiled(bits(["d2"]), 0, 1) == (bits(["d2"]), 0)
    for position in endgames:
        seat = position.mover
        own, other = compiled(position.stones[seat], position.stones[1 - seat], seat)
        filled = (other, own) if seat else (own, other)
        assert bool(Hex(filled, 1 - seat).result or wins(Hex(filled, seat))) == wins(position)


def test_virtual_connections_know_the_ziggurat_and_never_rule_out_a_win(endgames):
    compiled = njit(lambda work, own, empty, seat: must_play(work[0], own, empty, seat))
    work = np.empty(1, LINKS)
    stones = bits(["d3", "d4", "d5", "d6", "d7"])
    ziggurat = bits(["e3", "d2", "e2", "f2", "d1", "e1", "f1", "g1"])
    assert compiled(work, stones, ziggurat, 0) == (0, ziggurat)
    assert compiled(work, stones, ziggurat & ~bits(["g1"]), 0)[0]
    for position in endgames:
        last = 1 - position.mover
        defences, _ = compiled(work, position.stones[last], bits(position.moves()), last)
        winning = bits(move for move in position.moves() if not wins(position.after(move)))
        assert not winning & ~defences


@pytest.mark.parametrize("level", [Level(nodes=5_000), Level(depth=10)])
def test_endgames_are_solved_and_won_by_the_shortest_way(endgames, level):
    for position in endgames:
        move, score = GAME.think(position, level, 1)
        assert abs(score) > PROVED and (score > 0) == wins(position)
        if score > 0:
            assert wins_within(position, WIN - score)
            assert not wins_within(position, min(7, WIN - score - 2))
            assert loses_within(position.after(move), WIN - score - 1)


def test_a_lost_game_is_still_defended():
    # X needs only d7, and after that block still wins by c6 or by e6.
    position = Hex((bits(["d1", "d2", "d3", "d4", "d5", "d6"]), bits(["c7", "a1", "a2"])), 1)
    move, score = GAME.think(position, Level(nodes=5_000), 1)
    assert move == "d7" and score < -PROVED


def test_the_first_move_is_a_winning_one(reference):
    winning = json.loads((reference / "hex7.json").read_text())["winning_openings"]
    for seed in range(5):
        assert GAME.think(Hex(), Level(nodes=10_000), seed)[0] in winning


def test_proofs_agree_with_the_puzzles(reference):
    """They list only the winning moves that are not inferior, so a proof may begin otherwise."""
    right = proved = 0
    for puzzle in json.loads((reference / "hex7.json").read_text())["puzzles"]:
        stones = bits(puzzle["black"]), bits(puzzle["white"])
        position = Hex(stones, int(puzzle["to_move"] == "white"))
        move, score = GAME.think(position, Level(nodes=30_000), 1)
        right += move in puzzle["winning_moves"]
        if abs(score) > PROVED:
            proved += 1
            assert (score > 0) == bool(puzzle["winning_moves"]), puzzle["name"]
    # Random moves would get about two right.
    assert right >= 15 and proved >= 3


def test_the_tree_search_gives_the_same_from_the_cache_in_a_new_process():
    """The suite's own test of the cache reaches only the fixed-depth search."""
    position = Hex().after("d4", "a1", "c6", "g7")
    found = GAME.think(position, Level(nodes=5_000), 1)
    assert PROVED < found[1] < WIN - 7  # Proved, but not quick, so every kernel has run.
    code = (
        "from kibitz.games.hex import Hex, Level, engine, paths, tree\n"
        f"print(engine.think({position!r}, Level(nodes=5_000), 1))\n"
        "for kernel in paths.quickest_win, tree.grow, tree.tightest_win:\n"
        "    assert kernel.stats.cache_hits and not kernel.stats.cache_misses"
    )
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True) == f"{found}\n"
