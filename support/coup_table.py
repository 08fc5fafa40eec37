"""A stacked game of Coup, played from a script."""

from dataclasses import replace

from kibitz.core import EVERYONE, name
from kibitz.games import find
from kibitz.games.coup import events as ev
from kibitz.testing import stacked

COUP = find("coup")
ANN, BO, CY, DI = range(4)


class Scene:
    """`Scene("Duke Duke, Captain -Contessa")` deals two hands; Bo's Contessa is already lost."""

    def __init__(self, hands, *, coins=(), deck="", seed="", **options):
        dealt = [hand.split() for hand in hands.split(",")]
        top = [card.lstrip("-") for hand in dealt for card in hand] + deck.split()

        async def play(table):
            tell = table.tell

            def tell_after_set_up(event, *, to):
                if event == ev.TurnBegan(ANN, 1):
                    for seat, count in enumerate(coins):
                        tell(ev.Gained(seat, count - table.state.coins[seat]), to=EVERYONE)
                    for seat, hand in enumerate(dealt):
                        for card in hand:
                            if card.startswith("-"):
                                tell(ev.Lost(seat, card[1:]), to=EVERYONE)
                tell(event, to=to)

            table.tell = tell_after_set_up
            return await COUP.play(table)

        self.match = stacked(replace(COUP, play=play), top, seed, seats=len(dealt), **options)
        self.state = self.match.state

    def play(self, script):
        """Each step of "Ann tax, Bo pass" must be the next choice. Forced reveals are left out."""
        for step in filter(None, script.split(", ")):
            who, action = step.split(" ", 1)
            assert name(self.asked.seat) == who, f"{step}: {self.asked}"
            self.match.submit(self.asked.seat, action)
            while self.match.pending and self.asked.secret and self.asked.forced:
                self.match.submit(self.asked.seat, self.asked.options[0])
        return self

    @property
    def asked(self):
        (decision,) = self.match.pending.values()
        return decision

    @property
    def next(self):
        return self.asked.seat, self.asked.kind

    @property
    def cards(self):
        return [len(hand) for hand in self.state.hands]

    @property
    def coins(self):
        return self.state.coins

    @property
    def events(self):
        return [told.event for told in self.match.log]
