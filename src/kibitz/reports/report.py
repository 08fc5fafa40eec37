"""Builds the report on one or more runs, as plain data that other modules lay out."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import Any, TypedDict

from kibitz.core import Told
from kibitz.core.errors import unknown
from kibitz.games import find
from kibitz.journal.batches import outstanding
from kibitz.journal.records import MatchRow, Played
from kibitz.journal.set_aside import set_aside_matches
from kibitz.players.fingerprint import defining_settings
from kibitz.ratings.across import Across, across_games
from kibitz.ratings.standings import (
    LeftOut,
    RatingRow,
    Standings,
    current,
    left_out_of_overall,
    ratings,
    standings,
)
from kibitz.reports.bots import notes_on_bots
from kibitz.reports.findings import Finding, findings
from kibitz.reports.grade_totals import GradeRow, GradeTotals
from kibitz.reports.grades import graded_decisions
from kibitz.reports.habits import HabitRow, Habits
from kibitz.reports.judged import Answered, Judged, JudgeRow, QuestionRow, notes_on_judges
from kibitz.reports.own_copies import OwnCopiesRow, notes_on_seating, own_copies_rows
from kibitz.reports.plans import PlanRow, plan_rows
from kibitz.reports.redaction import without_keys, without_seed
from kibitz.reports.served import changed_models, note_on_change
from kibitz.reports.sources import Source, is_reworded, opened
from kibitz.reports.spoilers import is_held_back
from kibitz.reports.teams import TeamRow, Teams
from kibitz.reports.totals import GameRow, HeadToHead, Totals
from kibitz.reports.usage import UsageRow, usage_rows
from kibitz.studies import StudyMatch, studies


class RunRow(TypedDict):
    name: str
    experiment: dict[str, Any]


class Stall(TypedDict):
    game: str
    player: str
    cause: str
    matches: int


class SetAsideRow(TypedDict):
    match: str
    player: str
    reason: str
    abandoned: bool


class PlayerRow(TypedDict):
    player: str
    outside_score: float | None
    training_step: int | None
    answered_by: list[dict[str, str]]
    settings: dict[str, Any]


class Report(TypedDict):
    findings: list[Finding]
    runs: list[RunRow]
    matches: dict[str, int]
    rated_matches: int
    waiting_for_their_block: int
    unfinished_in_play: int
    stalled: list[Stall]
    set_aside: list[SetAsideRow]
    cost_usd: float | None
    known_cost_usd: float
    unsettled_usd: float
    in_batches_usd: float
    ratings: list[RatingRow]
    anchor: str | None
    left_out_of_overall: list[LeftOut]
    metrics: list[HabitRow]
    own_copies: list[OwnCopiesRow]
    head_to_head: list[HeadToHead]
    grades: list[GradeRow]
    forks: int
    judges: list[JudgeRow]
    questions: list[QuestionRow]
    plans: list[PlanRow]
    games: list[GameRow]
    players: list[PlayerRow]
    changed_models: dict[str, dict[str, int]]
    usage: list[UsageRow]
    across: Across | None
    teams: list[TeamRow]
    notes: list[str]
    studies: dict[str, Sequence[Mapping[str, object]]]
    """The rows of each study, by its name. Each study has its own type of row."""


def as_json(found: Report, *, secrets: bool = False) -> dict[str, Any]:
    """Returns the report as JSON values, without the seed unless `secrets` is set.

    Each study's rows become a top-level key with the study's name, unless the report already has a
    key of that name.
    """
    own = {key: value for key, value in found.items() if key != "studies"}
    if not secrets:
        own["runs"] = [
            run | {"experiment": without_seed(run["experiment"])} for run in found["runs"]
        ]
    # Going through JSON turns each `GameLabel` into a plain string.
    plain: dict[str, Any] = json.loads(json.dumps({**own, **found["studies"]} | own))
    return plain


class _Counted:
    """The running totals of a report. It sees each match once, and keeps none in memory."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.habits, self.teams, self.grades, self.totals = (
            Habits(),
            Teams(),
            GradeTotals(),
            Totals(),
        )
        self.studies = {name: study.tally() for name, study in studies().items() if study.tally}
        self.counts: Counter[str] = Counter()
        self.stalls: Counter[tuple[str, str, str]] = Counter()
        self.judges: list[JudgeRow] = []
        self.questions: list[QuestionRow] = []

    def rows(self, source: Source) -> Iterator[MatchRow]:
        """Yields a row for each match that the ratings need, and adds to the totals on the way.

        Habits and grades are counted only for blocks (sets of matches on one deal) whose matches
        have all finished.
        """
        judged, answered = Judged(source), Answered(source)
        for _, same in groupby(source.journal.matches(), lambda match: match.fixture.block):
            block = list(same)
            if block[0].fixture.tags.fork:
                self.counts["forks"] += len(block)
                continue
            self.counts["reworded"] += sum(is_reworded(played.fixture) for played in block)
            if block[0].whole:
                self.counts.update(whole=len(block), rated=sum(played.rated for played in block))
                yield from (self._count(source, played, judged, answered) for played in block)
                self.habits.end_block()
            else:
                yield from self._unfinished(source, block)
        self.judges += judged.summary()
        self.questions += answered.summary()
        self.habits.asked |= answered.meanings

    def _unfinished(self, source: Source, block: Sequence[Played]) -> Iterator[MatchRow]:
        self.counts.update("waiting" if played.outcome else "unfinished" for played in block)
        self.counts["stranded"] += sum(
            not played.outcome and played.fixture.rules_version != find(played.fixture.game).version
            for played in block
        )
        begun = [played for played in block if source.journal.has_begun(played.fixture.id)]
        # In a run with people, unfinished matches are left out, since it may be a secret which seat
        # the table is waiting for.
        if all(played.outcome for played in begun) or any(
            player.is_person for player in source.players.values()
        ):
            return
        for played in begun:
            fixture, row = played.fixture, source.row(played)
            self._study(source, played, ())
            if played.outcome is None:
                self.counts["begun"] += 1
                stalls = source.journal.stalls(fixture.id)
                causes = {source.player(fixture.players[seat]): why for seat, why in stalls}
                self.stalls.update((row["game"], *each) for each in causes.items())
            yield row

    def _count(
        self, source: Source, played: Played, judged: Judged, answered: Answered
    ) -> MatchRow:
        fixture, row = played.fixture, source.row(played)
        game = find(fixture.game)
        needed = game.metrics or game.sides or game.cooperative or fixture.tags.study
        log = source.log(fixture) if needed else []
        self.counts["unread"] += log is None
        labelled = chain(judged.shown(played, log or ()), answered.shown(played))
        self.habits.count(source, played, log or (), labelled)
        if game.grader:
            players = [seat["player"] for seat in row["seats"]]
            decisions = graded_decisions(source.journal, fixture.id)
            match_id = None if is_held_back(source, played) else row["id"]
            self.grades.add(match_id, row["game"], players, decisions)
        self._study(source, played, log or ())
        self.totals.add(row)
        return row

    def _study(self, source: Source, played: Played, log: Sequence[Told]) -> None:
        fixture, outcome = played.fixture, played.outcome if played.whole else None
        label = partial(source.player, fixture=fixture)
        about = (source.name, source.experiment, source.game_of(fixture), label)
        match = StudyMatch(fixture, outcome, [told.event for told in log], *about)
        if find(fixture.game).cooperative:
            self.teams.add(match)
        if fixture.tags.study in self.studies:
            self.studies[fixture.tags.study].add(match)


