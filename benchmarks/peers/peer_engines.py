"""The peers' engines, unchanged, behind Kibitz's move labels. It runs in the peers' environment.

Each line of input is a JSON object: the `peer`, the `game`, its `moves` so far, a `seed`, and the
`seconds` of CPU that a move may take. The answer holds the peer's own view of the position (the
`legal` moves, or X's `score` once it is over), its `move`, and the `seconds` that this took.
"""

import json
import re
import sys
import time
from typing import Any

import pyspiel
from boardgamebench.games import get_game_factory
from boardgamebench.games.base import Move
from boardgamebench.games.gomoku import make_move
from boardgamebench.games.search import choose_engine_move

FILES = "abcdefgh"
SPIEL = {
    "connect_four": "connect_four",
    "gomoku_19x19": "gomoku(size=19)",
    "breakthrough_6x6": "breakthrough(rows=6,columns=6)",
    "dots_and_boxes_3x3": "dots_and_boxes(num_rows=3,num_cols=3)",
    "othello_8x8": "othello",
    "hex_7x7": "hex(board_size=7)",
}
# The settings of OpenSpiel's own MCTS example.
UCT_C, ROLLOUTS, MEMORY_MB, SOLVE = 2.0, 1, 1_000, True
_TRIAL = 200
"""Simulations, to learn their rate before a game's first move."""

_rates: dict[tuple[str, int], float] = {}
"""Simulations a second in the latest search, by game and seed."""


def bench_label(game: str, move: Move) -> str:
    if game == "hex_7x7":  # Its first player goes across, so the board is transposed.
        return f"{FILES[move.payload[0]]}{move.payload[1] + 1}"
    if game.startswith("othello") and move.payload:
        return f"{FILES[move.payload[1]]}{move.payload[0] + 1}"
    return move.label


def boardgamebench(game: str, moves: list[str], seed: int, seconds: float) -> dict[str, Any]:
    """Its engine takes as long as the listed depth needs, and has no randomness."""
    factory = get_game_factory(game)
    state = factory.initial_state()

    def legal() -> dict[str, Move]:
        return {bench_label(game, move): move for move in state.legal_moves()}

    for label in moves:
        if game == "gomoku_19x19":  # An opening need not keep to its limits on moves.
            x, y = map(int, label.split(","))
            state = state.apply_move(make_move(y - 1, x - 1))
        else:
            state = state.apply_move(legal()[label])
    if list(legal()) == ["pass"]:  # It ends Othello only after two passes.
        passed = state.apply_move(legal()["pass"])
        if [move.label for move in passed.legal_moves()] == ["pass"]:
            state = passed.apply_move(legal()["pass"])
    if state.is_terminal():
        return {"score": (1 + state.winner()) / 2}
    began = time.process_time()
    move, _ = choose_engine_move(state, factory.spec.oracle_depth)
    spent = time.process_time() - began
    return {"legal": list(legal()), "move": bench_label(game, move), "seconds": spent}


def spiel_label(game: str, state: Any, action: int) -> str:
    text = state.action_to_string(action)
    if game == "connect_four":
        return f"C{action + 1}"
    if game == "gomoku_19x19":
        return f"{action % 19 + 1},{action // 19 + 1}"
    if game == "breakthrough_6x6":
        return f"{text[0]}{7 - int(text[1])}-{text[2]}{7 - int(text[3])}"
    if game == "dots_and_boxes_3x3":
        kind, row, column = re.findall(r"\((\w),(\d),(\d)\)", text)[0]
        return f"{kind.upper()}{int(row) + 1},{int(column) + 1}"
    return text


def openspiel(game: str, moves: list[str], seed: int, seconds: float) -> dict[str, Any]:
    """Its own time limit is by the wall clock, so it gets simulations at its latest CPU rate."""
    rules = pyspiel.load_game(SPIEL[game])
    state = rules.new_initial_state()

    def legal() -> dict[str, int]:
        return {spiel_label(game, state, action): action for action in state.legal_actions()}

    def search(simulations: int) -> tuple[int, float]:
        salt = seed + len(moves)
        rollouts = pyspiel.RandomRolloutEvaluator(ROLLOUTS, salt)
        bot = pyspiel.MCTSBot(rules, rollouts, UCT_C, simulations, MEMORY_MB, SOLVE, salt, False)
        began = time.process_time()
        root = bot.mcts_search(state)
        spent = time.process_time() - began
        _rates[game, seed] = root.explore_count / spent
        return root.best_child().action, spent

    for label in moves:
        state.apply_action(legal()[label])
    if state.is_terminal():
        return {"score": (1 + state.returns()[0]) / 2}
    if (game, seed) not in _rates:
        search(_TRIAL)
    action, spent = search(max(2, round(seconds * _rates[game, seed])))
    return {"legal": list(legal()), "move": spiel_label(game, state, action), "seconds": spent}


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        peer = {"boardgamebench": boardgamebench, "openspiel": openspiel}[request.pop("peer")]
        print(json.dumps(peer(**request)), flush=True)
