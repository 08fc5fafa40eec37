"""Checks of a game's alpha-beta kernels against its Python rules."""

from functools import cache
from importlib import import_module

import numpy as np
from numba import njit

from support.board_suite import BoardSuite, known_counts, random_game

from kibitz.kit.board import Level
from kibitz.kit.search import rules as compiled


@njit
def expanded(rules, mine, theirs):
    """The moves that search would try."""
    moves = np.zeros(64, np.int64)
    return moves[: compiled.expand(rules, mine, theirs, moves, 0)] & (1 << compiled.MOVE_BITS) - 1


@njit
def played(rules, mine, theirs, move):
    return compiled.play(rules, mine, theirs, move)


@njit
def compiled_perft(legal, rules, mine, theirs, depth):
    count, stack = 0, [(mine, theirs, depth)]
    while stack:
        mine, theirs, depth = stack.pop()
        moves = legal(rules, mine, theirs)
        if depth == 1:
            count += len(moves)
            continue
        for move in moves:
            ours, others, _ = compiled.play(rules, mine, theirs, move)
            stack.append((ours, others, depth - 1))
    return count


class AlphaBetaSuite(BoardSuite):
    rules = None
    legal = staticmethod(expanded)
    """Compiled: every legal move, at least as deep as the known counts go."""

    @property
    def engine(self):
        return import_module(f"{self.game.package}.engine")

    def final_score(self, position, plies):
        """What a game that ends after `plies` is worth to X."""
        raise NotImplementedError

    def same_position(self, compiled_position, position):
        return compiled_position == self.engine.encode(position)

    def test_deep_move_counts_through_the_kernels(self, reference):
        counts = known_counts(reference, self.game)
        start = self.engine.encode(self.game.start)
        assert compiled_perft(self.legal, self.rules, *start, len(counts)) == counts[-1]

    def test_kernels_play_each_move_as_the_python_rules_do(self):
        for seed in range(5):
            for position in random_game(self.game, seed)[:-1]:
                words, labels = self.engine.encode(position), self.engine.numbered(position)
                assert sorted(labels.values()) == sorted(position.moves())
                assert set(expanded(self.rules, *words)) <= labels.keys()
                for number, label in labels.items():
                    ours, others, points = played(self.rules, *words, number)
                    assert self.same_position((ours, others), position.after(label))
                    assert bool(points) == (position.after(label).mover == position.mover)

    def brute_force(self, limit):
        """Plain minimax over the Python rules, for X. A game unfinished at `limit` is worth 0."""

        @cache
        def value(position, plies):
            if position.result is not None:
                return self.final_score(position, plies)
            if plies == limit:
                return 0
            best = min if position.mover else max
            return best(value(position.after(move), plies + 1) for move in position.moves())

        return value

    def endgames(self):
        """Positions whose result brute force can find, and the depth that it needs."""
        raise NotImplementedError

    def test_search_finds_the_exact_score_and_a_move_that_keeps_it(self):
        positions, limit = self.endgames()
        value = self.brute_force(limit)
        assert len(positions) >= 8
        for seed, position in enumerate(positions):
            move, score = self.game.think(position, Level(), seed)
            assert score == value(position, 0) * (-1 if position.mover else 1)
            assert value(position.after(move), 1) == value(position, 0)