def report(folders: Sequence[Path], anchor: str | None = None) -> Report:
    """Makes the report on one or more runs.

    `anchor` names a player whose rating is held at 1500. It overrides any anchor in the runs'
    settings.
    """
    with opened(folders) as (sources, notes):
        counted, players = _Counted(sources), _players(sources)
        anchor = _anchor(sources, players, anchor)
        for source in sources:
            source.anchor = anchor
        rows = (row for source in sources for row in counted.rows(source))
        games, counts = [game for game in standings(rows) if game.groups], counted.counts
        usage, changed = usage_rows(sources), changed_models(sources)
        spends = [spend for source in sources for spend in source.journal.spending()]
        known = sum(spend.dollars for spend in spends)
        known += sum(sum(source.journal.settled().values()) for source in sources)
        metrics, rated = counted.habits.rows(), ratings(games)
        outside = {
            p["player"]: p["outside_score"] for p in players if p["outside_score"] is not None
        }
        return {
            "findings": findings(games, rated, counted.habits, metrics),
            "runs": [{"name": s.name, "experiment": without_keys(s.experiment)} for s in sources],
            "matches": {
                "finished": counts["whole"] + counts["waiting"],
                "unfinished": counts["unfinished"],
            },
            "rated_matches": int(counts["rated"]),
            "waiting_for_their_block": counts["waiting"],
            "unfinished_in_play": counts["begun"],
            "stalled": [
                {"game": game, "player": player, "cause": cause, "matches": count}
                for (game, player, cause), count in sorted(counted.stalls.items())
            ],
            "set_aside": [row for source in sources for row in _set_aside(source)],
            "cost_usd": None if any(spend.unpriced for spend in spends) else round(known, 8),
            "known_cost_usd": round(known, 8),
            "unsettled_usd": round(sum(h.dollars for s in sources for h in s.journal.holds()), 8),
            "in_batches_usd": round(
                sum(b.dollars for s in sources for b in outstanding(s.journal)), 8
            ),
            "ratings": rated,
            "anchor": anchor,
            "left_out_of_overall": list(left_out_of_overall(current(games))),
            "metrics": metrics,
            "own_copies": own_copies_rows(games),
            "head_to_head": counted.totals.head_to_head(),
            "grades": counted.grades.rows(),
            "forks": counts["forks"],
            "judges": counted.judges,
            "questions": counted.questions,
            "plans": [row for source in sources for row in plan_rows(source)],
            "games": counted.totals.games(),
            "players": without_keys(players),
            "changed_models": changed,
            "usage": usage,
            "across": across_games(current(games), outside)
            if len(current(games)) + bool(outside) > 1
            else None,
            "teams": list(counted.teams.rows()),
            "studies": {name: study.rows() for name, study in counted.studies.items()},
            "notes": [
                *notes,
                *notes_on_seating(sources, games),
                *_version_notes(counts, games),
                *notes_on_bots(sources),
                *notes_on_judges(sources),
                *(note_on_change(player, calls) for player, calls in changed.items()),
            ],
        }


