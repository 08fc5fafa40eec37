"""Defines Catan's cards and pieces, the resources that each purchase takes, and the game's
options.
"""

from functools import lru_cache

from pydantic import Field

from kibitz.core import Options, listing

RESOURCES = ("wood", "brick", "wool", "grain", "ore")
KINDS = range(len(RESOURCES))
Cards = tuple[int, ...]
"""A count of cards for each resource, in the order of `RESOURCES`."""

NOTHING: Cards = (0, 0, 0, 0, 0)
BANK: Cards = (19, 19, 19, 19, 19)
ROAD: Cards = (1, 1, 0, 0, 0)
SETTLEMENT: Cards = (1, 1, 1, 1, 0)
CITY: Cards = (0, 0, 0, 2, 3)
DEVELOPMENT: Cards = (0, 0, 1, 1, 1)
MAX_ROADS, MAX_SETTLEMENTS, MAX_CITIES = 15, 5, 4

KNIGHT, VICTORY_POINT = "Knight", "Victory Point"
ROAD_BUILDING, YEAR_OF_PLENTY, MONOPOLY = "Road Building", "Year of Plenty", "Monopoly"
DECK = (KNIGHT,) * 14 + (VICTORY_POINT,) * 5 + (ROAD_BUILDING, YEAR_OF_PLENTY, MONOPOLY) * 2

LONGEST_ROAD, LARGEST_ARMY = "Longest Road", "Largest Army"
LEAST_ROAD, LEAST_ARMY = 5, 3
SAFE_HAND = 7
TO_WIN = 10
MAX_WORDS = 400
"""The most characters of talk that a seat may add to one answer."""


class CatanOptions(Options):
    seats: int = Field(4, ge=3, le=4, description="Players at the table.")
    offers: int = Field(
        2, ge=0, le=5, description="Offers to other seats in one turn. 0 leaves only the bank."
    )
    talk: bool = Field(True, description="Whether a seat may say a few words with any answer.")
    max_turns: int = Field(
        200, ge=1, le=1000, description="After this many turns in all, seats are placed by points."
    )


@lru_cache(maxsize=256)
def only(kind: int, count: int = 1) -> Cards:
    """Makes a hand of `count` cards of one resource, whose index in `RESOURCES` is `kind`."""
    return (*NOTHING[:kind], count, *NOTHING[kind + 1 :])


# The next three functions are written out in full, which is several times quicker than a loop. A
# game spends most of its time in them.
def plus(a: Cards, b: Cards) -> Cards:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4]


def minus(a: Cards, b: Cards) -> Cards:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3], a[4] - b[4]


def covers(a: Cards, b: Cards) -> bool:
    return a[0] >= b[0] and a[1] >= b[1] and a[2] >= b[2] and a[3] >= b[3] and a[4] >= b[4]


def beyond(a: Cards, b: Cards) -> Cards:
    """The cards left in `a` after taking away `b`, with no count going below zero."""
    left = minus(a, b)
    return left if covers(a, b) else tuple([count if count > 0 else 0 for count in left])


def counted(cards: Cards) -> list[str]:
    return [f"{count} {kind}" for kind, count in zip(RESOURCES, cards, strict=True) if count]


@lru_cache(maxsize=8192)
def spelled(cards: Cards) -> str:
    """Puts cards into words, such as "2 wood and 1 ore"."""
    return listing(counted(cards)) or "nothing"


def some(count: int, thing: str) -> str:
    return f"{count} {thing}" if count == 1 else f"{count} {thing}s"
