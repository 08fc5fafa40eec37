"""The rules of Mafia, in rulebook order."""

from kibitz.core import EVERYONE, Outcome, Table
from kibitz.games.mafia.events import IntroductionsEnded, Murdered
from kibitz.games.mafia.roles import MAFIA, MAFIOSO, TOWN, MafiaOptions
from kibitz.kit.ballots import leaders, vote
from kibitz.kit.talk import talk
from kibitz.kit.town.events import NightFell
from kibitz.kit.town.rules import day, deal, decided, reckoning
from kibitz.kit.town.state import TownState

MafiaTable = Table[MafiaOptions, TownState]


async def play(table: MafiaTable) -> Outcome:
    deal(table, table.options.cards, MAFIOSO, TOWN, MAFIA)
    await _introductions(table)
    while not decided(table.state):
        await day(table, reveal=False)
        if not decided(table.state):
            await _night(table)
    return reckoning(table, TOWN, MAFIA)


async def _introductions(table: MafiaTable) -> None:
    order = table.chance("speakers").shuffled(table.seats)
    await talk(table, order, "Introduce yourself to the table.", to=EVERYONE)
    table.tell(IntroductionsEnded(), to=EVERYONE)


async def _night(table: MafiaTable) -> None:
    # The night uses separate random streams from the day. Otherwise the next day's speaking order
    # could reveal how many mafia are still alive.
    number, mafia = table.state.nights + 1, table.state.living_pack()
    table.tell(NightFell(number), to=EVERYONE)
    await table.dusk(table.state.living)
    if table.options.mafia > 1:
        prompt = f"Night {number}. It is your turn to speak. Only the living mafia hear you."
        speakers = table.chance("whispers").shuffled(mafia) if len(mafia) > 1 else []
        # The night pauses once for every mafioso, living or dead, so that its length does not tell
        # the town how many are left.
        for turn in range(table.options.mafia):
            await talk(table, speakers[turn : turn + 1], prompt, to=mafia)
            await table.hush(speech=True)

    candidates = dict.fromkeys(mafia, table.state.prey())
    prompt = f"Night {number}. Vote for the player whom the mafia should kill."
    tied, _ = leaders(await vote(table, candidates, prompt, to=mafia, kind="kill"))
    await table.hush(most=table.options.mafia)
    table.tell(Murdered(table.chance("murder").pick(tied)), to=EVERYONE)
