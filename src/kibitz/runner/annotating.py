"""Has a judge label the speeches of a run's finished matches."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from kibitz.analysis import labels
from kibitz.core import BadInput
from kibitz.games import find
from kibitz.journal.reader import Journal
from kibitz.journal.records import Played
from kibitz.players import prompts
from kibitz.players.asking import Question, ask
from kibitz.players.model import ModelPlayer
from kibitz.players.settings import PlayerSettings
from kibitz.runner.desk import Desk
from kibitz.runner.experiment import Experiment
from kibitz.runner.loading import Flags, adjusted, named
from kibitz.runner.opening import history, require_prices, sitting_in
from kibitz.runner.running import Progress
from kibitz.runner.sitting import Sitting

_JUDGE = "judge:"


async def annotate(
    folder: Path, judge: str, flags: Flags, progressed: Callable[[Progress], None]
) -> list[str]:
    """`judge` is a model, or a player of the run. Returns why it paused, or nothing if done."""
    with Journal(folder) as journal:
        stored, guests = journal.settings()[-1], journal.guests()
    before, experiment = history(folder), Experiment.recalled(stored)
    ((short, given),) = named([judge], stored["players"]).items()
    name = _JUDGE + short
    settings = PlayerSettings.parse(
        adjusted({name: guests.get(name, given)}, flags.models)[name], name
    )
    if not settings.is_model or settings.script:
        raise BadInput(f"A judge has to be a model, such as anthropic/NAME, and {judge} is not.")
    settings.check([])
    own_budget = Experiment.recalled(stored | {"budget": flags.settings.get("budget")}).budget
    require_prices({name: settings}, own_budget)
    async with sitting_in(folder, before, experiment, {name: settings}) as sitting:
        if own_budget is not None:  # It is for the judges alone, and leaves the run's as it is.
            spent = sum(cost for job, _, cost in sitting.journal.costs() if job.startswith(_JUDGE))
            sitting.ledger.budget = own_budget
            settled = [
                cost for p, cost in sitting.journal.settled().items() if p.startswith(_JUDGE)
            ]
            sitting.ledger.billed = spent + sum(settled)
            holds = sitting.journal.holds()
            sitting.ledger.in_doubt = sum(h.dollars for h in holds if h.job.startswith(_JUDGE))
        done = sitting.journal.findings(labels.KIND)
        spoken = sitting.journal.matches_with("Said")
        wanted = [m for m in sitting.journal.matches() if m.outcome and m.fixture.id in spoken]
        left = [match for match in wanted if f"{name}/{match.fixture.id}" not in done]
        finished = len(wanted) - len(left)

        def report() -> None:
            ledger = sitting.ledger
            progressed(
                Progress(
                    finished,
                    len(wanted),
                    ledger.in_flight,
                    ledger.billed,
                    ledger.unpriced,
                    ledger.in_doubt,
                )
            )

        async def label(match: Played) -> None:
            nonlocal finished
            await _label(sitting, name, match)
            finished += 1
            report()

        report()
        await sitting.work_through((partial(label, m) for m in left), experiment.concurrency)
    return sitting.pauses


async def _label(sitting: Sitting, judge: str, match: Played) -> None:
    fixture, player = match.fixture, sitting.players[judge]
    assert match.outcome is not None and isinstance(player, ModelPlayer)
    game, job = find(fixture.game), f"{judge}/{fixture.id}"
    events = sitting.journal.events(fixture.id)
    answer: str | None = "[]"
    if labels.speeches(events):
        rulebook = game.rulebook(game.options.parse(fixture.options, game.name))
        question = Question(
            topic="labels 0",
            system=prompts.paragraphs(labels.SYSTEM, rulebook),
            news=labels.record(events),
            ask=labels.ASK,
            read=labels.read,
        )
        desk = Desk.for_errand(sitting, job, game.name, judge)
        answer = (await sitting.asking(judge, ask(player.model, desk, question))).action
    # A match that the judge could not label has no labels, which is not the same as none found.
    found = labels.checked(answer, events, match.outcome.sides) if answer else {"labels": None}
    sitting.writer.finding(job, labels.KIND, {"judge": judge, "match": fixture.id, **found})
