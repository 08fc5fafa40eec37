"""A game of Catan from a set position, with loaded dice.

The island, with the corners of its first two rows of hexes:

            1       2       3
        4       5       6       7          A grain 5   B wood 10   C wool 8
        8       9      10      11
    12     13      14      15      16      D ore 2     E wool 9    F wood 3    G ore 4
    17     18      19      20      21
                                           H wool 6    I grain 4   J wool 11   K brick 6  L brick 11
                                           M grain 3   N desert    O grain 5   P wood 12
                                           Q ore 8     R brick 10  S wood 9
"""

from dataclasses import replace
from itertools import pairwise

import pytest

from kibitz import Match
from kibitz.core import EVERYONE, REFEREE, BadReply, Chance, name, seat_of
from kibitz.games import find
from kibitz.games.catan import events as ev
from kibitz.games.catan import rules
from kibitz.games.catan.board import HEXES, Hex, Port
from kibitz.games.catan.cards import CITY, DECK, DEVELOPMENT, RESOURCES

CATAN = find("catan")
ANN, BO, CY, DI = range(4)
_LANDS = (
    "grain 5, wood 10, wool 8, ore 2, wool 9, wood 3, ore 4, wool 6, grain 4, wool 11, brick 6, "
    "brick 11, grain 3, desert 0, grain 5, wood 12, ore 8, brick 10, wood 9"
)
BOARD = ev.BoardLaid(
    tuple(
        Hex(letter, land.split()[0], int(land.split()[1]))
        for letter, land in zip(HEXES, _LANDS.split(", "), strict=True)
    ),
    (Port((1, 4), "grain"), Port((11, 16), "ore"), Port((27, 33), "any")),
)


def cards(text):
    """ "2 wood 1 ore" as counts."""
    words = text.split()
    counts = dict(zip(words[1::2], map(int, words[::2]), strict=True))
    return tuple(counts.get(resource, 0) for resource in RESOURCES)


def _pieces(seat, text):
    for word in text.split():
        if "-" in word:
            for edge in pairwise(map(int, word.split("-"))):
                yield ev.RoadBuilt(seat, tuple(sorted(edge)))
        else:
            yield ev.Settled(seat, int(word.strip("*")))
        if word.endswith("*"):
            yield from (ev.Collected(seat, CITY), ev.CityBuilt(seat, int(word[:-1])))


class Scene:
    """`Scene("9 5-9-14, 20*")`: Ann has a settlement and two roads, and Bo a city.

    Hands and development cards are also by seat. Once `dice` run out, every roll is 12.
    """

    def __init__(self, pieces="", hands="", held="", *, dice=(), deck=(), then=(), **options):
        async def play(table):
            table.tell(BOARD, to=EVERYONE)
            for seat, text in enumerate(pieces.split(",")):
                for event in _pieces(seat, text):
                    table.tell(event, to=EVERYONE)
            for seat, titles in enumerate(held.split(",")):
                for title in titles.split():
                    table.tell(ev.Collected(seat, DEVELOPMENT), to=EVERYONE)
                    table.tell(ev.Bought(seat), to=EVERYONE)
                    table.tell(ev.Drew(seat, title.replace("_", " ")), to=seat)
            for seat, hand in enumerate(hands.split(",")):
                table.tell(ev.Collected(seat, cards(hand)), to=EVERYONE)
            for event in then:
                table.tell(event, to=EVERYONE)
            table.tell(ev.Shuffled((*deck, *DECK)), to=REFEREE)
            return await rules.take_turns(table)

        totals = iter(dice)

        class Loaded(Chance):
            def below(self, limit):
                total = next(totals, 12)
                first = min(6, total - 1)
                return 6 * (first - 1) + total - first - 1

        def chance(seed, stream):
            return (Loaded if stream == "dice" else Chance)(seed, stream)

        self.match = Match(replace(CATAN, play=play), "", options, chance=chance)
        self.state = self.match.state

    def play(self, *answers):
        """Each is a name and what follows "Answer:", as in "Ann road 9-14; end"."""
        for answer in answers:
            who, line = answer.split(" ", 1)
            asked = self.match.pending[seat_of(who)]
            self.match.submit(asked.seat, asked.read(f"Answer: {line}"))
        return self

    def end_turns(self, count):
        for _ in range(count):
            if self.asked.kind == "roll":
                self.match.submit(self.asked.seat, "roll")
            self.match.submit(self.asked.seat, "end")
        return self

    def refusal(self, line):
        with pytest.raises(BadReply) as refused:
            self.asked.read(f"Answer: {line}")
        assert refused.value.kind == "illegal"
        assert line not in self.asked.options
        return str(refused.value)

    def options(self, verb):
        return [option for option in self.asked.options if option.startswith(verb)]

    @property
    def asked(self):
        return next(iter(self.match.pending.values()))

    @property
    def next(self):
        return [f"{name(seat)} {asked.kind}" for seat, asked in self.match.pending.items()]

    @property
    def hands(self):
        return self.state.hands

    @property
    def events(self):
        return [told.event for told in self.match.log]
