"""The rules of Werewolf, in rulebook order."""

from kibitz.core import EVERYONE, Outcome, Table, seat_of
from kibitz.games.werewolf import asks
from kibitz.games.werewolf import events as ev
from kibitz.games.werewolf.roles import DOCTOR, SEER, VILLAGE, WOLF, WOLVES, WerewolfOptions
from kibitz.games.werewolf.state import WerewolfState
from kibitz.kit.town.events import Killed, NightFell
from kibitz.kit.town.rules import day, deal, decided, reckoning

WerewolfTable = Table[WerewolfOptions, WerewolfState]


async def play(table: WerewolfTable) -> Outcome:
    deal(table, table.options.cards, WOLF, VILLAGE, WOLVES)
    while not decided(table.state):
        await _night(table)
        if not decided(table.state):
            await day(table, reveal=True)
    return reckoning(table, VILLAGE, WOLVES)


async def _night(table: WerewolfTable) -> None:
    state = table.state
    table.tell(NightFell(state.nights + 1), to=EVERYONE)
    await table.dusk(state.living)
    victim = await _hunt(table)
    for seer in state.living_as(SEER):
        target = seat_of(await table.ask(asks.check(seer, state)))
        table.tell(ev.Checked(seer, target, target in state.pack), to=seer)
    if table.options.seer:
        await table.hush()
    protected = None
    for doctor in state.living_as(DOCTOR):
        protected = seat_of(await table.ask(asks.protect(doctor, state)))
        table.tell(ev.Protected(doctor, protected), to=doctor)
    if table.options.doctor:
        await table.hush()
    table.tell(ev.Saved() if victim == protected else Killed(victim), to=EVERYONE)


async def _hunt(table: WerewolfTable) -> int:
    state, wolves = table.state, table.state.living_pack()
    # The Wolves' order is drawn from a separate random stream. If it shared the day's stream, the
    # next day's speaking order could reveal how many Wolves woke.
    for wolf in table.chance("hunt").shuffled(wolves):
        target = seat_of(await table.ask(asks.kill(wolf, state)))
        table.tell(ev.Proposed(wolf, target), to=wolves)
        # One pause for each living Wolf gives nothing away. Executed players' roles are shown, so
        # everyone already knows how many Wolves are left.
        await table.hush()
    # In a tie, the victim who was named first is attacked.
    victim = max(state.proposals, key=state.proposals.count)
    table.tell(ev.Attacked(victim), to=wolves)
    return victim
