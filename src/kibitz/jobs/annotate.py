"""Has a judge label a run's speeches and plans, or answer the user's own questions about them."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from kibitz.core import BadInput
from kibitz.core.errors import unknown
from kibitz.core.settings import plain
from kibitz.experiment.loading import Flags
from kibitz.experiment.players import select_players, with_flags
from kibitz.experiment.settings import Experiment
from kibitz.games import find
from kibitz.journal.reader import Journal, job_of_try, settings_history
from kibitz.journal.records import Played
from kibitz.players import prompts
from kibitz.players.attempts import Question
from kibitz.players.settings import PlayerSettings
from kibitz.reports import habits, labels, plans, questions
from kibitz.reports.passages import REASONING, SPEECHES, passages
from kibitz.reports.questions import PLANS, Asked
from kibitz.runner.open_run import OpenRun
from kibitz.runner.progress import Watcher
from kibitz.runner.startup import open_run, require_prices
from kibitz.studies import Interview

_JUDGE = "judge:"


@dataclass(frozen=True)
class Wanted:
    """What the user wants the judge model to do.

    With no question in `ask`, the judge gives the built-in labels to speeches, and answers the
    built-in questions about plans.
    """

    ask: Sequence[str] = ()
    """The user's own questions, each written as "NAME=QUESTION"."""
    about: str = ""
    game: str | None = None
    sample: int | None = None
    """If this is set, only this many matches and this many interviews are annotated."""


@dataclass
class Annotated:
    pauses: list[str] = field(default_factory=list)
    labelled: list[Any] = field(default_factory=list)
    """The judge's built-in labels, such as "lie", for each requested match that it has read."""
    answers: dict[str, list[Any]] = field(default_factory=dict)
    """The judge's stored answers to each question, by the question's name."""
    cost: float = 0
    """The known cost in dollars of these labels and answers, including earlier commands' calls."""
    share: float = 1
    """The fraction of all the annotation tasks that `Wanted.sample` selected."""


class _Task(NamedTuple):
    subject: Played | Interview
    asked: Asked | None
    """The question to answer, or None if the task is to give the built-in labels."""
    about: str = SPEECHES

    @property
    def subject_id(self) -> str:
        return self.subject.fixture.id if isinstance(self.subject, Played) else self.subject.id

    def place(self, judge: str) -> tuple[str, str]:
        """Returns the record kind and the job name under which the task's result is stored."""
        if self.asked:
            return questions.ANSWERS, self.asked.job(self.subject_id, self.about)
        return labels.KIND, f"{judge}/{self.subject_id}"


async def annotate(
    folder: Path,
    judge: str,
    flags: Flags,
    watcher: Watcher | None = None,
    wanted: Wanted | None = None,
) -> Annotated:
    """Has a model label a stored run, or answer the user's questions about it.

    `judge` is the name of a model, or of one of the run's players. Work that is already stored is
    not repeated.
    """
    wanted = wanted or Wanted()
    with Journal(folder) as journal:
        stored, extra_players = journal.settings()[-1], journal.extra_players()
        before, experiment = settings_history(folder), Experiment.recalled(stored)
        ((short, given),) = select_players([judge], None, experiment.players, {}).approved().items()
        name = _JUDGE + short
        given = PlayerSettings.of(name, extra_players.get(name, given))
        settings = with_flags({name: given}, flags.models).approved()[name]
        if not settings.is_model or settings.script:
            raise BadInput(
                f"A judge has to be a model, such as anthropic/NAME, and {judge} is not."
            )
        everything = list(_tasks(journal, experiment, name, wanted))
    tasks = _sampled(everything, wanted.sample)
    settings.check([])
    own_budget = experiment.changed({"budget": flags.settings.get("budget")}).budget
    require_prices({name: settings}, own_budget)
    async with open_run(folder, before, experiment, {name: settings}, watcher) as run:
        if own_budget is not None:
            _keep_to(run, own_budget)
        for asked in dict.fromkeys(task.asked for task in tasks if task.asked):
            earlier = run.journal.revisions(questions.QUESTIONS, asked.name)
            if earlier[-1:] != [asdict(asked)]:
                job = f"{asked.name}/{len(earlier)}"
                run.writer.record(job, questions.QUESTIONS, asdict(asked))
        left = [task for task in tasks if not _is_done(run.journal, task, name)]
        work: Callable[[_Task], Awaitable[None]] = partial(_do, run, experiment, name)
        await run.work_through(left, len(tasks), work, experiment.concurrency)
    done = Annotated(run.pauses, share=len(tasks) / len(everything) if everything else 1)
    with Journal(folder) as journal:
        jobs = {task.place(name)[1] for task in tasks}
        done.cost = sum(cost for job, _, cost in journal.costs() if job in jobs)
        for task in tasks:
            into = done.answers.setdefault(task.asked.name, []) if task.asked else done.labelled
            into += journal.tries(*task.place(name))[-1:]
    return done


def _is_done(journal: Journal, task: _Task, judge: str) -> bool:
    tries = journal.tries(*task.place(judge))
    return any(
        not found["failed"] if task.asked else found["labels"] is not None for found in tries
    )


