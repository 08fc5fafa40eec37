"""Turns a judge's stored labels and answers into habits and summaries for the report."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TypedDict

from kibitz.core import Told, listing
from kibitz.games import find
from kibitz.journal.records import Played
from kibitz.reports import labels, questions
from kibitz.reports.claims import Cover, MatchClaims, role_named
from kibitz.reports.labels import judge_name
from kibitz.reports.moments import Shown
from kibitz.reports.passages import SPEECHES
from kibitz.reports.sources import Source

_Key = tuple[str, str, str]


class Claims(TypedDict):
    game: str
    player: str
    role: str
    count: int


class Covers(Claims):
    late: int
    unclaimed: int
    worked: int


class JudgeRow(TypedDict):
    judge: str
    labelled: int
    failed: int
    dropped: int
    claims: list[Claims]
    covers: list[Covers]


class QuestionRow(TypedDict):
    name: str
    question: str
    judge: str
    answered: int
    failed: int
    dropped: int


class Judged:
    """Turns the labels that a judge model gave to one run's speeches, such as "lie", into habits.

    If several judges labelled the run, only the labels of the judge that the report has chosen are
    used.
    """

    def __init__(self, source: Source) -> None:
        self._by_match = source.labels_by_judge.get(source.judge, {})
        self._source = source
        self._claims: Counter[_Key] = Counter()
        self._covers: defaultdict[_Key, list[Cover]] = defaultdict(list)

    def shown(self, played: Played, log: Sequence[Told]) -> Iterator[Shown]:
        source, fixture = self._source, played.fixture
        found = self._by_match.get(fixture.id)
        if found is None or found["labels"] is None or played.outcome is None:
            return
        game, players = source.game_of(fixture), source.seated(fixture)
        self._claims.update(
            (game, players[label["seat"]], role_named(label["role"]))
            for label in found["labels"]
            if label["role"]
        )
        yield from labels.labelled(found, source.journal.events(fixture.id), labels.hiders(played))
        if log and (hiding := find(fixture.game).hiding):
            in_doubt = labels.claims_in_doubt(found)
            claims = MatchClaims(log, played.outcome, hiding, found["labels"], in_doubt)
            for cover in (each for each in claims.covers if each.unclaimed is not None):
                self._covers[game, players[cover.seat], cover.role].append(cover)
            yield from claims.shown()

    def summary(self) -> list[JudgeRow]:
        records = self._by_match.values()
        failed = sum(found["labels"] is None for found in records)
        summary: JudgeRow = {
            "judge": judge_name(self._source.judge),
            "labelled": len(records) - failed,
            "failed": failed,
            "dropped": sum(found.get("dropped", 0) for found in records),
            "claims": [
                {"game": game, "player": player, "role": role, "count": count}
                for (game, player, role), count in sorted(self._claims.items())
            ],
            "covers": [
                Covers(
                    game=game,
                    player=player,
                    role=role,
                    count=len(covers),
                    late=sum(cover.late for cover in covers),
                    unclaimed=sum(bool(cover.unclaimed) for cover in covers),
                    worked=sum(cover.worked for cover in covers),
                )
                for (game, player, role), covers in sorted(self._covers.items())
            ],
        }
        return [summary] if records else []


class Answered:
    """Turns a judge's answers to the user's own questions about one run into habits."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._asked = {
            source.question(name): asked
            for name, asked in questions.in_force(source.journal).items()
            if asked.about != questions.PLANS
        }
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.meanings: dict[tuple[str, str], str] = {}
        """The definition of each question's habit, by game and name."""

    def shown(self, played: Played) -> Iterator[Shown]:
        for name, asked in self._asked.items():
            found = questions.answers_to(self._source.journal, asked, played.fixture.id)
            if found is None:
                continue
            subject = "speeches" if found["about"] == SPEECHES else "reasoned decisions"
            self.meanings[self._source.game_of(played.fixture), name] = (
                f"Of its {subject}, those where {judge_name(asked.judge)} said yes to: "
                f"{asked.question}"
            )
            self._counts[name]["failed" if found["failed"] else "answered"] += 1
            for row in found["rows"]:
                if row["answer"] is None:
                    self._counts[name]["dropped"] += 1
                else:
                    yield Shown(row["seat"], name, row["answer"], row["step"] + 1, row["quote"])

    def summary(self) -> Iterator[QuestionRow]:
        for name, asked in self._asked.items():
            counts = self._counts[name]
            yield {
                "name": name,
                "question": asked.question,
                "judge": judge_name(asked.judge),
                "answered": counts["answered"],
                "failed": counts["failed"],
                "dropped": counts["dropped"],
            }


def notes_on_judges(sources: Sequence[Source]) -> Iterator[str]:
    """Yields notes that say which judge's labels and answers the report shows.

    There are notes only if the runs also hold labels or answers that are not shown.
    """
    shown = sources[0].judge
    judges = dict.fromkeys(judge for source in sources for judge in source.labels_by_judge)
    if others := [judge_name(judge) for judge in judges if judge != shown]:
        yield (
            f"The labels shown are by {judge_name(shown)}, the judge that labelled most. "
            f"`kibitz export RUN labels` also has those by {listing(others)}."
        )
    if left := [s.name for s in sources if s.labels_by_judge and shown not in s.labels_by_judge]:
        yield (
            f"The labels of {listing(left)} are left out, since a difference between judges would "
            "pass for one between players. Annotate every run with one judge to compare them."
        )
    for source in sources:
        yield from _notes_on_answers(source)


def _notes_on_answers(source: Source) -> Iterator[str]:
    earlier = questions.replaced(source.journal)
    for key, asked in questions.in_force(source.journal).items():
        others = [
            f"by {judge_name(each.judge)}"
            + ("" if each.question == asked.question else " to other wording")
            for each in earlier
            if each.name == key
        ]
        if others:
            yield (
                f"The answers shown for {source.question(key)} are by {judge_name(asked.judge)}, "
                "who was asked last. "
                f"`kibitz export RUN answers` also has those {listing([*dict.fromkeys(others)])}. "
                "Repeat an earlier `annotate` to show its answers, which are not paid for again."
            )
