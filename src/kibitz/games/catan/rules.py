"""The rules of Catan, in rulebook order. `legal` says which moves a seat may make."""

from contextlib import suppress
from functools import reduce

from kibitz.core import EVERYONE, REFEREE, Event, Outcome, Table
from kibitz.games.catan import asks, legal
from kibitz.games.catan import cards as c
from kibitz.games.catan import events as ev
from kibitz.games.catan.board import HEXES_AT, lay_out
from kibitz.games.catan.cards import KINDS, RESOURCES, CatanOptions, plus
from kibitz.games.catan.notation import End, Moves, Roll, parse_action
from kibitz.games.catan.roads import holder_of_longest_road
from kibitz.games.catan.state import CatanState, Phase
from kibitz.kit.talk import Said

CatanTable = Table[CatanOptions, CatanState]


class _Won(Exception):
    """Raised when a seat wins, to end the game at once, even in the middle of an answer."""


async def play(table: CatanTable) -> Outcome:
    table.tell(ev.BoardLaid(*lay_out(table.chance("board"))), to=EVERYONE)
    table.tell(ev.Shuffled(tuple(table.chance("deal").shuffled(c.DECK))), to=REFEREE)
    await _opening(table)
    return await take_turns(table)


async def _opening(table: CatanTable) -> None:
    for seat in table.seats:
        await _ask(table, seat)
    for seat in reversed(table.seats):
        settled = (await _ask(table, seat))[0]
        assert isinstance(settled, ev.Settled)
        lands = [table.state.island.hex[letter].land for letter in HEXES_AT[settled.corner]]
        table.tell(ev.Collected(seat, tuple(map(lands.count, RESOURCES))), to=EVERYONE)


async def take_turns(table: CatanTable) -> Outcome:
    with suppress(_Won):
        for number in range(table.options.max_turns):
            seat = number % table.options.seats
            if number and not seat:
                table.tell(ev.RoundEnded(), to=EVERYONE)
            table.tell(ev.TurnBegan(seat, number + 1), to=EVERYONE)
            await _turn(table, seat)
        return _finish(table, None)
    return _finish(table, table.state.active)


async def _turn(table: CatanTable, seat: int) -> None:
    state = table.state
    _check_for_a_win(state)
    # A seat with any face-down card is asked before it rolls, even if the card cannot be played.
    # Being asked then reveals nothing about which card it holds.
    if state.face_down[seat]:
        await _ask(table, seat)
    _roll(table, seat)
    if state.phase is Phase.DISCARD:
        await _ask_all(table, state.awaited)
    while not isinstance((await _ask(table, seat))[-1], End):
        if state.phase is Phase.ANSWER:
            await _ask_all(table, state.awaited)


def _roll(table: CatanTable, seat: int) -> None:
    """Rolls the dice and pays out the resources.

    Each turn draws exactly one random number for the dice, so matches with the same deal get the
    same rolls, whatever the players do.
    """
    first, second = divmod(table.chance("dice").below(36), 6)
    dice, bank = (first + 1, second + 1), table.state.bank
    payouts = table.state.owed(sum(dice))
    owed = reduce(plus, [payout.cards for payout in payouts], c.NOTHING)
    short = [] if c.covers(bank, owed) else [kind for kind in KINDS if owed[kind] > bank[kind]]
    for kind in short:
        payouts = _rationed(payouts, kind, bank[kind])
    table.tell(ev.Rolled(seat, dice, payouts, tuple([RESOURCES[k] for k in short])), to=EVERYONE)


def _rationed(payouts: tuple[ev.Collected, ...], kind: int, left: int) -> tuple[ev.Collected, ...]:
    """Cuts the payouts of a resource when the bank has too few cards of it.

    If only one seat is owed the resource, that seat gets the `left` cards that remain. Otherwise
    nobody gets any.
    """
    most = left if sum(payout.cards[kind] > 0 for payout in payouts) == 1 else 0
    limits = [most if each == kind else c.BANK[each] for each in KINDS]
    cut = (ev.Collected(payout.seat, tuple(map(min, payout.cards, limits))) for payout in payouts)
    return tuple(payout for payout in cut if any(payout.cards))


