"""What a seat knows when it is asked a question, held as plain numbers.

The script that trains the grader compiles these functions with Numba, along with those of `moves`,
`styles` and `features`, and passes them NumPy records with the same fields. That is why they use
only plain loops.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kibitz.core import Decision, Event, View
from kibitz.games.coup import events as ev
from kibitz.games.coup import moves as mv
from kibitz.games.coup.cards import CHARACTERS, COPIES, CoupOptions
from kibitz.games.coup.moves import CARDS, NONE
from kibitz.games.coup.state import CoupState


def _by_card() -> list[int]:
    return [0] * CARDS


@dataclass(slots=True)
class Seat:
    coins: int = 0
    influence: int = 2
    hand: list[int] = field(default_factory=_by_card)
    """How many of each character the seat holds. It is filled in only for the seat being asked."""

    # These fields are evidence about the cards that the seat holds now.
    claimed: list[int] = field(default_factory=_by_card)
    unused: list[int] = field(default_factory=_by_card)
    """For each character, how often the seat could have gained by claiming it, but did not."""
    conceded: list[int] = field(default_factory=_by_card)
    exchanged: int = 0

    # These fields count what the seat has done over the whole match.
    turns: int = 0
    claims: int = 0
    contradictions: int = 0
    caught: int = 0
    proved: int = 0
    challenges: int = 0
    passes: int = 0


@dataclass(slots=True)
class Turn:
    asked: int = NONE
    question: int = NONE
    actor: int = NONE
    action: int = NONE
    target: int = NONE
    blocker: int = NONE
    claim: int = NONE
    """The character last claimed in this turn: the blocker's if there is one, or else the
    actor's.
    """
    challenger: int = NONE
    """The seat that is challenging.

    It goes back to NONE once the loser of the challenge has given up a card.
    """
    block_after_challenge: int = 1
    face_up: list[int] = field(default_factory=_by_card)


Seats = Sequence[Seat]


def known(view: View[CoupState], decision: Decision) -> tuple[Seats, Turn]:
    assert isinstance(view.options, CoupOptions)
    seats = [Seat(coins) for coins in view.state.coins]
    turn = Turn(view.seat, mv.QUESTIONS.index(decision.kind))
    turn.block_after_challenge = view.options.block_after_challenge
    for event in view.events:
        _hear(seats, turn, event)
    for card in view.state.hands[view.seat]:
        seats[view.seat].hand[CHARACTERS.index(card)] += 1
    return seats, turn


def _hear(seats: Seats, turn: Turn, event: Event) -> None:
    if isinstance(event, ev.Unchallenged):
        seats[event.seat].passes += 1
    elif isinstance(event, ev.TurnBegan):
        note_turn(turn, event.seat)
    elif isinstance(event, ev.Declared):
        target = NONE if event.target is None else event.target
        note_action(seats, turn, mv.VERBS.index(event.action), target)
    elif isinstance(event, ev.Unblocked):
        note_no_block(seats[event.seat], turn)
    elif isinstance(event, ev.Blocked):
        note_block(seats, turn, event.seat, CHARACTERS.index(event.card))
    elif isinstance(event, ev.Challenged):
        note_challenge(seats, turn, event.seat)
    elif isinstance(event, ev.Showed | ev.Conceded):
        note_proof(seats[event.seat], turn.claim, isinstance(event, ev.Showed))
    elif isinstance(event, ev.Lost):
        note_loss(seats[event.seat], turn, CHARACTERS.index(event.card))
    elif isinstance(event, ev.Exchanged):
        note_exchange(seats[event.seat])


def note_turn(turn: Turn, actor: int) -> None:
    turn.actor = actor
    turn.action = turn.target = turn.blocker = turn.claim = turn.challenger = NONE


def note_action(seats: Seats, turn: Turn, action: int, target: int) -> None:
    turn.action, turn.target = action, target
    seats[turn.actor].turns += 1
    if mv.CLAIM[action] != NONE:
        _note_claim(seats[turn.actor], turn, mv.CLAIM[action])
    elif action != mv.COUP:
        seats[turn.actor].unused[mv.DUKE] += 1


def note_block(seats: Seats, turn: Turn, blocker: int, card: int) -> None:
    turn.blocker = blocker
    _note_claim(seats[blocker], turn, card)


def _note_claim(seat: Seat, turn: Turn, card: int) -> None:
    turn.claim = card
    seat.claims += 1
    if not fits_story(seat, card):
        seat.contradictions += 1
    seat.claimed[card] += 1


def note_no_block(seat: Seat, turn: Turn) -> None:
    for card in range(CARDS):
        if mv.BLOCKS[turn.action][card]:
            seat.unused[card] += 1


def note_challenge(seats: Seats, turn: Turn, challenger: int) -> None:
    turn.challenger = challenger
    seats[challenger].challenges += 1


def note_proof(seat: Seat, card: int, shown: bool) -> None:
    seat.claimed[card] = 0
    if shown:
        seat.proved += 1
        _note_draw(seat)
    else:
        seat.caught += 1
        seat.conceded[card] = 1


def note_loss(seat: Seat, turn: Turn, card: int) -> None:
    seat.influence -= 1
    seat.claimed[card] = 0
    turn.face_up[card] += 1
    turn.challenger = NONE


def note_exchange(seat: Seat) -> None:
    _note_draw(seat)
    seat.exchanged = 1
    for card in range(CARDS):
        seat.claimed[card] = 0


def _note_draw(seat: Seat) -> None:
    seat.exchanged = 0
    for card in range(CARDS):
        seat.unused[card] = seat.conceded[card] = 0


def fits_story(seat: Seat, card: int) -> bool:
    """Whether a claim to `card` would be consistent with the seat's earlier claims and play."""
    if seat.claimed[card]:
        return True
    return story(seat) < seat.influence and seat.unused[card] + seat.conceded[card] == 0


