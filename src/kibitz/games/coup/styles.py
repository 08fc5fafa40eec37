"""Coup bots that share one method and differ only in a `Style`, a set of numbers for their habits.

The grader is trained on matches between bots of many styles.
"""

from typing import NamedTuple

from kibitz.core import Bot, Chance, Decision, View
from kibitz.games.coup import knowledge as kn
from kibitz.games.coup import moves as mv
from kibitz.games.coup.bots import baseline
from kibitz.games.coup.knowledge import Seat, Seats, Turn
from kibitz.games.coup.moves import CARDS, NONE
from kibitz.games.coup.state import CoupState

# These bots measure every value in coins.
NEVER = -100.0
_CARD = 7.0
_WORTH = (5.0, 3.5, 4.0, 2.0, 3.0)


class Style(NamedTuple):
    bluffing: float = -0.5
    """A bonus, in coins, that the bot gives to an action that claims a card which it does not
    hold.
    """
    false_blocking: float = -1.0
    caution: float = 1.0
    """A multiplier on the bot's estimate of the chance that its bluff will be challenged."""
    doubting: float = 0.0
    """A bonus, in coins, that the bot gives to making a challenge."""
    counting: float = 1.0
    """How far the bot's challenges follow the evidence.

    At 1 it relies on its estimate that a claim is false, and at 0 it takes every claim to be false
    one time in four.
    """
    credence: float = 8.0
    """When a rival claims a card, the bot treats that card as this many times likelier to be in the
    rival's hand.
    """
    self_interest: float = 1.0
    """How reluctant the bot is to challenge when other rivals would share the gain.

    It counts most when the bot is neither the actor nor the target.
    """
    desperation: float = 8.0
    """A bonus, in coins, that the bot gives to a challenge or a false block when it is about to
    lose anyway.
    """
    killing: float = 0.0
    couping: float = 0.0
    stealing: float = 0.0
    exchanging: float = 0.0
    aid: float = 0.0
    envy: float = 1.0
    """Above 0 the bot prefers to attack the strongest rival, and below 0 the weakest."""
    defence: float = 0.0
    """A bonus, in coins, that the bot adds to the value of holding a Contessa or an Ambassador."""
    noise: float = 1.0
    """The bot adds a random number of coins, up to this many, to the value of each option."""
    slips: float = 0.0
    """The fraction of decisions in which the bot picks an option at random."""


STYLES = {
    "honest": Style(bluffing=NEVER, false_blocking=NEVER, desperation=0),
    "bluffer": Style(bluffing=0.5, false_blocking=1, caution=0.1, noise=1.5),
    "doubter": Style(doubting=3.5, self_interest=0, noise=3),
    "trusting": Style(doubting=NEVER),
    "hoarder": Style(bluffing=-3, killing=NEVER, couping=NEVER, stealing=-2, defence=2),
}


def styled(style: Style) -> Bot[CoupState]:
    def bot(view: View[CoupState], decision: Decision, chance: Chance) -> str:
        if decision.options is None or decision.forced:
            return baseline(view, decision, chance)
        if chance.fraction() < style.slips:
            return chance.pick(decision.options)
        seats, turn = kn.known(view, decision)
        rivals = view.state.after(view.seat)

        def liking(option: str) -> float:
            move = mv.number_of(option, rivals)
            return appeal(seats, turn, style, move) + style.noise * chance.fraction()

        return max(decision.options, key=liking)

    return bot


def appeal(seats: Seats, turn: Turn, style: Style, move: int) -> float:
    """How much a bot with this style likes `move`, measured in coins."""
    me = seats[turn.asked]
    if move < mv.PASS:
        return _action(seats, turn, style, move)
    if move == mv.CHALLENGE:
        return _challenge(seats, turn, style)
    if move == mv.CONCEDE:
        return NEVER
    if move >= mv.KEEP:
        first, second = mv.HANDS[move - mv.KEEP]
        extra = 0.0 if second in (NONE, first) else _worth(me, style, second)
        return _worth(me, style, first) + extra
    if move >= mv.LOSE:
        return -_worth(me, style, move - mv.LOSE)
    if move >= mv.BLOCK:
        return _block(seats, turn, style, move - mv.BLOCK)
    return 0.0


def _worth(me: Seat, style: Style, card: int) -> float:
    defensive = card in (mv.CONTESSA, mv.AMBASSADOR)
    return _WORTH[card] + (me.claimed[card] > 0) + (style.defence if defensive else 0.0)