async def _ask(table: CatanTable, seat: int) -> Moves:
    return _carry_out(table, seat, await table.ask(asks.question(table.state, seat)))


async def _ask_all(table: CatanTable, seats: tuple[int, ...]) -> None:
    """Asks several seats at once to discard, or to answer an offer.

    A seat that cannot pay for the offer is still asked, so that its hand stays secret. A seat with
    no cards at all declines without being asked.
    """
    state = table.state
    answers = await table.ask_all(asks.question(state, s) for s in seats if state.counts[s])
    for seat in seats:
        _carry_out(table, seat, answers.get(seat, "decline"))


def _carry_out(table: CatanTable, seat: int, action: str) -> Moves:
    moves, words = parse_action(action, seat, table.state.phase is Phase.ANSWER)
    for move in moves:
        if not isinstance(move, (Roll, End)):
            _make(table, legal.completed(table.state, move))
            _check_for_a_win(table.state)
    if words:
        table.tell(Said(seat, words), to=EVERYONE)
    return moves


def _make(table: CatanTable, move: Event) -> None:
    state = table.state
    table.tell(move, to=EVERYONE)
    match move:
        case ev.RoadBuilt() | ev.RoadBuildingPlayed() | ev.Settled():
            holder = holder_of_longest_road(state.lengths, state.longest_road)
            if holder != state.longest_road:
                table.tell(ev.Awarded(c.LONGEST_ROAD, holder), to=EVERYONE)
        case ev.Bought(seat):
            table.tell(ev.Drew(seat, state.deck[0]), to=seat)
        case ev.RobberMoved(seat, _, victim, knight):
            if victim is not None:
                _steal(table, seat, victim)
            if knight:
                _muster(table, seat)
        case ev.MonopolyPlayed(seat, resource):
            kind = RESOURCES.index(resource)
            counts = tuple(0 if each == seat else state.hands[each][kind] for each in table.seats)
            table.tell(ev.Surrendered(seat, resource, counts), to=EVERYONE)


def _steal(table: CatanTable, thief: int, victim: int) -> None:
    hand = table.state.robbed_hand
    card = table.chance("theft").pick([RESOURCES[k] for k in KINDS for _ in range(hand[k])])
    table.tell(ev.Stolen(thief, victim, card), to=(thief, victim))


def _muster(table: CatanTable, seat: int) -> None:
    """Awards Largest Army to the seat, if the Knight that it has just played earns the award."""
    knights, holder = table.state.knights, table.state.largest_army
    if knights[seat] >= c.LEAST_ARMY and (holder is None or knights[seat] > knights[holder]):
        table.tell(ev.Awarded(c.LARGEST_ARMY, seat), to=EVERYONE)


def _check_for_a_win(state: CatanState) -> None:
    """Raises `_Won` if the seat whose turn it is has enough points. No other seat can win now."""
    if state.points(state.active) >= c.TO_WIN:
        raise _Won


def _finish(table: CatanTable, winner: int | None) -> Outcome:
    """Ends the game.

    Each seat scores the fraction of its opponents that it finished ahead of, with a tie counting as
    half.
    """
    state = table.state
    standings = tuple(
        ev.Standing(
            state.points(seat),
            state.developments[seat].count(c.VICTORY_POINT),
            state.produced[seat],
            round(state.expected[seat] / 36, 2),
        )
        for seat in table.seats
    )
    table.tell(ev.Ended(winner, standings), to=EVERYONE)
    ranks = [(seat == winner, standings[seat].points) for seat in table.seats]
    beaten = [sum(rank > other for other in ranks) + (ranks.count(rank) - 1) / 2 for rank in ranks]
    scores = tuple(count / (len(ranks) - 1) for count in beaten)
    return Outcome(scores, "turn cap" if winner is None else "ten points", rounds=state.turn)