def _keep_to(run: OpenRun, budget: float) -> None:
    """Makes `budget` limit only what judges spend. The run's stored budget is not changed."""
    spent = sum(cost for job, _, cost in run.journal.costs() if job.startswith(_JUDGE))
    settled = sum(cost for p, cost in run.journal.settled().items() if p.startswith(_JUDGE))
    run.ledger.budget, run.ledger.billed = budget, spent + settled
    run.ledger.in_doubt = sum(h.dollars for h in run.journal.holds() if h.job.startswith(_JUDGE))


def _tasks(journal: Journal, experiment: Experiment, judge: str, wanted: Wanted) -> Iterator[_Task]:
    about, game = plain(wanted.about), plain(wanted.game)
    questions.check_about(about)
    if game is not None and game not in experiment.games:
        raise unknown("game of this run:", game, experiment.games)
    if about in (SPEECHES, REASONING) and not wanted.ask:
        raise BadInput('--about goes with a question, as in --ask doubt="Is it unsure?".')
    own = questions.parse(wanted.ask, {n for g in experiment.games for n in habits.meanings(g)})
    matches = [played for played in journal.matches(game) if played.outcome]
    spoken, tasks = journal.matches_with("Said"), list[_Task]()
    if not own and not about:
        tasks += (_Task(played, None) for played in matches if played.fixture.id in spoken)
    if not own or about == PLANS:
        interviews = [each for each in plans.interviews(journal) if game in (None, each.game)]
        # If the user has reworded a built-in question about plans, that wording is used.
        known = questions.in_force(journal)
        usual = {
            key: known[key].question if key in known else text
            for key, text in questions.OF_PLANS.items()
        }
        for key, text in (own or usual).items():
            tasks += (_Task(each, Asked(key, text, PLANS, judge), PLANS) for each in interviews)
    if own and about != PLANS:
        talkative = {played.fixture.game for played in matches if played.fixture.id in spoken}
        reasoned = {job for job, _, _ in journal.costs()}
        for played in (played for played in matches if not played.fixture.tags.fork):
            kind = about or (SPEECHES if played.fixture.game in talkative else REASONING)
            if played.fixture.id in (spoken if kind == SPEECHES else reasoned):
                tasks += (_Task(played, Asked(k, t, about, judge), kind) for k, t in own.items())
    if not tasks and (own or about):
        raise BadInput(
            f"This run has no {about or 'speeches or reasoning'} to ask about. Bots write no "
            "reasoning, and only a gang-protocols run has plans."
        )
    yield from tasks


def _sampled(tasks: Sequence[_Task], count: int | None) -> list[_Task]:
    """Returns the tasks of `count` matches and `count` interviews, or all tasks if it is None.

    An interview is a conversation in which a player wrote plans. Matches and interviews are chosen
    by a hash of their ids, so the choice is spread over the run and is the same each time, and a
    larger sample includes a smaller one.
    """
    if count is not None and count < 1:
        raise BadInput("A sample has at least 1 match.")
    chosen: set[str] = set()
    for kind in (Played, Interview):
        subjects = {task.subject_id for task in tasks if isinstance(task.subject, kind)}
        chosen.update(sorted(subjects, key=lambda each: blake2b(each.encode()).digest())[:count])
    return [task for task in tasks if task.subject_id in chosen]


async def _do(run: OpenRun, experiment: Experiment, judge: str, task: _Task) -> None:
    subject, (kind, job) = task.subject, task.place(judge)
    if isinstance(subject, Played):
        game, options = find(subject.fixture.game), subject.fixture.options
        events = run.journal.events(task.subject_id)
    else:
        game, options, events = find(subject.game), experiment.options[subject.game], []
    rulebook = game.rulebook(game.options.parse(options, game.name))
    context, failures = run.context_for(job, game.name, judge), len(run.journal.tries(kind, job))

    async def put(number: int, system: str, news: str, ask: str, read: Any) -> str | None:
        system = prompts.paragraphs(system, rulebook)
        # Earlier tries are answered from the journal, so only what failed is paid for again.
        for retry in range(failures + 1):
            topic = f"labels {number} retry {retry}" if retry else f"labels {number}"
            question = Question(topic=topic, system=system, news=news, ask=ask, read=read)
            if answer := (await run.ask(judge, context, question)).action:
                return answer
        return None

    found: dict[str, Any]
    if task.asked is None:
        assert isinstance(subject, Played)
        answer: str | None = "[]"
        if labels.speeches(events):
            answer = await put(0, labels.SYSTEM, labels.match_text(events), labels.ASK, labels.read)
        # If the judge gave no usable answer, `labels` is None. An empty list means that the judge
        # found nothing to label.
        hiders = labels.hiders(subject)
        found = labels.checked(answer, events, hiders) if answer else {"labels": None}
        found |= {"match": task.subject_id}
    else:
        texts = (
            passages(run.journal, task.subject_id, task.about)
            if isinstance(subject, Played)
            else plans.passages_of(subject)
        )
        found = {"subject": task.subject_id, "about": task.about, "rows": [], "failed": False}
        for number, batch in enumerate(questions.batches(texts)):
            news = questions.match_text(events, texts, batch, task.about)
            answer = await put(number, questions.SYSTEM, news, task.asked.prompt(), questions.read)
            found["rows"] += questions.checked(answer, texts, batch) if answer else []
            found["failed"] |= not answer
    run.writer.record(job_of_try(job, failures), kind, {"judge": judge, **found})
