"""Finds the players for whom a server answered as more than one model."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from kibitz.core import listing
from kibitz.journal.reader import Journal
from kibitz.reports.sources import Source

_ROUTE = re.compile(r"[-:@]latest$|:(?:free|nitro|floor|exacto)$")
_YEAR, _MONTH, _DAY = r"20[2-9]\d", r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_DATE = re.compile(rf"[-@](?:{_YEAR}|(?:{_YEAR}-?)?{_MONTH}-?{_DAY}|2\d{_MONTH})$")
_MOST_NAMED = 8


class _Name(NamedTuple):
    owner: str
    words: list[str]
    """Sorted, since a router may write both "sonnet-4.5" and "4.5-sonnet"."""
    numbers: list[str]
    date: str


def changed_models(sources: Sequence[Source]) -> dict[str, dict[str, int]]:
    """For each such player, its calls under each name, the most first."""
    names: defaultdict[str, set[str]] = defaultdict(set)
    for source in sources:
        for player, model, _ in source.journal.answered_by():
            names[source.player(player)].add(model)
    # Counting reads whole calls, so it is done only where the names differ.
    calls = {player: Counter[str]() for player in sorted(names) if differ(names[player])}
    for source in sources:
        for player in source.players:
            if (label := source.player(player)) in calls:
                calls[label].update(_models_called(source.journal, player))
    return {player: dict(own.most_common()) for player, own in calls.items() if differ(own)}


def note_on_change(player: str, calls: Mapping[str, int]) -> str:
    named = [f"{model} for {count:,}" for model, count in calls.items()]
    if len(named) > _MOST_NAMED:
        named[_MOST_NAMED - 1 :] = [f"{len(named) - _MOST_NAMED + 1} others"]
    return (
        f"The results of {player} mix models. Of its {sum(calls.values()):,} calls, the server "
        f"answered as {listing(named)}."
    )


def differ(models: Collection[str]) -> bool:
    """A name may leave out its owner or its date. Two dates are two snapshots, and so differ."""
    return not all(_may_be_one(*pair) for pair in combinations(map(_parsed, models), 2))


def _may_be_one(first: _Name, second: _Name) -> bool:
    optional = ((first.owner, second.owner), (first.date, second.date))
    return (first.words, first.numbers) == (second.words, second.numbers) and all(
        one == other or not (one and other) for one, other in optional
    )


def _parsed(model: str) -> _Name:
    owner, _, name = _ROUTE.sub("", model.casefold()).rpartition("/")
    date = _DATE.search(name)
    stem, digits = (name[: date.start()], re.sub(r"\D", "", date[0])) if date else (name, "")
    return _Name(owner, sorted(re.findall(r"[^\W\d_]+", stem)), re.findall(r"\d+", stem), digits)


def _models_called(journal: Journal, player: str) -> Iterator[str]:
    """One for each call. Forks are in no result, and a job that is no match has one player."""
    fixtures = {played.fixture.id: played.fixture for played in journal.matches()}
    for job in [job for job, caller, _ in journal.costs() if caller == player]:
        fixture = fixtures.get(job)
        if fixture is None or not fixture.tags.fork:
            for _, seat, call in journal.calls(job):
                if call.model and (fixture is None or fixture.players[seat] == player):
                    yield call.model
