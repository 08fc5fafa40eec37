"""Gomoku's alpha-beta search, which follows threats more deeply than quiet moves.

Against a threat it tries every defence. In other positions it tries only the most promising moves.
If those all lose, the loss is only likely and not proved, and its score is in a separate range just
short of the proved scores.
"""

from typing import Any

import numpy as np

from kibitz.games.gomoku.board import END, MARGIN, int64, toggle
from kibitz.games.gomoku.shapes import FIVE, FOUR, THREATS, UNSTOPPABLE, VALUES
from kibitz.games.gomoku.threats import five_point, win_by_fours
from kibitz.kit.board import PROVED, WIN
from kibitz.kit.search.jit import kernel, lean

PLY = 2
"""How many units of depth an ordinary move uses.

Depth is counted in half plies, because a forced reply to an open three uses only half a ply.
"""
_MAX_PLY = 80
_MAX_FOURS = 21
"""How many plies beyond the normal depth the search may follow a series of fours (lines one stone
short of five, which the opponent must block).
"""
_THREAT_SEARCH_FROM = 3 * PLY
_WIDTH = 16
UNPROVED = WIN - PROVED
"""The amount subtracted from the score of a win that is likely but not proved, which puts it just
below the scores of proved wins.
"""
_LIKELY = PROVED - 1_000
_EXACT, _AT_LEAST, _AT_MOST = range(3)

WORK = np.dtype(
    [
        # How many more nodes the search may visit.
        ("nodes", np.int64),
        # How many plies the search goes on beyond its normal depth, trying only moves that make a
        # four and so force a block.
        ("fours", np.int64),
        # The moves to try at each ply. The low 10 bits are the point, and the higher bits rank it.
        ("moves", np.int32, (_MAX_PLY, END - MARGIN)),
        ("killers", np.int64, _MAX_PLY),
    ],
    align=True,
)
ENTRY = np.dtype(
    [
        ("key", np.int64),
        ("score", np.int32),
        ("move", np.int16),
        ("depth", np.int8),
        ("bound", np.int8),
    ]
)


@kernel
def deepen(
    boards: Any, works: Any, table: Any, moves: Any, biases: Any, seat: int, depth: int, nodes: int
) -> int:
    """Searches `moves`, puts the best one first in the array, and returns its score.

    No move in `moves` may make five in a row. Each move's entry in `biases` is added to its score
    when moves are compared, unless the score is a win or a loss. The length of `table` must be a
    power of two.
    """
    board, work, score = boards[0], works[0], 0
    # The node limit does not apply to the first pass, which looks one move ahead, so that every
    # move gets a score.
    work.nodes = WIN
    for plies in range(1, depth + 1):
        work.fours = _MAX_FOURS * (plies * PLY >= _THREAT_SEARCH_FROM)
        best, left, shallower = -WIN, (plies - 1) * PLY, score
        for index in range(len(moves)):
            move, bias = moves[index], biases[index]
            alpha = best - bias if abs(best) < _LIKELY else best
            toggle(board, move, seat)
            found = _scout(board, work, table, seat, left, int64(0), alpha, int64(WIN), index)
            toggle(board, move, seat)
            if work.nodes < 0:
                if index and score <= -_LIKELY:
                    # The search has reached its node limit, and every move that it fully searched
                    # at this depth loses. The move that was being searched might not lose, so it is
                    # chosen.
                    moves[0], moves[index] = move, moves[0]
                    return shallower
                return score
            if found > alpha:
                score, best = found, found + bias if abs(found) < _LIKELY else found
                for place in range(index, 0, -1):
                    moves[place], biases[place] = moves[place - 1], biases[place - 1]
                moves[0], biases[0] = move, bias
        if plies == 1:
            work.nodes = nodes
        # Stop at a proved loss. After finding a win, go on only while a shorter win is possible.
        if score < -PROVED or WIN - score <= plies + 4:
            break
    return score


@lean
def _scout(
    board: Any,
    work: Any,
    table: Any,
    seat: int,
    depth: int,
    ply: int,
    alpha: int,
    beta: int,
    index: int,
) -> int:
    """Scores the move that `seat` has just made at the root of the search.

    `index` is the move's place in the search order. A move after the first gets a cheap null-window
    search, and is searched in full only if that beats `alpha`.
    """
    if index:
        left = depth - PLY * (index > 5 and depth >= 3 * PLY)
        found = -_search(board, work, table, 1 - seat, left, ply + 1, -alpha - 1, -alpha)
        if found <= alpha:
            return found
    return -_search(board, work, table, 1 - seat, depth, ply + 1, -beta, -alpha)


