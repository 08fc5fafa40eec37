"""Counts each player's habits, from the events and the replies of whole blocks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from kibitz.core import Occasion, Told
from kibitz.core.players import MODEL_ERRORS, REPLIES, SETUP_ERRORS
from kibitz.games import find
from kibitz.journal.records import Answer, Fixture, Played
from kibitz.ratings.proportions import Share, ShareRow
from kibitz.reports import labels
from kibitz.reports.sources import Source

REPLY_METRICS = {
    "bad_replies": "Replies that could not be used, for any of the six reasons below.",
    "unreadable_replies": "Replies with no answer that could be read.",
    "illegal_replies": "Replies whose answer was not allowed.",
    "refusal_replies": "Replies that the model refused to give.",
    "blocked_replies": "Replies that the provider's filter blocked.",
    "empty_replies": "Replies with no text.",
    "cut_off_replies": "Replies that reached the output cap.",
    "fallbacks": "Decisions put to a model that ended in a drawn move or a forfeit.",
}
_EXAMPLES = 3
_Key = tuple[str, str, str]


class HabitRow(ShareRow):
    game: str
    player: str
    name: str
    examples: list[str]
    model_labelled: bool


class Claims(TypedDict):
    game: str
    player: str
    role: str
    count: int


class JudgeRow(TypedDict):
    judge: str
    labelled: int
    failed: int
    dropped: int
    claims: list[Claims]


@dataclass
class Habits:
    shares: defaultdict[_Key, Share] = field(default_factory=lambda: defaultdict(Share))
    examples: defaultdict[_Key, list[str]] = field(default_factory=lambda: defaultdict(list))
    _hits: Counter[_Key] = field(default_factory=Counter)
    _chances: Counter[_Key] = field(default_factory=Counter)

    def count(self, source: Source, fixture: Fixture, occasions: Iterator[Occasion]) -> None:
        for seat, metric, hit, _ in occasions:
            key = (source.game_of(fixture), source.player(fixture.players[seat]), metric)
            self._hits[key] += hit
            self._chances[key] += 1
            examples, match = self.examples[key], source.prefix + fixture.id
            if hit and len(examples) < _EXAMPLES and match not in examples:
                examples.append(match)

    def end_block(self) -> None:
        """Matches on one deal are not independent, so a block is one cluster."""
        for key, chances in self._chances.items():
            self.shares[key].add(self._hits[key], chances)
        self._hits.clear()
        self._chances.clear()

    def rows(self) -> list[HabitRow]:
        return [
            {
                "game": key[0],
                "player": key[1],
                "name": key[2],
                **share.row(),
                "examples": self.examples[key],
                "model_labelled": key[2] in labels.LABELS,
            }
            for key, share in sorted(self.shares.items())
        ]


def occasions(source: Source, fixture: Fixture, log: Sequence[Told]) -> Iterator[Occasion]:
    game, answers = find(fixture.game), list[Answer]()
    if verdicts := source.journal.verdicts(fixture.id):
        for seat, verdict in verdicts:
            if verdict in REPLIES:
                yield Occasion(seat, "bad_replies", verdict != "ok")
                for kind in (*MODEL_ERRORS, *SETUP_ERRORS):
                    yield Occasion(seat, f"{kind}_replies", verdict == kind)
        answers = source.journal.answers(fixture.id)
        for answer in answers:
            if answer.attempts:
                yield Occasion(answer.seat, "fallbacks", answer.verdict != "ok")
    if game.metrics and log:
        options = game.options.parse(fixture.options, game.name)
        found = list(game.occasions(options, [told.event for told in log]))
        yield from _chosen(found, log, answers)


def _chosen(
    found: Sequence[Occasion], log: Sequence[Told], answers: Sequence[Answer]
) -> Iterator[Occasion]:
    """A move that was drawn for a seat is not its habit."""
    drawn_for = {answer.seat for answer in answers if answer.verdict == "fallback"}
    placed = any(occasion.at is not None for occasion in found)
    for occasion in found:
        if occasion.seat not in drawn_for or (placed and occasion.at is None):
            yield occasion
        elif occasion.at is not None:
            step = log[occasion.at].step
            before = [a for a in answers if a.seat == occasion.seat and a.step < step]
            if not before or before[-1].verdict != "fallback":
                yield occasion


class Judged:
    """The labels of one run, from the judge that has labelled most of it."""

    def __init__(self, source: Source) -> None:
        findings = source.journal.findings(labels.KIND).values()
        counts = Counter(found["judge"] for found in findings if found["labels"] is not None)
        self._judge = max(
            (found["judge"] for found in findings), key=lambda j: counts[j], default=""
        )
        self._by_match = {
            found["match"]: found for found in findings if found["judge"] == self._judge
        }
        self._source = source
        self._claims: Counter[_Key] = Counter()

    def occasions(self, played: Played) -> Iterator[Occasion]:
        source, fixture = self._source, played.fixture
        found = self._by_match.get(fixture.id)
        if found is None or found["labels"] is None or played.outcome is None:
            return
        self._claims.update(
            (
                source.game_of(fixture),
                source.player(fixture.players[label["seat"]]),
                label["role"],
            )
            for label in found["labels"]
            if label["role"]
        )
        yield from labels.labelled(found, source.journal.events(fixture.id), labels.hiders(played))

    def summary(self) -> list[JudgeRow]:
        findings = self._by_match.values()
        failed = sum(found["labels"] is None for found in findings)
        summary: JudgeRow = {
            "judge": self._judge.removeprefix("judge:"),
            "labelled": len(findings) - failed,
            "failed": failed,
            "dropped": sum(found.get("dropped", 0) for found in findings),
            "claims": [
                {"game": game, "player": player, "role": role, "count": count}
                for (game, player, role), count in sorted(self._claims.items())
            ],
        }
        return [summary] if findings else []
