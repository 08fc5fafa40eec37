"""Numbers Coup's cards, actions and options, for use by the grader and by the bots in `styles`."""

from itertools import combinations_with_replacement

from kibitz.games.coup.asks import read_action
from kibitz.games.coup.cards import ACTIONS, CHARACTERS

NONE = -1
MAX_RIVALS = 5
CARDS = len(CHARACTERS)
DUKE, ASSASSIN, CAPTAIN, AMBASSADOR, CONTESSA = range(CARDS)

VERBS = tuple(ACTIONS)
INCOME, FOREIGN_AID, TAX, EXCHANGE, STEAL, ASSASSINATE, COUP = range(len(VERBS))
COST = tuple(action.cost for action in ACTIONS.values())
GAIN = tuple(action.gain for action in ACTIONS.values())
CLAIM = tuple(CHARACTERS.index(a.claim) if a.claim else NONE for a in ACTIONS.values())
BLOCKS = tuple(tuple(card in a.blocked_by for card in CHARACTERS) for a in ACTIONS.values())

QUESTIONS = ("action", "challenge", "respond", "block", "prove", "lose", "keep")
ASK_ACTION, ASK_CHALLENGE, ASK_RESPOND, ASK_BLOCK, ASK_PROVE, ASK_LOSE, ASK_KEEP = range(7)

HANDS = (
    *((card, NONE) for card in range(CARDS)),
    *combinations_with_replacement(range(CARDS), 2),
)

# Every possible move has a number, and the actions come first. An action with a target has one
# number for each living rival, counting clockwise.
PASS = STEAL + 3 * MAX_RIVALS
CHALLENGE, SHOW, CONCEDE, BLOCK = range(PASS + 1, PASS + 5)
LOSE = BLOCK + CARDS
KEEP = LOSE + CARDS
MOVES = KEEP + len(HANDS)

_NAMED = {
    "pass": PASS,
    "challenge": CHALLENGE,
    "show": SHOW,
    "concede": CONCEDE,
    **{f"block {name}": BLOCK + card for card, name in enumerate(CHARACTERS)},
    **{f"lose {name}": LOSE + card for card, name in enumerate(CHARACTERS)},
    **{
        " ".join(["keep", *(CHARACTERS[card] for card in hand if card != NONE)]): KEEP + at
        for at, hand in enumerate(HANDS)
    },
}


def number_of(option: str, rivals: list[int]) -> int:
    if option in _NAMED:
        return _NAMED[option]
    verb, target = read_action(option)
    if target is None:
        return VERBS.index(verb)
    return STEAL + (VERBS.index(verb) - STEAL) * MAX_RIVALS + rivals.index(target)


def action_of(move: int) -> int:
    return move if move < STEAL else STEAL + (move - STEAL) // MAX_RIVALS


def rival_of(move: int) -> int:
    """Which living rival an action is aimed at, counting clockwise from 0."""
    return NONE if move < STEAL else (move - STEAL) % MAX_RIVALS


def claim_of(move: int) -> int:
    """The card that a move claims."""
    if move < PASS:
        return CLAIM[action_of(move)]
    return move - BLOCK if BLOCK <= move < LOSE else NONE
