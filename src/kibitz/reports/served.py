"""Finds the players for whom a server answered as more than one model."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from kibitz.core import listing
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
    calls: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for source in sources:
        for player, model, count in source.journal.calls_by_model():
            calls[source.player(player)][model] += count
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
