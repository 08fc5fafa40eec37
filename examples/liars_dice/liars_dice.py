"""Liar's Dice, as a game that Kibitz knows nothing about."""

from dataclasses import dataclass
from math import comb

from pydantic import Field

from kibitz.core import (
    EVERYONE,
    Chance,
    Decision,
    Event,
    Game,
    Options,
    Outcome,
    Table,
    View,
    events_in,
    name,
)
from kibitz.kit.bots import random_bot

RULES = """# Liar's Dice
Each of {seats} players starts with {dice} dice. In each round everyone rolls in secret. Players
then take turns to bid on all the dice at the table: "bid 3 5" says that at least three of them show
a 5. No face is wild. A bid needs a higher count than the last, or the same count and a higher face.

Instead of bidding you may challenge the last bid, and all dice are shown. If the bid was true you
lose a die, and otherwise the bidder does. The loser, or the next player if the loser is out of
dice, starts the next round. Players are placed by how long they last."""


class DiceOptions(Options):
    seats: int = Field(default=3, ge=2, le=4, description="Players at the table.")
    dice: int = Field(default=2, ge=1, le=2, description="Dice that each starts with.")


@dataclass(frozen=True)
class Rolled(Event):
    seat: int
    faces: tuple[int, ...]

    def text(self) -> str:
        return f"You roll {' '.join(map(str, self.faces))}."


@dataclass(frozen=True)
class Bid(Event):
    seat: int
    count: int
    face: int

    def text(self) -> str:
        return f"{name(self.seat)} bids that at least {self.count} dice show a {self.face}."


@dataclass(frozen=True)
class Challenged(Event):
    closes_round = True
    seat: int
    faces: tuple[int, ...]
    loser: int

    def text(self) -> str:
        shown = " ".join(map(str, self.faces))
        return f"{name(self.seat)} challenges. The dice: {shown}. {name(self.loser)} loses a die."


class DiceState:
    def __init__(self, options: DiceOptions) -> None:
        self.dice = [options.dice] * options.seats
        self.cups: dict[int, tuple[int, ...]] = {}
        self.bid: Bid | None = None
        self.out: list[int] = []

    def apply(self, event: Event) -> None:
        match event:
            case Rolled(seat, faces):
                self.cups[seat] = faces
            case Bid():
                self.bid = event
            case Challenged(loser=loser):
                self.dice[loser] -= 1
                if not self.dice[loser]:
                    self.out.append(loser)
                self.cups, self.bid = {}, None


async def play(table: Table[DiceOptions, DiceState]) -> Outcome:
    state, seat, seats = table.state, 0, len(table.seats)
    while len(state.out) < seats - 1:
        for roller in (s for s in table.seats if state.dice[s]):
            faces = [
                table.chance("deal").shuffled(range(1, 7))[0] for _ in range(state.dice[roller])
            ]
            table.tell(Rolled(roller, tuple(sorted(faces))), to=roller)
        while state.cups:
            if not state.dice[seat]:
                seat = (seat + 1) % seats
            elif (answer := await table.ask(turn(state, seat))) != "challenge":
                table.tell(Bid(seat, *map(int, answer.split()[1:])), to=EVERYONE)
                seat = (seat + 1) % seats
            elif bid := state.bid:
                shown = tuple(sorted(face for cup in state.cups.values() for face in cup))
                loser = seat if shown.count(bid.face) >= bid.count else bid.seat
                table.tell(Challenged(seat, shown, loser), to=EVERYONE)
                seat = loser
    outlasted = [state.out.index(s) if s in state.out else seats - 1 for s in table.seats]
    return Outcome(tuple(count / (seats - 1) for count in outlasted), "last player with dice")


def turn(state: DiceState, seat: int) -> Decision:
    last = (state.bid.count, state.bid.face) if state.bid else (0, 0)
    bids = [(count, face) for count in range(1, sum(state.dice) + 1) for face in range(1, 7)]
    options = ["challenge"] if state.bid else []
    options += [f"bid {c} {f}" for c, f in bids if (c, f) > last]
    return Decision(seat, "turn", "It is your turn.", tuple(options))


def situation(view: View[DiceState]) -> str:
    cup = " ".join(map(str, view.state.cups.get(view.seat, ())))
    return f"You are {name(view.seat)}. You rolled {cup}, of {sum(view.state.dice)} dice in play."


def baseline(view: View[DiceState], decision: Decision, chance: Chance) -> str:
    """Does whatever is likeliest to be right, given its own dice."""
    state, cup = view.state, view.state.cups[view.seat]
    unseen = sum(state.dice) - len(cup)

    def odds(count: int, face: int) -> float:
        needed = range(max(0, count - cup.count(face)), unseen + 1)
        return float(sum(comb(unseen, hits) * 5 ** (unseen - hits) for hits in needed) / 6**unseen)

    def merit(option: str) -> float:
        if option == "challenge" and state.bid:
            return 1 - odds(state.bid.count, state.bid.face)
        return odds(*map(int, option.split()[1:]))

    return max(chance.shuffled(decision.options or ()), key=merit)


GAMES = [
    Game(
        name="liars_dice",
        title="Liar's Dice",
        summary="Bid on dice that you cannot see, or call the last bid a lie.",
        version=1,
        options=DiceOptions,
        state=DiceState,
        events=events_in(Rolled, Bid, Challenged),
        play=play,
        rulebook=lambda options: RULES.format(**options.model_dump()),
        situation=situation,
        bots={"random": random_bot, "baseline": baseline},
    )
]
