"""Plays a match that has people in it, for `kibitz play` and `kibitz serve`."""

from collections.abc import Mapping
from pathlib import Path
from time import monotonic

from kibitz.core import Decision, Outcome
from kibitz.core.players import Player
from kibitz.experiment.settings import Experiment
from kibitz.journal.records import Answer, Fixture, StoredMatch
from kibitz.journal.replay import apply
from kibitz.live.chat import Chat
from kibitz.live.company import Company
from kibitz.live.nights import NightClock
from kibitz.runner.match_loop import OpenMatch, gather_all, get_answer, play_match
from kibitz.runner.open_run import OpenRun
from kibitz.runner.progress import Watcher
from kibitz.runner.run import run_experiment


async def run_table(
    folder: Path, table: Experiment, watcher: Watcher | None, people: Mapping[str, Player]
) -> list[str]:
    """Plays or continues a table's one match. Returns why it paused, or nothing if it finished.

    `people` has the player for each person's name. A table without people is played like any run.
    """
    loop = _play_with_people if people else play_match
    return await run_experiment(folder, lambda: table, watcher, people, match_loop=loop)


async def _play_with_people(run: OpenRun, fixture: Fixture, recall: StoredMatch) -> Outcome:
    """Plays a match to its end, as `play_match` does, with two additions for people.

    Nights are timed so as not to show who was awake, and seats may talk out of turn.
    """
    playing = OpenMatch(run, fixture, recall, paced=True)
    match, company = playing.match, Company(playing.seats)
    if match.game.hiding and not recall.events:
        await company.check_models()
    clock, chat = NightClock(company), Chat(run, company, match, playing.publish)

    async def timed_answer(decision: Decision) -> Answer:
        began, context = monotonic(), playing.seats[decision.seat]
        silent = chat.replaces(decision)
        answer = await get_answer(context, match, decision, silent=silent, watched=True)
        clock.answered(decision, monotonic() - began)
        return answer

    with chat.opened():
        if match.is_night and match.passed:
            playing.publish()
            await clock.catch_up(match)
        while playing.goes_on():
            chat.listen()
            if match.lull:
                await clock.wait(match.lull, match)
                match.go_on()
                continue
            decoys = await clock.decoys(match)
            for result in await gather_all([*decoys, *map(timed_answer, match.pending.values())]):
                if isinstance(result, Answer):
                    apply(match, result)
    return await playing.finish()
