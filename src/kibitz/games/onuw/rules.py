"""The rules of One Night Ultimate Werewolf, in rulebook order."""

from kibitz.core import EVERYONE, REFEREE, Decision, Outcome, Table
from kibitz.games.onuw import asks
from kibitz.games.onuw import events as ev
from kibitz.games.onuw.cards import VILLAGE, WOLF, OnuwOptions, team_of
from kibitz.games.onuw.state import OnuwState
from kibitz.kit.ballots import leaders, vote
from kibitz.kit.talk import talk

OnuwTable = Table[OnuwOptions, OnuwState]


async def play(table: OnuwTable) -> Outcome:
    cards = table.chance("deal").shuffled(table.options.cards)
    for seat in table.seats:
        table.tell(ev.Dealt(seat, cards[seat]), to=seat)
    table.tell(ev.Laid(tuple(cards[len(table.seats) :])), to=REFEREE)
    table.take_sides(WOLF if team_of(cards[seat]) == WOLF else VILLAGE for seat in table.seats)
    await _night(table)
    await _day(table)
    return _reckoning(table)


async def _night(table: OnuwTable) -> None:
    table.tell(ev.NightFell(), to=EVERYONE)
    await table.dusk(table.seats)
    deck = table.options.cards
    if "Doppelganger" in deck:
        await _doppelganger(table)

    wolves = _meet(table, "Werewolf")
    if "Werewolf" in deck and table.options.lone_wolf:
        if len(wolves) == 1:
            _look(table, wolves[0], await _choose(table, asks.lone_wolf(wolves[0])))
        await table.hush()
    for seat in _dealt(table, "Minion"):
        await _use_power(table, seat, "Minion")
    _meet(table, "Mason")
    for role in ("Seer", "Robber", "Troublemaker", "Drunk"):
        for seat in _dealt(table, role):
            await _use_power(table, seat, role)
        if role in deck:
            await table.hush()
    for seat in _awake(table, "Insomniac"):
        _look(table, seat, [seat])


async def _doppelganger(table: OnuwTable) -> None:
    awake = _dealt(table, "Doppelganger")
    for seat in awake:
        (target,) = await _choose(table, asks.doppelganger(seat, _others(table, seat)))
        table.tell(ev.Copied(seat, target, table.state.cards[target]), to=seat)
    await table.hush()
    for seat in awake:
        await _use_power(table, seat, table.state.woke_as(seat))
    await table.hush()


async def _use_power(table: OnuwTable, seat: int, role: str) -> None:
    """Plays the night action of a Minion, Seer, Robber, Troublemaker or Drunk for `seat`.

    A Doppelganger that copies one of these roles also acts through this function, straight after
    copying. For any other role, nothing happens.
    """
    others = _others(table, seat)
    match role:
        case "Minion":
            table.tell(ev.Met(seat, "Werewolf", tuple(_awake(table, "Werewolf"))), to=seat)
        case "Seer":
            _look(table, seat, await _choose(table, asks.seer(seat, others)))
        case "Robber":
            for victim in await _choose(table, asks.robber(seat, others)):
                table.tell(ev.Swapped(seat, seat, victim), to=seat)
                _look(table, seat, [seat])
        case "Troublemaker":
            if pair := await _choose(table, asks.troublemaker(seat, others)):
                table.tell(ev.Swapped(seat, *pair), to=seat)
        case "Drunk":
            (place,) = await _choose(table, asks.drunk(seat))
            table.tell(ev.Swapped(seat, seat, place), to=seat)


async def _day(table: OnuwTable) -> None:
    table.tell(ev.DayBroke(), to=EVERYONE)
    first, rounds = table.chance("speaker").pick(table.seats), table.options.rounds
    order = [*table.seats[first:], *table.seats[:first]]
    for number in range(1, rounds + 1):
        await talk(table, order, asks.speech(number, rounds), to=EVERYONE)
        table.tell(ev.RoundEnded(number, rounds), to=EVERYONE)

    candidates = {seat: _others(table, seat) for seat in table.seats}
    ballots = await vote(table, candidates, asks.VOTE, to=EVERYONE)
    accused, votes = leaders(ballots)
    table.tell(ev.Died(tuple(accused) if votes > 1 else ()), to=EVERYONE)
    # A player who is shot is appended to `dead` during this loop, so a Hunter who is shot by
    # another Hunter also shoots.
    for seat in table.state.dead:
        if table.state.role(seat) == "Hunter" and ballots[seat] not in table.state.dead:
            table.tell(ev.Shot(seat, ballots[seat]), to=EVERYONE)


def _reckoning(table: OnuwTable) -> Outcome:
    state = table.state
    held = tuple(state.cards[seat] for seat in table.seats)
    centre = tuple(state.cards[place] for place in ev.CENTRE_PLACES)
    table.tell(ev.Revealed(held, centre, state.copied), to=EVERYONE)

    roles = [state.role(seat) for seat in table.seats]
    teams = tuple(map(team_of, roles))
    team, reason = _winning_team(roles, [roles[seat] for seat in state.dead], table.options)
    winners = tuple(
        seat
        for seat in table.seats
        if teams[seat] == team or (roles[seat] == "Tanner" and seat in state.dead)
    )
    table.tell(ev.Won(winners, reason), to=EVERYONE)
    scores = tuple(float(seat in winners) for seat in table.seats)
    return Outcome(scores, reason, teams, footing="" if "Werewolf" in roles else "no wolf")


def _winning_team(
    roles: list[str], dead: list[str], options: OnuwOptions
) -> tuple[str | None, str]:
    """Returns the winning team, or None if no team wins, and the reason.

    The Tanner is on no team. A Tanner who died wins as well, which the caller handles.
    """
    if "Werewolf" in dead:
        return VILLAGE, "a Werewolf died"
    if "Tanner" in dead:
        return None, "the Tanner died"
    if "Werewolf" in roles:
        return WOLF, "no Werewolf died"
    if not dead:
        return VILLAGE, "there was no Werewolf and nobody died"
    if all(role == "Minion" for role in dead):
        winner = VILLAGE if options.minion_dies_alone == "village" else None
        return winner, "there was no Werewolf and only the Minion died"
    return WOLF if "Minion" in roles else None, "there was no Werewolf and a villager died"


def _dealt(table: OnuwTable, role: str) -> list[int]:
    return [seat for seat in table.seats if table.state.dealt[seat] == role]


def _awake(table: OnuwTable, role: str) -> list[int]:
    """Returns the seats that were dealt `role`, and any Doppelganger that copied that role."""
    return [seat for seat in table.seats if table.state.woke_as(seat) == role]


def _others(table: OnuwTable, seat: int) -> list[int]:
    return [other for other in table.seats if other != seat]


def _meet(table: OnuwTable, role: str) -> list[int]:
    group = _awake(table, role)
    for seat in group:
        table.tell(ev.Met(seat, role, tuple(other for other in group if other != seat)), to=seat)
    return group


def _look(table: OnuwTable, seat: int, places: list[int]) -> None:
    for place in places:
        table.tell(ev.Saw(seat, place, table.state.cards[place]), to=seat)


async def _choose(table: OnuwTable, decision: Decision) -> list[int]:
    places = asks.places(await table.ask(decision))
    if not places:
        table.tell(ev.Slept(decision.seat), to=decision.seat)
    return places
