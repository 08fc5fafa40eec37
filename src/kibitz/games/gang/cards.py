"""The cards, hands and options of The Gang.

A card is written as its rank and suit, such as "Tc" for the ten of clubs.
"""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import combinations

from pydantic import Field

from kibitz.core import Options, listing

Cards = tuple[str, ...]

_RANKS = {rank: rank for rank in "23456789"}
_RANKS |= {"T": "10", "J": "jack", "Q": "queen", "K": "king", "A": "ace"}
_SUITS = {"c": "clubs", "d": "diamonds", "h": "hearts", "s": "spades"}
DECK = tuple(rank + suit for rank in _RANKS for suit in _SUITS)
"""All 52 cards, ordered so that a card's index is its number in the phevaluator library."""
_NUMBERS = {card: number for number, card in enumerate(DECK)}

# The phevaluator library ranks poker hands from 1 (best) to 7462 (worst). This table gives the
# worst rank that each kind of hand can have.
_WORST_OF_KIND = {
    "a straight flush": 10,
    "four of a kind": 166,
    "a full house": 322,
    "a flush": 1599,
    "a straight": 1609,
    "three of a kind": 2467,
    "two pair": 3325,
    "one pair": 6185,
    "a high card": 7462,
}


class GangOptions(Options):
    seats: int = Field(4, ge=2, le=6, description="Players at the table, 2 to 6.")
    rounds: int = Field(
        50, ge=1, le=500, description="The team loses if the game outlasts this many rounds."
    )


def spoken(cards: Iterable[str]) -> str:
    return listing(f"{_RANKS[rank]} of {_SUITS[suit]}" for rank, suit in map(tuple, cards))


def strength(board: Cards, hand: Cards) -> int:
    """Returns the strength of the best five-card poker hand that `board` and `hand` can make.

    A higher number is a stronger hand, and equal numbers are a tie.
    """
    from phevaluator import evaluate_7cards

    return -int(evaluate_7cards(*board, *hand))


def kind_of(hand_strength: int) -> str:
    return next(kind for kind, worst in _WORST_OF_KIND.items() if -hand_strength <= worst)


# The cache takes about 100 kB for each board. It holds enough boards for all the matches that a run
# plays at once.
@lru_cache(maxsize=128)
def possible_hands(board: Cards) -> Mapping[Cards, int]:
    """Maps each of the 1,081 two-card hands that are possible with this board to its strength."""
    from phevaluator import evaluate_7cards

    a, b, c, d, e = (_NUMBERS[card] for card in board)
    unseen = [card for card in DECK if card not in board]
    return {
        pair: -evaluate_7cards(a, b, c, d, e, _NUMBERS[pair[0]], _NUMBERS[pair[1]])
        for pair in combinations(unseen, 2)
    }


@lru_cache(maxsize=128)
def distinct_strengths(board: Cards) -> tuple[int, ...]:
    """Returns every different strength that a hand can have with this board, weakest first."""
    return tuple(sorted(set(possible_hands(board).values())))
