"""Reports the plans that players wrote for The Gang, with each plan's wins and a judge's view."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypedDict

from kibitz.journal.reader import Journal
from kibitz.layout.sections import Section, spaced, title_of
from kibitz.reports import questions
from kibitz.reports.passages import Passage
from kibitz.reports.sources import Source
from kibitz.studies import Interview, studies

_MATCHES = 4


class PlanLabel(TypedDict):
    name: str
    question: str
    answer: bool
    quote: str | None


class PlanRow(TypedDict):
    game: str
    player: str
    interview: str
    condition: str
    text: str
    wins: int
    played: int
    matches: list[str]
    labels: list[PlanLabel]


def interviews(journal: Journal) -> list[Interview]:
    return [each for study in studies().values() for each in study.interviews(journal)]


def passages_of(interview: Interview) -> list[Passage]:
    """Returns the plans that a player wrote in one interview, as passages for a judge to read.

    Plans belong to no match, so each passage's `step` holds the plan's index in the interview.
    """
    return [Passage(at, 0, text) for at, text in enumerate(interview.plans.values()) if text]


def plan_rows(source: Source) -> Iterator[PlanRow]:
    asked = [q for q in questions.in_force(source.journal).values() if q.about == questions.PLANS]
    for interview in interviews(source.journal):
        labels: defaultdict[int, list[PlanLabel]] = defaultdict(list)
        for each in asked:
            found = questions.answers_to(source.journal, each, interview.id)
            for row in found["rows"] if found else ():
                if (answer := row["answer"]) is not None:
                    label = PlanLabel(
                        name=source.question(each.name),
                        question=each.question,
                        answer=answer,
                        quote=row["quote"],
                    )
                    labels[row["step"]].append(label)
        for at, (condition, text) in enumerate(interview.plans.items()):
            played = interview.followed[condition]
            yield {
                "game": source.game(interview.game),
                "player": source.player(interview.player),
                "interview": source.prefix + interview.id,
                "condition": condition,
                "text": text,
                "wins": sum(m.outcome is not None and m.outcome.scores[0] == 1 for m in played),
                "played": len(played),
                "matches": [source.prefix + match.fixture.id for match in played[:_MATCHES]],
                "labels": labels[at],
            }


def plan_sections(rows: Sequence[PlanRow]) -> Iterator[Section]:
    """Lays out, for each question, how many of each player's plans the judge said yes to."""
    asked = {label["name"]: label["question"] for row in rows for label in row["labels"]}
    groups: defaultdict[tuple[str, str], list[PlanLabel]] = defaultdict(list)
    for row in rows:
        groups[row["player"], row["condition"]] += row["labels"]

    def count(labels: Sequence[PlanLabel], name: str) -> str:
        answers = [label["answer"] for label in labels if label["name"] == name]
        return f"{sum(answers)} of {len(answers)}" if answers else "-"

    if asked:
        yield Section(
            f"{title_of(rows[0]['game'])}: plans (model-labelled)",
            ["Player", "Plan", *(spaced(name).capitalize() for name in asked)],
            [[*key, *(count(labels, name) for name in asked)] for key, labels in groups.items()],
            [f"{spaced(name).capitalize()}: {question}" for name, question in asked.items()],
            words=("Player", "Plan"),
        )