def story(seat: Seat) -> int:
    """How many different characters the seat currently claims to hold."""
    count = 0
    for card in range(CARDS):
        count += seat.claimed[card] > 0
    return count


def suspicion(seat: Seat) -> float:
    """Estimates the fraction of claims that the seat challenges. With no evidence it is 1 in 8."""
    return (seat.challenges + 0.25) / (seat.challenges + seat.passes + 2)


def claimant(turn: Turn) -> int:
    return turn.actor if turn.blocker == NONE else turn.blocker


def after(seats: Seats, seat: int, skipped: int = 0) -> int:
    """The next living seat clockwise from `seat`, after passing over `skipped` living seats."""
    while skipped >= 0:
        seat = seat + 1 if seat + 1 < len(seats) else 0
        skipped -= seats[seat].influence > 0
    return seat


def rivals(seats: Seats) -> int:
    """How many opponents a living seat has left."""
    count = -1
    for at in range(len(seats)):
        count += seats[at].influence > 0
    return count


def unseen(seats: Seats, turn: Turn, card: int) -> int:
    """How many copies of `card` are neither face up nor in the hand of the seat being asked."""
    return COPIES - turn.face_up[card] - seats[turn.asked].hand[card]


def holds(seats: Seats, turn: Turn, rival: int, card: int, credence: float) -> float:
    """Estimates the chance that `rival` holds `card`.

    `credence` is how many times likelier a card becomes when the rival claims it. It is reduced for
    a rival who has made contradictory claims or been caught bluffing.
    """
    seat = seats[rival]
    credence = 1 + (credence - 1) / (1 + seat.contradictions + 2 * seat.caught)
    total = squares = pairs = own = 0.0
    for each in range(CARDS):
        copies = unseen(seats, turn, each)
        weight = copies * (credence if seat.claimed[each] else 1.0)
        weight /= 1 + 4 * seat.unused[each] + 30 * seat.conceded[each]
        total += weight
        squares += weight * weight
        pairs += weight * (copies - 1) / 2
        if each == card:
            own = weight
    if seat.influence == 1:
        return own / total
    having = own * (total - own) + own * (unseen(seats, turn, card) - 1) / 2
    return having / ((total * total - squares) / 2 + pairs)
