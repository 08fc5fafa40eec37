"""The inputs and outputs of the grader's neural network.

The input is a row of numbers that describes what one seat knows.
"""

from collections.abc import MutableSequence

from kibitz.games.coup import knowledge as kn
from kibitz.games.coup import moves as mv
from kibitz.games.coup.cards import MUST_COUP
from kibitz.games.coup.knowledge import Seats, Turn
from kibitz.games.coup.moves import CARDS, NONE

Row = MutableSequence[float]
_CREDENCE = 6.0
_TABLE, _CLAIM, _SEAT = 48, 12, 36
WIDTH = _TABLE + _CLAIM + _SEAT * (1 + mv.MAX_RIVALS)

OUTPUTS = BEST, TYPICAL, HABIT, ODDS = range(4)
"""The network's four kinds of output. Each kind has one logit for every move.

BEST and TYPICAL estimate the fraction of its living rivals that the seat will outlast after the
move. BEST assumes that it then plays as well as it can, and TYPICAL that it plays like an average
bot from `styles`. HABIT is how often those bots make the move. ODDS is the chance that a challenge
finds the claim false or, for a move that makes a claim, that it is challenged.
"""


def describe(seats: Seats, turn: Turn, row: Row) -> None:
    """Writes the network's input into `row`, which must hold `WIDTH` zeros.

    The row describes the table, then the current claim, and then each living seat, clockwise from
    the seat that is being asked.
    """
    at = _table(seats, turn, row, 0)
    assert at == _TABLE
    if turn.claim != NONE:
        at = _claim(seats, turn, row, at)
        assert at == _TABLE + _CLAIM
    at, seat = _TABLE + _CLAIM, turn.asked
    for place in range(1 + kn.rivals(seats)):
        at = _seat(seats, turn, seat, row, at)
        assert at == _TABLE + _CLAIM + _SEAT * (place + 1)
        seat = kn.after(seats, seat)


def _table(seats: Seats, turn: Turn, row: Row, at: int) -> int:
    at = _one_of(row, at, turn.question, len(mv.QUESTIONS))
    at = _one_of(row, at, turn.action, len(mv.VERBS))
    at = _one_of(row, at, turn.claim, CARDS)
    at = _one_of(row, at, kn.rivals(seats) - 1, mv.MAX_RIVALS)
    for card in range(CARDS):
        at = _put(row, at, seats[turn.asked].hand[card] > 1)
        at = _put(row, at, turn.face_up[card] / 2)
        at = _put(row, at, kn.unseen(seats, turn, card) == 0)
        at = _put(row, at, kn.fits_story(seats[turn.asked], card))
    at = _put(row, at, turn.blocker != NONE)
    at = _put(row, at, turn.challenger != NONE)
    at = _put(row, at, turn.challenger == turn.asked)
    return _put(row, at, not turn.block_after_challenge)


def _claim(seats: Seats, turn: Turn, row: Row, at: int) -> int:
    """Writes the features of the current claim and of the seat that made it into `row`, starting at
    index `at`. Returns the next free index.
    """
    claimant, card = kn.claimant(turn), turn.claim
    seat = seats[claimant]
    at = _one_of(row, at, kn.unseen(seats, turn, card), 3)
    at = _put(row, at, _has(seats, turn, claimant, card))
    at = _put(row, at, seat.influence == 1)
    at = _put(row, at, seat.exchanged)
    at = _put(row, at, kn.story(seat) > seat.influence)
    at = _few(row, at, seat.claimed[card])
    at = _few(row, at, seat.unused[card] + 4 * seat.conceded[card])
    at = _few(row, at, seat.contradictions)
    at = _few(row, at, seat.caught)
    return _few(row, at, seat.proved)


def _seat(seats: Seats, turn: Turn, number: int, row: Row, at: int) -> int:
    seat = seats[number]
    at = _one_of(row, at, seat.influence - 1, 2)
    at = _put(row, at, seat.coins / 5)
    for enough in (2, 3, 4, 5, 7, MUST_COUP):
        at = _put(row, at, seat.coins >= enough)
    for card in range(CARDS):
        at = _put(row, at, _has(seats, turn, number, card))
        at = _few(row, at, 2 * seat.claimed[card])
        at = _few(row, at, 2 * seat.unused[card] + 8 * seat.conceded[card])
    at = _put(row, at, number == turn.actor)
    at = _put(row, at, number == turn.target)
    at = _put(row, at, number == turn.blocker)
    at = _put(row, at, seat.exchanged)
    at = _put(row, at, 2 * kn.suspicion(seat))
    at = _few(row, at, seat.passes / 2)
    at = _few(row, at, seat.challenges)
    at = _few(row, at, seat.turns / 2)
    at = _few(row, at, seat.claims / 2)
    at = _few(row, at, seat.contradictions)
    at = _few(row, at, seat.caught)
    return _few(row, at, seat.proved)


def _has(seats: Seats, turn: Turn, seat: int, card: int) -> float:
    if seat == turn.asked:
        return 1.0 if seats[seat].hand[card] else 0.0
    return kn.holds(seats, turn, seat, card, _CREDENCE)


def _put(row: Row, at: int, value: float) -> int:
    row[at] = value
    return at + 1


def _few(row: Row, at: int, count: float) -> int:
    """Writes a count into `row`, squashed to below 1.5, so that a long match cannot give inputs far
    larger than those that the network was trained on. Returns the next free index.
    """
    return _put(row, at, 1.5 * count / (count + 2))


def _one_of(row: Row, at: int, index: int, count: int) -> int:
    if 0 <= index < count:
        row[at + index] = 1
    return at + count
