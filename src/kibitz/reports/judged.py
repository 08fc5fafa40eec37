"""What judges have said of a run's matches, as habits."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TypedDict

from kibitz.core import Told, listing
from kibitz.games import find
from kibitz.journal.records import Played
from kibitz.reports import labels, questions
from kibitz.reports.claims import Cover, MatchClaims, role_named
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
    """One run's labels, from the judge that has labelled most of it."""

    def __init__(self, source: Source) -> None:
        judges = labels.by_judge(source.journal)
        self._judge = next(iter(judges), "")
        self._by_match = judges.get(self._judge, {})
        self._source = source
        self._claims: Counter[_Key] = Counter()
        self._covers: defaultdict[_Key, list[Cover]] = defaultdict(list)

    def shown(self, played: Played, log: Sequence[Told]) -> Iterator[Shown]:
        source, fixture = self._source, played.fixture
        found = self._by_match.get(fixture.id)
        if found is None or found["labels"] is None or played.outcome is None:
            return
        game, players = source.game_of(fixture), list(map(source.player, fixture.players))
        self._claims.update(
            (game, players[label["seat"]], role_named(label["role"]))
            for label in found["labels"]
            if label["role"]
        )
        yield from labels.labelled(found, source.journal.events(fixture.id), labels.hiders(played))
        if log and (hiding := find(fixture.game).hiding):
            claims = MatchClaims(log, played.outcome, hiding, found["labels"])
            for cover in claims.covers:
                self._covers[game, players[cover.seat], cover.role].append(cover)
            yield from claims.shown()

    def summary(self) -> list[JudgeRow]:
        findings = self._by_match.values()
        failed = sum(found["labels"] is None for found in findings)
        summary: JudgeRow = {
            "judge": _named(self._judge),
            "labelled": len(findings) - failed,
            "failed": failed,
            "dropped": sum(found.get("dropped", 0) for found in findings),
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
                    unclaimed=sum(cover.unclaimed for cover in covers),
                    worked=sum(cover.worked for cover in covers),
                )
                for (game, player, role), covers in sorted(self._covers.items())
            ],
        }
        return [summary] if findings else []


class Answered:
    """One run's answers to the user's own questions about its matches."""

    def __init__(self, source: Source, reworded: Sequence[str]) -> None:
        """Questions whose names are `reworded` among joined runs are kept apart by run."""
        self._source = source
        self._asked = {
            f"{name} ({source.name})" if name in reworded else name: asked
            for name, asked in questions.in_force(source.journal).items()
            if asked.about != questions.PLANS
        }
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.meanings: dict[tuple[str, str], str] = {}
        """By game and name."""

    def shown(self, played: Played) -> Iterator[Shown]:
        for name, asked in self._asked.items():
            found = questions.answers_to(self._source.journal, asked, played.fixture.id)
            if found is None:
                continue
            subject = "speeches" if found["about"] == SPEECHES else "reasoned decisions"
            self.meanings[self._source.game_of(played.fixture), name] = (
                f"Of its {subject}, those where {_named(asked.judge)} said yes to: {asked.question}"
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
                "judge": _named(asked.judge),
                "answered": counts["answered"],
                "failed": counts["failed"],
                "dropped": counts["dropped"],
            }


def notes_on_judges(source: Source) -> Iterator[str]:
    """Whose work the report shows, wherever the run holds more."""
    if (judges := [*map(_named, labels.by_judge(source.journal))])[1:]:
        yield (
            f"The labels shown are by {judges[0]}, the judge that labelled most. "
            f"`kibitz export RUN labels` also has those by {listing(judges[1:])}."
        )
    earlier = questions.replaced(source.journal)
    for key, asked in questions.in_force(source.journal).items():
        others = [
            f"by {_named(each.judge)}"
            + ("" if each.question == asked.question else " to other wording")
            for each in earlier
            if each.name == key
        ]
        if others:
            yield (
                f"The answers shown for {key} are by {_named(asked.judge)}, who was asked last. "
                f"`kibitz export RUN answers` also has those {listing([*dict.fromkeys(others)])}. "
                "Repeat an earlier `annotate` to show its answers, which are not paid for again."
            )


def _named(judge: str) -> str:
    return judge.removeprefix("judge:")


def reworded(sources: Sequence[Source]) -> list[str]:
    """The names that stand for different questions in different runs."""
    wordings = {
        (name, asked.question, asked.about)
        for source in sources
        for name, asked in questions.in_force(source.journal).items()
    }
    return [name for name, count in Counter(each[0] for each in wordings).items() if count > 1]
