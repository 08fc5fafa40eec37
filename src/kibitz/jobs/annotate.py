"""Has a judge label the speeches of a run's finished matches."""

from functools import partial
from pathlib import Path

from kibitz.core import BadInput
from kibitz.experiment.loading import Flags
from kibitz.experiment.players import apply_model_flags, parse_player_specs
from kibitz.experiment.settings import Experiment
from kibitz.games import find
from kibitz.journal.reader import Journal, settings_history
from kibitz.journal.records import Played
from kibitz.players import prompts
from kibitz.players.asking import Question
from kibitz.players.settings import PlayerSettings
from kibitz.reports import labels
from kibitz.runner.open_run import OpenRun
from kibitz.runner.progress import Watcher
from kibitz.runner.startup import open_run, require_prices

_JUDGE = "judge:"


async def annotate(
    folder: Path, judge: str, flags: Flags, watcher: Watcher | None = None
) -> list[str]:
    """`judge` is a model, or a player of the run. Returns why it paused, or nothing if done."""
    with Journal(folder) as journal:
        stored, extra_players = journal.settings()[-1], journal.extra_players()
    before, experiment = settings_history(folder), Experiment.recalled(stored)
    ((short, given),) = parse_player_specs([judge], stored["players"]).items()
    name = _JUDGE + short
    settings = PlayerSettings.parse(
        apply_model_flags({name: extra_players.get(name, given)}, flags.models)[name], name
    )
    if not settings.is_model or settings.script:
        raise BadInput(f"A judge has to be a model, such as anthropic/NAME, and {judge} is not.")
    settings.check([])
    own_budget = Experiment.recalled(stored | {"budget": flags.settings.get("budget")}).budget
    require_prices({name: settings}, own_budget)
    async with open_run(folder, before, experiment, {name: settings}, watcher) as run:
        if own_budget is not None:  # It is for the judges alone, and leaves the run's as it is.
            spent = sum(cost for job, _, cost in run.journal.costs() if job.startswith(_JUDGE))
            run.ledger.budget = own_budget
            settled = [cost for p, cost in run.journal.settled().items() if p.startswith(_JUDGE)]
            run.ledger.billed = spent + sum(settled)
            holds = run.journal.holds()
            run.ledger.in_doubt = sum(h.dollars for h in holds if h.job.startswith(_JUDGE))
        done = run.journal.findings(labels.KIND)
        spoken = run.journal.matches_with("Said")
        wanted = [m for m in run.journal.matches() if m.outcome and m.fixture.id in spoken]
        left = [match for match in wanted if f"{name}/{match.fixture.id}" not in done]
        await run.work_through(
            left, len(wanted), partial(_label, run, name), experiment.concurrency
        )
    return run.pauses


async def _label(run: OpenRun, judge: str, match: Played) -> None:
    fixture = match.fixture
    game, job = find(fixture.game), f"{judge}/{fixture.id}"
    events = run.journal.events(fixture.id)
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
        answer = (await run.ask(judge, run.context_for(job, game.name, judge), question)).action
    # A match that the judge could not label has no labels, which is not the same as none found.
    found = labels.checked(answer, events, labels.hiders(match)) if answer else {"labels": None}
    run.writer.finding(job, labels.KIND, {"judge": judge, "match": fixture.id, **found})
