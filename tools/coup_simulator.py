"""Coup on NumPy records, for fitting the grader: `Match` is far too slow for millions of games.

It is plain Python that Numba can compile. A test plays it in step with the real rules.
"""

from dataclasses import fields

import numpy as np

from kibitz.games.coup import knowledge as kn
from kibitz.games.coup import moves as mv
from kibitz.games.coup.cards import COPIES, MUST_COUP
from kibitz.games.coup.moves import CARDS, NONE

OVER = NONE
BLOCKABLE = tuple(map(any, mv.BLOCKS))


def _record(kind, *extra):
    own = [(f.name, np.int16, () if f.type is int else (CARDS,)) for f in fields(kind)]
    return np.dtype([*extra, *own], align=True)


SEAT = _record(kn.Seat)
# A copy of a table has the same luck ahead of it, which makes its options easier to compare.
TURN = _record(kn.Turn, ("luck", np.int64), ("deck", np.int16, (CARDS,)))


def fraction(turn):
    turn.luck = turn.luck * 48271 % 2147483647
    return turn.luck / 2147483647


def deal(seats, turn):
    """Begin a match on records of zeros."""
    for card in range(CARDS):
        turn.deck[card] = COPIES
    for at in range(len(seats)):
        seats[at].coins, seats[at].influence = 2, 2
        _draw(seats[at], turn, 2)
    if len(seats) == 2:
        seats[0].coins = 1
    kn.note_turn(turn, 0)
    _ask(turn, 0, mv.ASK_ACTION)


def list_moves(seats, turn, moves):
    """Put the legal moves at the start of `moves`, and return how many there are."""
    first, end, count = mv.PASS, mv.LOSE, 0
    if turn.question == mv.ASK_ACTION:
        first, end = 0, mv.PASS
    elif turn.question == mv.ASK_LOSE:
        first, end = mv.LOSE, mv.KEEP
    elif turn.question == mv.ASK_KEEP:
        first, end = mv.KEEP, mv.MOVES
    me, rivals = seats[turn.asked], kn.rivals(seats)
    for move in range(first, end):
        if _is_legal(me, turn, rivals, move):
            moves[count] = move
            count += 1
    return count


def _is_legal(me, turn, rivals, move):
    if move < mv.PASS:
        action = mv.action_of(move)
        allowed = me.coins < MUST_COUP or action == mv.COUP
        return allowed and mv.COST[action] <= me.coins and mv.rival_of(move) < rivals
    if move >= mv.KEEP:
        first, second = mv.HANDS[move - mv.KEEP]
        if second == NONE:
            return me.influence == 1 and me.hand[first] > 0
        return me.influence == 2 and me.hand[first] > 0 and me.hand[second] > (first == second)
    if move >= mv.LOSE:
        return me.hand[move - mv.LOSE] > 0
    if turn.question == mv.ASK_PROVE:
        return move == mv.CONCEDE or (move == mv.SHOW and me.hand[turn.claim] > 0)
    if move >= mv.BLOCK:
        return turn.question != mv.ASK_CHALLENGE and mv.BLOCKS[turn.action][move - mv.BLOCK]
    return move == mv.PASS or (move == mv.CHALLENGE and turn.question != mv.ASK_BLOCK)


def answer(seats, turn, move):
    """Play on to the next question."""
    asked, me = turn.asked, seats[turn.asked]
    if turn.question == mv.ASK_ACTION:
        _declare(seats, turn, move)
    elif turn.question == mv.ASK_PROVE:
        _prove(me, turn, move == mv.SHOW)
    elif turn.question == mv.ASK_LOSE:
        _lose(seats, turn, move - mv.LOSE)
    elif turn.question == mv.ASK_KEEP:
        _keep(me, turn, move - mv.KEEP)
        _end_turn(seats, turn)
    elif move == mv.CHALLENGE:
        kn.note_challenge(seats, turn, asked)
        _ask(turn, kn.claimant(turn), mv.ASK_PROVE)
    elif turn.question == mv.ASK_CHALLENGE:
        me.passes += 1
        _invite_challenge(seats, turn, asked)
    else:
        me.passes += turn.question == mv.ASK_RESPOND
        _block(seats, turn, move)


