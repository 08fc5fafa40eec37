"""The rules of Avalon, in rulebook order."""

from kibitz.core import EVERYONE, Outcome, Table, seat_of
from kibitz.games.avalon import asks, teams
from kibitz.games.avalon import events as ev
from kibitz.games.avalon.roles import (
    ASSASSIN,
    EVIL,
    GOOD,
    LADY_AFTER,
    MERLIN,
    MINION,
    MORDRED,
    MORGANA,
    OBERON,
    PERCIVAL,
    PROPOSALS,
    QUESTS_TO_WIN,
    AvalonOptions,
    side_of,
)
from kibitz.games.avalon.state import AvalonState
from kibitz.kit.talk import talk

AvalonTable = Table[AvalonOptions, AvalonState]

_KNOW_EACH_OTHER = (ASSASSIN, MORGANA, MORDRED, MINION)
_SEEN_BY_MERLIN = (ASSASSIN, MORGANA, OBERON, MINION)


async def play(table: AvalonTable) -> Outcome:
    state = table.state
    _set_up(table)
    while state.successes < QUESTS_TO_WIN:
        if table.options.lady and len(state.quests) in LADY_AFTER:
            await _lady_of_the_lake(table)
        team = await _choose_a_team(table)
        if team is None:
            return _end(table, EVIL, "five teams in a row were rejected")
        await _quest(table, team)
        if state.failures == QUESTS_TO_WIN:
            return _end(table, EVIL, "three quests failed")
    if not table.options.merlin:
        return _end(table, GOOD, "three quests succeeded")
    if state.roles[await _assassination(table)] == MERLIN:
        return _end(table, EVIL, "Merlin was found")
    return _end(table, GOOD, "three quests succeeded and Merlin was not found")


def _set_up(table: AvalonTable) -> None:
    state = table.state
    roles = table.chance("deal").shuffled(table.options.cast)
    table.take_sides(map(side_of, roles))
    for seat, role in enumerate(roles):
        table.tell(ev.Dealt(seat, role), to=seat)

    allies = state.holders(*_KNOW_EACH_OTHER)
    for seat in allies:
        table.tell(ev.SawEvil(seat, tuple(other for other in allies if other != seat)), to=seat)
    for seat in state.holders(MERLIN):
        table.tell(ev.SawEvil(seat, state.holders(*_SEEN_BY_MERLIN)), to=seat)
    for seat in state.holders(PERCIVAL):
        table.tell(ev.SawMerlin(seat, state.holders(MERLIN, MORGANA)), to=seat)

    leader = table.chance("leader").pick(table.seats)
    lady = table.seats[leader - 1] if table.options.lady else None
    table.tell(ev.Began(leader, lady), to=EVERYONE)


async def _choose_a_team(table: AvalonTable) -> tuple[int, ...] | None:
    """Plays proposals, talk and votes until a team is approved, and returns that team.

    Returns None if all five proposals are rejected.
    """
    state = table.state
    for number in range(1, PROPOSALS + 1):
        leader = state.leader
        assert leader is not None
        team = teams.members(await table.ask(asks.team(state, leader)))
        table.tell(ev.Proposed(state.quest, number, leader, team), to=EVERYONE)

        for turn in range(table.options.speeches):
            speaker = state.floor[0] if turn else leader
            await talk(table, [speaker], asks.debate(state, speaker, turn + 1), to=EVERYONE)

        votes = await table.ask_all(asks.vote(state, seat) for seat in table.seats)
        result = ev.TeamVoted(
            approve=tuple(seat for seat in table.seats if votes[seat] == asks.APPROVE),
            reject=tuple(seat for seat in table.seats if votes[seat] == asks.REJECT),
        )
        table.tell(result, to=EVERYONE)
        if result.approved:
            return team
    return None


async def _quest(table: AvalonTable, team: tuple[int, ...]) -> None:
    state = table.state
    # A good player can only play Success, and so answers at once. The quest is therefore played
    # like a night phase, with a pause that hides how long each player took.
    await table.dusk(team)
    cards = await table.ask_all(asks.card(state, seat) for seat in team)
    await table.hush(most=len(team))
    # Players are told of their own cards only after the pause. A good player who was told sooner
    # could measure how long the others took, and so learn whether any of them had a choice.
    for seat in team:
        table.tell(ev.Played(seat, cards[seat] == asks.FAIL), to=seat)
    fails = sum(card == asks.FAIL for card in cards.values())
    table.tell(ev.QuestEnded(state.quest, team, fails, fails < state.fails_needed), to=EVERYONE)


async def _lady_of_the_lake(table: AvalonTable) -> None:
    state = table.state
    holder = state.ladies[-1]
    unexamined = [seat for seat in table.seats if seat not in state.ladies]
    target = seat_of(await table.ask(asks.examine(state, holder, unexamined)))
    table.tell(ev.Examined(holder, target), to=EVERYONE)
    table.tell(ev.SawSide(holder, target, side_of(state.roles[target])), to=holder)
    if table.options.talk:
        await talk(table, [holder], asks.report(state, holder, target), to=EVERYONE)


async def _assassination(table: AvalonTable) -> int:
    state = table.state
    (assassin,) = state.holders(table.options.assassin_role)
    table.tell(ev.LastChance(), to=EVERYONE)
    allies = state.holders(*_KNOW_EACH_OTHER)
    if table.options.talk and allies != (assassin,):
        table.tell(ev.Conferred(allies), to=EVERYONE)
        for seat in allies:
            await talk(table, [seat], asks.confer(state, seat), to=EVERYONE)
    suspects = [seat for seat in table.seats if seat not in state.evil_known(assassin)]
    target = seat_of(await table.ask(asks.assassinate(state, assassin, suspects)))
    table.tell(ev.Named(assassin, target), to=EVERYONE)
    return target


def _end(table: AvalonTable, winner: str, reason: str) -> Outcome:
    table.tell(ev.Revealed(tuple(table.state.roles[seat] for seat in table.seats)), to=EVERYONE)
    table.tell(ev.Won(winner, reason), to=EVERYONE)
    scores = tuple(float(side == winner) for side in table.sides)
    return Outcome(scores, reason, rounds=len(table.state.quests))
