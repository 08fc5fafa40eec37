"""Forks a match: plays it again from one decision, with another player in one seat.

Forks are never rated.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path
from statistics import fmean
from typing import Any

from kibitz.core import BadInput, Told
from kibitz.experiment.loading import Flags
from kibitz.experiment.players import parse_players, select_players
from kibitz.experiment.settings import Experiment
from kibitz.games import find
from kibitz.journal.reader import Journal, settings_history
from kibitz.journal.records import Answer, Block, Fixture, Fork, ScheduledBlock, Tags
from kibitz.journal.replay import replay
from kibitz.players import prompts
from kibitz.players.fingerprint import can_continue_as
from kibitz.reports.grades import values_for_forks
from kibitz.reports.sources import is_reworded
from kibitz.runner.match_loop import play_match
from kibitz.runner.open_run import OpenRun
from kibitz.runner.startup import open_run

MAX_TIMES = 1000


@dataclass(frozen=True)
class Forks:
    seat: int
    player: str
    original: dict[str, Any]
    """The player who had the seat in the original match, that player's action, and its score (None
    if the match is unfinished).
    """
    choices: list[dict[str, Any]]
    """One entry for each different action that the new player took at the replayed decision.

    An entry holds how often the action was taken, the seat's mean final score, and the ids of those
    replays (forks). Its `value` is the grader's estimate from what the seat knew, or None if there
    is no estimate.
    """
    pauses: list[str]
    reworded: bool
    """Whether the prompts have been reworded since the original match, so its replays saw new ones.
    """
    game: str


async def fork(
    folder: Path,
    match_id: str,
    step: int,
    seat: int | None,
    times: int,
    flags: Flags,
    players_file: Path | None = None,
) -> Forks:
    """Plays a stored match again from decision point `step`, with another player in `seat`.

    Each such replay is a fork, and `times` forks are played. `flags.players` names the new player.
    If the command is repeated, only the forks that are missing are played.
    """
    with Journal(folder) as journal:
        stored, parent = journal.settings()[-1], journal.match(match_id)
        known, answers = parse_players(journal.players()), journal.answers(parent.fixture.id)
        events = [event for event in journal.events(parent.fixture.id) if event.step <= step]
    before, fixture = settings_history(folder), parent.fixture
    own = {name: known[name] for name in stored["players"]}
    experiment = Experiment.recalled(stored | {"players": own} | flags.given())
    asked = _asked(fixture, answers, step, seat)
    if len(flags.players) != 1 or not 1 <= times <= MAX_TIMES:
        raise BadInput(f"Give one player with -p, and --times from 1 to {MAX_TIMES}.")
    newcomer = select_players(flags.players, players_file, known, flags.models, [fixture.game])
    ((name, given),) = newcomer.approved().items()
    players = tuple(name if at == asked.seat else p for at, p in enumerate(fixture.players))
    seated = {p: given if p == name else known[p] for p in players}
    if name in known and not can_continue_as(known[name], given):
        raise BadInput(f"{folder} has another player named {name}. Choose a new name.")
    if any(player.is_person for player in seated.values()):
        raise BadInput("A fork cannot ask a person again. Hand over the person's own seat.")
    if seated[name].is_remote and players.count(name) > 1:
        raise BadInput(
            f"{name} has another seat in {fixture.id}, and a remote agent takes only one."
        )
    # Other seats chose at this step without seeing this seat's choice, so their answers are kept.
    shared = [a for a in answers if a.step < step or (a.step == step and a.seat != asked.seat)]
    game = find(fixture.game)
    # The stored events are passed in too, since the answers alone would not reproduce remarks that
    # were made out of turn.
    log = replay(game, fixture, shared, events).log
    seated[name].check([game])
    fixture = replace(fixture, wording=game.wording, prompt_version=prompts.VERSION, pins={})

    stem = (
        f"{fixture.id}-fork-{step}-{asked.seat}-{blake2b(name.encode(), digest_size=3).hexdigest()}"
    )
    # The seats whose players are unchanged keep their conversations from the original match. A
    # remote agent cannot, because it gets a new seat id, and so has to be told everything again.
    heirs = [
        at for at, p in enumerate(players) if p == fixture.players[at] and not seated[p].is_remote
    ]
    tags = Tags(fork=Fork(fixture.id, step, asked.seat, heirs))
    forks = [
        replace(fixture, id=f"{stem}-{n}", block=f"{stem}-{n}", players=players, tags=tags)
        for n in range(1, times + 1)
    ]
    async with open_run(folder, before, experiment, seated) as run:
        done = {m.fixture.id: m.outcome for m in run.journal.matches(fixture.game)}
        left = [
            (each, None if each.id in done else shared) for each in forks if not done.get(each.id)
        ]
        await run.work_through(
            left, times, lambda each: _play(run, *each, log), experiment.concurrency
        )
    score = parent.outcome.scores[asked.seat] if parent.outcome else None
    original = {"player": fixture.players[asked.seat], "action": asked.action, "score": score}
    choices = _choices(folder, parent.fixture, forks, asked)
    reworded = is_reworded(parent.fixture)
    return Forks(asked.seat, name, original, choices, run.pauses, reworded, fixture.game)


def _asked(fixture: Fixture, answers: list[Answer], step: int, seat: int | None) -> Answer:
    if fixture.tags.fork:
        raise BadInput(f"{fixture.id} is itself a fork. Fork {fixture.tags.fork.parent}.")
    here = [answer for answer in answers if answer.step == step]
    if not here:
        steps = f"steps 0 to {answers[-1].step}" if answers else "not begun"
        raise BadInput(f"{fixture.id} has {steps}, so there is no step {step}.")
    for answer in here:
        if seat in (None, answer.seat):
            return answer
    seats = ", ".join(str(answer.seat) for answer in here)
    raise BadInput(f"Seat {seat} decides nothing at step {step}. Seats that do: {seats}.")


async def _play(
    run: OpenRun, fixture: Fixture, shared: list[Answer] | None, log: list[Told]
) -> None:
    if shared is not None:
        lineup = tuple(dict.fromkeys(fixture.players))
        block = Block(id=fixture.id, game=fixture.game, lineup=lineup, size=1, rated=False)
        run.writer.block(ScheduledBlock(block, (fixture,)))
        run.writer.events(fixture.id, 0, log)
        for answer in shared:
            run.writer.answer(fixture.id, replace(answer, attempts=0))
        await run.writer.durable()
    await play_match(run, fixture, run.journal.recall(fixture))


def _choices(
    folder: Path, parent: Fixture, forks: list[Fixture], asked: Answer
) -> list[dict[str, Any]]:
    wanted = {each.id for each in forks}
    found: defaultdict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    with Journal(folder) as journal:
        values = values_for_forks(journal, parent, asked.step, asked.seat)
        for played in journal.matches(parent.game):
            if played.fixture.id in wanted and played.outcome:
                answers = journal.answers(played.fixture.id)
                answer = next(a for a in answers if (a.step, a.seat) == (asked.step, asked.seat))
                found[answer.action, answer.verdict][played.fixture.id] = played.outcome.scores[
                    asked.seat
                ]
    return [
        {"action": action, "verdict": verdict, "times": len(scores), "value": values.get(action)}
        | {"mean_score": fmean(scores.values()), "matches": list(scores)}
        for (action, verdict), scores in sorted(found.items(), key=lambda item: -len(item[1]))
    ]
