"""Opens runs side by side, and keeps apart whatever was not played under the same settings."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from kibitz.core import BadInput, Match, Told, listing
from kibitz.core.files import legible
from kibitz.games import find, recall_plugins
from kibitz.journal.reader import Journal
from kibitz.journal.records import Fixture, MatchRow, Played
from kibitz.journal.replay import log_of
from kibitz.players import prompts
from kibitz.players.settings import PlayerSettings
from kibitz.ratings.standings import rules_label
from kibitz.reports import labels, questions

_MAY_CHANGE = dict.fromkeys(("max_tokens", "base_url"))
"""A provider's model is the same one whatever these are."""


@dataclass
class Source:
    journal: Journal
    name: str
    experiment: dict[str, Any]
    players: dict[str, PlayerSettings]
    game_labels: dict[str, str] = field(default_factory=dict)
    player_labels: dict[str, str] = field(default_factory=dict)
    question_labels: dict[str, str] = field(default_factory=dict)
    prefix: str = ""
    """Goes before a match's id when several runs are joined."""
    anchor: str | None = None
    joined: Sequence["Source"] = field(default=(), repr=False, compare=False)
    """All the runs of the report, if there are several."""

    def game(self, name: str) -> str:
        return self.game_labels.get(name, name)

    def game_of(self, fixture: Fixture) -> str:
        """Matches under earlier rules than the run's latest count as another game."""
        newest = self._newest_rules[fixture.game]
        return rules_label(self.game(fixture.game), fixture.rules_version, newest)

    @cached_property
    def _newest_rules(self) -> dict[str, int]:
        return self.journal.newest_rules()

    @cached_property
    def forks(self) -> list[Fixture]:
        return self.journal.forks()

    @cached_property
    def tables_with_bots(self) -> list[Fixture]:
        """One fixture for each game, set of players and version of the bots among them."""
        bots = {name for name, player in self.players.items() if player.is_scripted_bot}
        if not bots:
            return []
        fixtures = (played.fixture for played in self.journal.matches())
        seated = (f for f in fixtures if bots.intersection(f.players) and not f.tags.fork)
        return list({(f.game, frozenset(f.players), f.tags.bots): f for f in seated}.values())

    def player(self, name: str) -> str:
        return self.player_labels.get(name, name)

    def question(self, name: str) -> str:
        return self.question_labels.get(name, name)

    @cached_property
    def labels_by_judge(self) -> dict[str, dict[str, Any]]:
        """Judges are named as players are, so two that only share a name are told apart."""
        return {self.player(judge): found for judge, found in labels.by_judge(self.journal).items()}

    @cached_property
    def judge(self) -> str:
        """Judges differ, so only the labels of the one that labelled most of all the runs count."""
        done = Counter[str]()
        for source in self.joined or [self]:
            for judge, by_match in source.labels_by_judge.items():
                done[judge] += labels.count_labelled(by_match)
        return max(done, key=done.__getitem__, default="")

    def row(self, played: Played) -> MatchRow:
        row = row_of(played)
        for seat in row["seats"]:
            seat["player"] = self.player(seat["player"])
        if pins := row["pins"]:
            row["pins"] = {self.player(name): rating for name, rating in pins.items()}
        if self.anchor:
            row["anchor"] = self.anchor
        return row | {"id": self.prefix + row["id"], "game": self.game_of(played.fixture)}

    def log(self, fixture: Fixture) -> list[Told] | None:
        return log_of(find(fixture.game), self.journal, fixture, self.journal.events(fixture.id))


_Variants = defaultdict[str, list[tuple[Source, dict[str, Any]]]]
"""By the name of a game, player or question: each run that has it, and its settings there."""


def row_of(played: Played) -> MatchRow:
    fixture = played.fixture
    if played.outcome:
        return played.row()
    return played.row(Match(find(fixture.game), fixture.seed, fixture.options).sides)


def is_reworded(fixture: Fixture) -> bool:
    """Whether seats would now be told the same things in other words."""
    now = (find(fixture.game).wording, prompts.VERSION)
    return (fixture.wording, fixture.prompt_version) != now