def _set_aside(source: Source) -> Iterator[SetAsideRow]:
    for each in set_aside_matches(source.journal).values():
        yield {
            "match": source.prefix + each.match,
            "player": source.player(each.player),
            "reason": each.reason,
            "abandoned": each.state == "abandoned",
        }


def _anchor(
    sources: Sequence[Source], players: Sequence[PlayerRow], given: str | None
) -> str | None:
    """Returns the anchor, which is the player whose rating is held at 1500.

    The anchor is `given`, or else the first one that a run's settings name, or else None.
    """
    if given is None:
        own = ((source, source.experiment.get("anchor")) for source in sources)
        return next((source.player(name) for source, name in own if name), None)
    if given not in (names := [row["player"] for row in players]):
        raise unknown("player to anchor:", given, names)
    return given


def _version_notes(counts: Counter[str], games: Sequence[Standings]) -> Iterator[str]:
    if counts["reworded"]:
        yield (
            f"{counts['reworded']} matches began under an earlier wording of the prompts. "
            "Matches under the same rules are rated together, whatever their wording."
        )
    for game in games:
        if not current([game]):
            yield f"{game.game} was played under earlier rules, so it is rated apart."
    if counts["stranded"]:
        yield f"{counts['stranded']} matches began under earlier rules, and cannot be finished."
    if counts["unread"]:
        yield (
            f"{counts['unread']} matches hold events that their game no longer has. "
            "They are rated, but have no habits or pictures."
        )


def _players(sources: Sequence[Source]) -> list[PlayerRow]:
    players: dict[str, PlayerRow] = {}
    for source in sources:
        for label, settings in source.labelled_players().items():
            row = PlayerRow(
                player=label,
                outside_score=None,
                training_step=None,
                answered_by=[],
                settings=defining_settings(settings),
            )
            row = players.setdefault(label, row)
            if settings.outside_score is not None:
                row["outside_score"] = settings.outside_score
            if settings.training_step is not None:
                row["training_step"] = settings.training_step
        for name, model, host in source.journal.answered_by():
            seen = players[source.player(name)]["answered_by"] if name in source.players else []
            if {"model": model, "host": host} not in seen:
                seen.append({"model": model, "host": host})
    return list(players.values())
