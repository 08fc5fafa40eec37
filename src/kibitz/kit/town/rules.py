"""The rules that Mafia and Werewolf have in common: the deal, the day and the end."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeVar

from kibitz.core import EVERYONE, Outcome, Table
from kibitz.kit.ballots import leaders, vote
from kibitz.kit.talk import talk
from kibitz.kit.town import events as ev
from kibitz.kit.town.state import TownState

TownT = TypeVar("TownT", bound=TownState)


class Side(NamedTuple):
    name: str
    victory: str
    """The reason that is announced when this side wins, such as "no Wolf is left"."""


def deal(
    table: Table[Any, TownT], cards: Iterable[str], hunter: str, town: Side, pack: Side
) -> None:
    """Deals a secret role to each seat, and assigns the seats to their sides.

    The players who get the role `hunter` form the side `pack`, and are told who their partners are.
    All other players are on the side `town`.
    """
    roles = table.chance("deal").shuffled(cards)
    members = tuple(seat for seat in table.seats if roles[seat] == hunter)
    for seat in table.seats:
        table.tell(ev.Dealt(seat, roles[seat], members if seat in members else ()), to=seat)
    table.take_sides(pack.name if seat in members else town.name for seat in table.seats)


async def day(table: Table[Any, TownT], *, reveal: bool) -> None:
    """Plays one day: each living player speaks, all vote, and the most voted player is executed.

    A tie is broken at random. Somebody therefore dies every day, so the game always ends.
    """
    state = table.state
    number = len(state.days) + 1
    table.tell(ev.DayBegan(number), to=EVERYONE)
    order = table.chance("speakers").shuffled(state.living)
    await talk(table, order, f"Day {number}. It is your turn to speak to the table.", to=EVERYONE)

    candidates = {seat: state.others(seat) for seat in state.living}
    prompt = f"The talk of day {number} is over. Vote for the player who should be executed."
    tied, _ = leaders(await vote(table, candidates, prompt, to=EVERYONE))
    seat = table.chance("execution").pick(tied)
    role = state.roles[seat] if reveal else None
    table.tell(ev.Executed(seat, role, tuple(tied) if len(tied) > 1 else ()), to=EVERYONE)


def decided(state: TownState) -> bool:
    """Returns whether the game is over: the hidden team is dead, or is as large as the rest."""
    return not 0 < len(state.living_pack()) < len(state.prey())


def reckoning(table: Table[Any, TownT], town: Side, pack: Side) -> Outcome:
    """Announces the winners and every role, and returns the outcome of the finished game."""
    state = table.state
    side = pack if state.living_pack() else town
    winners = tuple(seat for seat in table.seats if table.sides[seat] == side.name)
    roles = tuple(state.roles[seat] for seat in table.seats)
    table.tell(ev.Won(winners, side.victory, roles), to=EVERYONE)
    scores = tuple(float(seat in winners) for seat in table.seats)
    return Outcome(scores, side.victory, rounds=len(state.days))