@contextmanager
def opened(folders: Sequence[Path]) -> Iterator[tuple[list[Source], list[str]]]:
    """The runs, and a note on each thing that they do not pool."""
    with ExitStack() as stack:
        sources = [_source(stack.enter_context(Journal(folder)), folders) for folder in folders]
        if len({source.journal.origin() for source in sources}) < len(sources):
            raise BadInput("A run, or a copy of it, is given twice. Its matches would count twice.")
        yield sources, _keep_apart(sources) if len(sources) > 1 else []


def _source(journal: Journal, folders: Sequence[Path]) -> Source:
    experiment = journal.settings()[-1]
    recall_plugins(experiment)
    cast = experiment["players"] | journal.extra_players()
    players = {name: PlayerSettings.parse(own, name) for name, own in cast.items()}
    short = len({folder.name for folder in folders}) == len(folders)
    name = legible(journal.folder.name if short and journal.folder.name else str(journal.folder))
    return Source(journal, name, experiment, players, prefix=f"{name}:" if folders[1:] else "")


def _keep_apart(sources: Sequence[Source]) -> list[str]:
    games: _Variants = defaultdict(list)
    players: _Variants = defaultdict(list)
    for source in sources:
        source.joined = sources
        first = {played.fixture.game: played.fixture for played in source.journal.matches()}
        for name, fixture in first.items():
            rules = {"rules version": fixture.rules_version, **source.experiment["options"][name]}
            if find(name).sides:
                rules["seating"] = source.experiment["seating"]
            games[name].append((source, rules))
        versions = sorted({fixture.prompt_version for fixture in first.values()})
        for name, player in source.players.items():
            model = {"prompt version": versions, "max_tokens": player.max_tokens}
            # On the user's own servers, one name may stand for any weights.
            is_own = player.quirks.needs_address or player.is_remote
            own = player.identity() | {"server" if is_own else "base_url": player.base_url}
            if player.is_function:  # It may have been trained between the runs.
                own["function"] = source.name
            if player.is_scripted_bot:
                own["bot version"] = _bot_versions(source, name, sources)
            players[name].append((source, own | (model if player.is_model else {})))
    seeds = {source.experiment["seed"] for source in sources}
    notes = (
        ["Some of these runs share a seed, and so their deals."]
        if len(seeds) < len(sources)
        else []
    )
    notes += _label_variants(games, "game_labels")
    notes += _label_variants(players, "player_labels")
    # Only now are the judges told apart.
    return notes + _label_variants(_questions(sources), "question_labels")


def _bot_versions(source: Source, bot: str, sources: Sequence[Source]) -> list[tuple[str, int]]:
    """Those of `bot` in this run, for each game in which the runs hold more than one version."""

    def versions(runs: Sequence[Source]) -> set[tuple[str, int]]:
        tables = (fixture for run in runs for fixture in run.tables_with_bots)
        return {(f.game, f.tags.bots or 1) for f in tables if bot in f.players}

    per_game = Counter(game for game, _ in versions(sources))
    return sorted(each for each in versions([source]) if per_game[each[0]] > 1)


def _questions(sources: Sequence[Source]) -> _Variants:
    found: _Variants = defaultdict(list)
    for source in sources:
        for name, asked in questions.in_force(source.journal).items():
            judge = source.player(asked.judge)
            settings = {"wording": asked.question, "subject": asked.about, "judge": judge}
            found[name].append((source, settings))
    return found


def _label_variants(things: _Variants, attribute: str) -> list[str]:
    """Names each variant after the first run that has it, in that `attribute` of its runs."""
    notes = []
    for name, variants in things.items():
        keys = dict.fromkeys(key for _, settings in variants for key in settings)
        differing = [k for k in keys if any(v.get(k) != variants[0][1].get(k) for _, v in variants)]
        if differing and set(differing) <= _MAY_CHANGE.keys():
            notes.append(f"{name} is pooled although its runs differ in {listing(differing)}.")
        elif differing:
            notes.append(f"{name} is kept apart by run, as they differ in {', '.join(differing)}.")
            first_with: dict[str, str] = {}
            for source, settings in variants:
                key = json.dumps(settings | _MAY_CHANGE, sort_keys=True)
                run = first_with.setdefault(key, source.name)
                getattr(source, attribute)[name] = f"{name} ({run})"
    return notes