def _ask(turn, seat, question):
    turn.asked, turn.question = seat, question


def _declare(seats, turn, move):
    action, rival = mv.action_of(move), mv.rival_of(move)
    target = NONE if rival == NONE else kn.after(seats, turn.actor, rival)
    kn.note_action(seats, turn, action, target)
    seats[turn.actor].coins -= mv.COST[action]
    if turn.claim == NONE:
        _claim_stands(seats, turn)
    else:
        _invite_challenge(seats, turn, turn.actor)


def _invite_challenge(seats, turn, previous):
    seat = kn.after(seats, previous)
    if seat == kn.claimant(turn):
        _claim_stands(seats, turn)
    elif seat == turn.target and turn.blocker == NONE and kn.after(seats, seat) == turn.actor:
        _ask(turn, seat, mv.ASK_RESPOND)
    else:
        _ask(turn, seat, mv.ASK_CHALLENGE)


def _prove(me, turn, shown):
    kn.note_proof(me, turn.claim, shown)
    if shown:
        me.hand[turn.claim] -= 1
        turn.deck[turn.claim] += 1
        _draw(me, turn, 1)
    _ask(turn, turn.challenger if shown else turn.asked, mv.ASK_LOSE)


def _lose(seats, turn, card):
    loser, challenger = turn.asked, turn.challenger
    seats[loser].hand[card] -= 1
    kn.note_loss(seats[loser], turn, card)
    if not kn.rivals(seats):
        _ask(turn, NONE, OVER)
    elif challenger == NONE:
        _end_turn(seats, turn)
    elif loser == turn.blocker or (loser == turn.target and not turn.block_after_challenge):
        _take_effect(seats, turn)
    elif loser == challenger:
        _claim_stands(seats, turn)
    else:
        seats[turn.actor].coins += mv.COST[turn.action]
        _end_turn(seats, turn)


def _claim_stands(seats, turn):
    blocker = kn.after(seats, turn.actor) if turn.target == NONE else turn.target
    if turn.blocker != NONE:
        _end_turn(seats, turn)
    elif BLOCKABLE[turn.action] and seats[blocker].influence:
        _ask(turn, blocker, mv.ASK_BLOCK)
    else:
        _take_effect(seats, turn)


def _block(seats, turn, move):
    if move != mv.PASS:
        kn.note_block(seats, turn, turn.asked, move - mv.BLOCK)
        _invite_challenge(seats, turn, turn.asked)
        return
    kn.note_no_block(seats[turn.asked], turn)
    following = kn.after(seats, turn.asked)
    if turn.target == NONE and following != turn.actor:
        _ask(turn, following, mv.ASK_BLOCK)
    else:
        _take_effect(seats, turn)


def _take_effect(seats, turn):
    actor = seats[turn.actor]
    if turn.action == mv.EXCHANGE:
        _draw(actor, turn, 2)
        _ask(turn, turn.actor, mv.ASK_KEEP)
    elif turn.action > mv.STEAL and seats[turn.target].influence:
        _ask(turn, turn.target, mv.ASK_LOSE)
    else:
        actor.coins += mv.GAIN[turn.action]
        if turn.action == mv.STEAL:
            taken = min(2, seats[turn.target].coins)
            actor.coins += taken
            seats[turn.target].coins -= taken
        _end_turn(seats, turn)


def _keep(me, turn, hand):
    first, second = mv.HANDS[hand]
    for card in range(CARDS):
        kept = (card == first) + (card == second)
        turn.deck[card] += me.hand[card] - kept
        me.hand[card] = kept
    kn.note_exchange(me)


def _end_turn(seats, turn):
    kn.note_turn(turn, kn.after(seats, turn.actor))
    _ask(turn, turn.actor, mv.ASK_ACTION)


def _draw(seat, turn, count):
    for _ in range(count):
        size = 0
        for card in range(CARDS):
            size += turn.deck[card]
        place, card = int(fraction(turn) * size), 0
        while place >= turn.deck[card]:
            place -= turn.deck[card]
            card += 1
        turn.deck[card] -= 1
        seat.hand[card] += 1