@lean
def _search(
    board: Any, work: Any, table: Any, seat: int, depth: int, ply: int, alpha: int, beta: int
) -> int:
    work.nodes -= 1
    other = 1 - seat
    if board.count[seat, FIVE]:
        return WIN - ply - 1
    if board.count[other, FIVE] > 1:
        return ply + 2 - WIN
    if work.nodes < 0 or ply == _MAX_PLY:
        return _evaluate(board, seat)
    if board.count[other, FIVE]:
        block = five_point(board, other)
        toggle(board, block, seat)
        score = -_search(board, work, table, other, depth, ply + 1, -beta, -alpha)
        toggle(board, block, seat)
        return score
    if board.count[seat, UNSTOPPABLE]:
        return WIN - ply - 3
    if alpha >= WIN - ply - 5:
        return WIN - ply - 5
    threatened = board.count[other, UNSTOPPABLE] > 0
    if depth <= 0:
        if board.count[seat, FOUR]:
            plies = win_by_fours(board, work, seat, int64(0), work.fours)
            if plies:
                return WIN - ply - plies
        # If the opponent has an open three, the evaluation is unreliable until that threat is
        # answered, so the search goes on a little further.
        if not (threatened and work.fours and depth > -PLY):
            return _evaluate(board, seat)

    entry = table[board.key & len(table) - 1]
    hinted = 0
    if entry.key == board.key:
        hinted, score = entry.move, _aged(int64(entry.score), ply)
        if entry.bound != _AT_MOST and score >= beta and (entry.depth >= depth or score > PROVED):
            return score
        if entry.bound != _AT_LEAST and score <= alpha and entry.depth >= depth:
            return score

    count = _list_moves(board, work, seat, ply, hinted, threatened)
    if not count:
        return 0
    best, chosen, bound = -WIN, hinted, _AT_MOST
    for index in range(count if threatened else min(count, _WIDTH, 6 + depth)):
        move = _take_best(work, ply, index, count)
        left = depth - (1 if threatened and THREATS[board.stars[move, seat]] < FOUR else PLY)
        toggle(board, move, seat)
        score = alpha + 1
        if index:
            late = PLY * (index > 2 and depth >= 3 * PLY and not threatened)
            score = -_search(board, work, table, other, left - late, ply + 1, -alpha - 1, -alpha)
        if not index or (score > alpha and (late or score < beta)):
            score = -_search(board, work, table, other, left, ply + 1, -beta, -alpha)
        toggle(board, move, seat)
        if work.nodes < 0:
            return 0
        if score < -PROVED and not threatened:
            score += UNPROVED
        best = max(best, score)
        if score > alpha:
            alpha, chosen, bound = score, move, _EXACT
        if score >= beta:
            bound, work.killers[ply] = _AT_LEAST, move
            break
    entry.key, entry.score, entry.move = board.key, _aged(best, -ply), chosen
    entry.depth, entry.bound = depth, bound
    return best


@lean
def _evaluate(board: Any, seat: int) -> int:
    """Estimates the score for `seat`, which is to move.

    Its own prospects count a quarter more than the opponent's, because it can act on them first.
    """
    score: int = (5 * board.value[seat] >> 2) - board.value[1 - seat]
    return score


@lean
def _aged(score: int, plies: int) -> int:
    """Adjusts a winning or losing score for the game ending `plies` later.

    Other scores are returned unchanged.
    """
    return score - plies * ((score >= _LIKELY) - (score <= -_LIKELY))


@lean
def _list_moves(board: Any, work: Any, seat: int, ply: int, hinted: int, threatened: bool) -> int:
    count = 0
    for point in range(MARGIN, END):
        own, other = board.stars[point, seat], board.stars[point, 1 - seat]
        if not (own | other) or not board.empty[point]:
            continue
        # Under threat, only two kinds of move can help: making a four, or blocking. Every useful
        # block is on a point where the opponent would make a four or better.
        if threatened and THREATS[own] < FOUR and THREATS[other] < FOUR:
            continue
        rank = 3 * VALUES[own] + 2 * VALUES[other] + 100 * (point == work.killers[ply])
        work.moves[ply, count] = (rank + 10_000 * (point == hinted)) << 10 | point
        count += 1
    return count


@lean
def _take_best(work: Any, ply: int, index: int, count: int) -> int:
    best = index
    for place in range(index + 1, count):
        if work.moves[ply, place] > work.moves[ply, best]:
            best = place
    ranked: int = work.moves[ply, best]
    work.moves[ply, best] = work.moves[ply, index]
    return ranked & 1023