def _action(seats: Seats, turn: Turn, style: Style, move: int) -> float:
    action, me = mv.action_of(move), seats[turn.asked]
    target = NONE if action < mv.STEAL else kn.after(seats, turn.asked, mv.rival_of(move))
    if action == mv.FOREIGN_AID:
        worth = mv.GAIN[action] + 0.0
        for skipped in range(kn.rivals(seats)):
            worth *= _lands(seats, turn, style, action, kn.after(seats, turn.asked, skipped))
        worth += style.aid
    elif action == mv.EXCHANGE:
        earns = me.hand[mv.DUKE] + me.hand[mv.CAPTAIN] > 0
        worth = style.exchanging + (0.0 if earns else 1.8) - me.exchanged
    elif target == NONE:
        worth = mv.GAIN[action] + 0.0
    else:
        worth = _attack(seats, turn, style, action, target)
    card = mv.CLAIM[action]
    if card == NONE or me.hand[card]:
        return worth
    caught = min(1.0, style.caution * _risk(seats, turn, card, target))
    return (1 - caught) * worth - caught * _CARD * (3 - me.influence) + style.bluffing


def _attack(seats: Seats, turn: Turn, style: Style, action: int, target: int) -> float:
    victim, rivals = seats[target], kn.rivals(seats)
    lands = _lands(seats, turn, style, action, target)
    threat = style.envy * (5 * victim.influence + victim.coins - 10) / 4
    if action == mv.STEAL:
        return min(2, victim.coins) * lands * (1 + 1 / rivals) + style.stealing + threat / 8
    final = rivals == 1 and victim.influence == 1
    prize = (_CARD * (3 if final else 1.3) + threat) * lands - 0.5 * mv.COST[action]
    return prize + (style.couping if action == mv.COUP else style.killing)


def _lands(seats: Seats, turn: Turn, style: Style, action: int, blocker: int) -> float:
    """Estimates the chance that `blocker` holds no card that blocks `action`."""
    lands = 1.0
    for card in range(CARDS):
        if mv.BLOCKS[action][card]:
            lands *= 1 - kn.holds(seats, turn, blocker, card, style.credence)
    return lands


def _risk(seats: Seats, turn: Turn, card: int, victim: int) -> float:
    """The chance that a false claim is challenged."""
    if not kn.unseen(seats, turn, card):
        return 1.0
    doubt = (1 + turn.face_up[card]) * (0.8 if kn.fits_story(seats[turn.asked], card) else 2.0)
    safe = 1.0
    for skipped in range(kn.rivals(seats)):
        rival = kn.after(seats, turn.asked, skipped)
        safe *= 1 - min(0.95, kn.suspicion(seats[rival]) * doubt * (1 + (rival == victim)))
    return 1 - safe


def _block(seats: Seats, turn: Turn, style: Style, card: int) -> float:
    me = seats[turn.asked]
    if me.hand[card]:
        return 2 * _CARD
    saved = 3.0 if turn.action == mv.ASSASSINATE else 2.0 if turn.action == mv.STEAL else 0.7
    caught = min(1.0, style.caution * _risk(seats, turn, card, turn.actor))
    worth = (1 - caught) * saved - caught * _CARD + style.false_blocking
    if turn.action == mv.ASSASSINATE and me.influence == 1:
        return worth + style.desperation
    return worth


def _challenge(seats: Seats, turn: Turn, style: Style) -> float:
    me, rivals = seats[turn.asked], kn.rivals(seats)
    false = 1 - kn.holds(seats, turn, kn.claimant(turn), turn.claim, style.credence)
    if not kn.unseen(seats, turn, turn.claim) and style.counting > 0.3:
        return 3 * _CARD + style.doubting
    false = style.counting * false + (1 - style.counting) * 0.25
    worth = _CARD * (2 * false - 1) + style.doubting - 0.5 * (me.influence == 1)
    if rivals > 1:
        involved = turn.asked in (turn.actor, turn.target)
        worth -= style.self_interest * (0.3 if involved else 1.5)
    if turn.asked == turn.target:
        for card in range(CARDS):
            if mv.BLOCKS[turn.action][card] and me.hand[card]:
                return worth - _CARD
    if me.influence == 1 and turn.blocker == NONE:
        stabbed = turn.action == mv.ASSASSINATE and turn.asked == turn.target
        outrun = rivals == 1 and seats[turn.actor].coins + mv.GAIN[turn.action] >= mv.COST[mv.COUP]
        if stabbed or (outrun and me.coins < mv.COST[mv.COUP]):
            return worth + style.desperation
    return worth
