"""Opens the runs of a report, and renames games or players that share a name but differ."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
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
from kibitz.journal.set_aside import set_aside_matches
from kibitz.players import prompts
from kibitz.players.fingerprint import BOT_VERSION, POOLED, Fingerprint, differences
from kibitz.players.settings import PlayerSettings
from kibitz.ratings.game_labels import GameLabel
from kibitz.reports import labels, questions


@dataclass
class Source:
    """One of the runs that a report covers.

    The methods `game`, `player` and `question` turn a name in the run into the name shown in the
    report, which differs when joined runs use one name for different things.
    """

    journal: Journal
    name: str
    experiment: dict[str, Any]
    players: dict[str, PlayerSettings]
    game_labels: dict[str, str] = field(default_factory=dict)
    player_labels: dict[str, str] = field(default_factory=dict)
    question_labels: dict[str, str] = field(default_factory=dict)
    earlier_bots: dict[tuple[str, str], str] = field(default_factory=dict)
    """The names to show for bots that played in an older version, by match id and player."""
    prefix: str = ""
    """The text to put before a match's id, to name its run when several runs are joined."""
    anchor: str | None = None
    joined: Sequence["Source"] = field(default=(), repr=False, compare=False)
    """All the runs of the report, this one included."""

    def game(self, name: str) -> GameLabel:
        return GameLabel.of(self.game_labels.get(name, name))

    def game_of(self, fixture: Fixture) -> GameLabel:
        """Returns the name of a match's game in the report.

        A match under older rules than the run's newest gets a separate name, so that it is rated as
        another game.
        """
        newest = self.newest_rules[fixture.game]
        return self.game(fixture.game).under_rules(fixture.rules_version, newest)

    @cached_property
    def newest_rules(self) -> dict[str, int]:
        return self.journal.newest_rules()

    @cached_property
    def forks(self) -> list[Fixture]:
        return self.journal.forks()

    @cached_property
    def lineups(self) -> list[Played]:
        return self.journal.lineups()

    @cached_property
    def deals_in_play(self) -> dict[str, set[str]]:
        """Maps each deal's seed to the ids of its unfinished matches, in all the report's runs."""
        deals = defaultdict(set)
        for source in self.joined or [self]:
            stopped = set_aside_matches(source.journal)
            for match, seed in source.journal.unfinished_seeds().items():
                if match not in stopped or stopped[match].state != "abandoned":
                    deals[seed].add(source.prefix + match)
        return dict(deals)

    def fingerprints(self, played: Played) -> Iterator[tuple[str, Fingerprint]]:
        """Yields each seat's player and fingerprint, or nothing if the match is unfinished.

        A fingerprint holds the settings that tell whether two players are the same. For an old
        match that stored no fingerprints, they are made from the run's latest settings.
        """
        for seat, name in enumerate(played.fixture.players if played.outcome else ()):
            if played.fingerprints:
                yield name, Fingerprint(played.fingerprints[seat])
            else:
                version = played.fixture.tags.bots or 1
                yield name, Fingerprint.of(self.players[name], bot_version=version)

    def player(self, name: str, fixture: Fixture | None = None) -> str:
        """Returns a player's name in the report.

        Pass `fixture` when asking about one match, because an older version of a bot is shown under
        a different name.
        """
        usual = self.player_labels.get(name, name)
        return self.earlier_bots.get((fixture.id, name), usual) if fixture else usual

    def seated(self, fixture: Fixture) -> list[str]:
        """Returns the name that the report shows for the player in each seat."""
        return [self.player(name, fixture) for name in fixture.players]

    def labelled_players(self) -> dict[str, PlayerSettings]:
        """Returns the settings of this run's players, keyed by their names in the report."""
        earlier = {label: self.players[name] for (_, name), label in self.earlier_bots.items()}
        return {self.player(name): player for name, player in self.players.items()} | earlier

    def question(self, name: str) -> str:
        return self.question_labels.get(name, name)

    @cached_property
    def labels_by_judge(self) -> dict[str, dict[str, Any]]:
        """The run's stored speech labels, by judge and then by match.

        Judges are keyed by their names in the report, so two different judges stay apart even if
        their runs gave them the same name.
        """
        return {self.player(judge): found for judge, found in labels.by_judge(self.journal).items()}

    @cached_property
    def judge(self) -> str:
        """The name of the judge model that labelled the most matches, over all the runs.

        The report uses the speech labels of this judge only.
        """
        done = Counter[str]()
        for source in self.joined:
            for judge, by_match in source.labels_by_judge.items():
                done[judge] += labels.count_labelled(by_match)
        return max(done, key=done.__getitem__, default="")

    def row(self, played: Played) -> MatchRow:
        row = row_of(played)
        for seat in row["seats"]:
            seat["player"] = self.player(seat["player"], played.fixture)
        if pins := row["pins"]:
            row["pins"] = {self.player(name): rating for name, rating in pins.items()}
        if self.anchor:
            row["anchor"] = self.anchor
        return row | {"id": self.prefix + row["id"], "game": self.game_of(played.fixture)}

    def log(self, fixture: Fixture) -> list[Told] | None:
        return log_of(find(fixture.game), self.journal, fixture, self.journal.events(fixture.id))


def row_of(played: Played) -> MatchRow:
    """Returns a match's row of data.

    An unfinished match is dealt again to find each seat's side.
    """
    fixture = played.fixture
    if played.outcome:
        return played.row()
    return played.row(Match(find(fixture.game), fixture.seed, fixture.options).sides)


def is_reworded(fixture: Fixture) -> bool:
    """Whether the game's text or the prompts have been reworded since this match was scheduled."""
    now = (find(fixture.game).wording, prompts.VERSION)
    return (fixture.wording, fixture.prompt_version) != now


@contextmanager
def opened(folders: Sequence[Path]) -> Iterator[tuple[list[Source], list[str]]]:
    """Opens the runs in `folders`, and yields them with notes for the report.

    The notes say which games or players of the same name were kept apart, and which were counted
    together despite a difference.
    """
    with ExitStack() as stack:
        journals = [stack.enter_context(Journal(folder)) for folder in folders]
        if len({journal.origin() for journal in journals}) < len(journals):
            raise BadInput("A run, or a copy of it, is given twice. Its matches would count twice.")
        yield sources_of(journals)


def sources_of(journals: Sequence[Journal]) -> tuple[list[Source], list[str]]:
    """Returns a `Source` for each open journal, and the report's notes on joining the runs."""
    sources = [_source(journal, [each.folder for each in journals]) for journal in journals]
    for source in sources:
        source.joined = sources
    share_a_seed = len({source.experiment["seed"] for source in sources}) < len(sources)
    # The order of these calls matters. The last three use the players' names in the report, which
    # the call before them sets.
    return sources, [
        *(["Some of these runs share a seed, and so their deals."] if share_a_seed else []),
        *_keep_apart_by_run(sources, _rules, lambda source: source.game_labels, GameLabel),
        *_keep_apart_by_run(sources, _identities, lambda source: source.player_labels),
        *_notes_on_pooling(sources),
        *_keep_bot_versions_apart(sources),
        *_keep_apart_by_run(sources, _questions, lambda source: source.question_labels),
    ]


def _source(journal: Journal, folders: Sequence[Path]) -> Source:
    experiment = journal.settings()[-1]
    recall_plugins(experiment)
    players = {name: PlayerSettings.of(name, own) for name, own in journal.players().items()}
    short = len({folder.name for folder in folders}) == len(folders)
    name = legible(journal.folder.name if short and journal.folder.name else str(journal.folder))
    return Source(journal, name, experiment, players, prefix=f"{name}:" if folders[1:] else "")


_Described = Iterator[tuple[str, Mapping[str, Any]]]
"""Yields the name of each game, player or question of a run, with the settings that must be equal
in another run for the two to be counted together.
"""


def _keep_apart_by_run(
    sources: Sequence[Source],
    describe: Callable[[Source], _Described],
    labels_in: Callable[[Source], dict[str, str]],
    label: Callable[[str, str], str] = lambda name, run: f"{name} ({run})",
) -> Iterator[str]:
    """Gives different labels to things that share a name but differ between runs.

    Each variant is labelled with the first run that has it, as in "coup (jan)". Yields a note for
    the report about each name that was split.
    """
    variants: defaultdict[str, list[tuple[Source, Mapping[str, Any]]]] = defaultdict(list)
    for source in sources if sources[1:] else ():
        for name, described in describe(source):
            variants[name].append((source, described))
    for name, found in variants.items():
        if differing := differences(described for _, described in found):
            for source, described in found:
                first = next(run for run, other in found if not differences([described, other]))
                labels_in(source)[name] = label(name, first.name)
            yield f"{name} is kept apart by run, as they differ in {', '.join(differing)}."


def _rules(source: Source) -> _Described:
    for name in dict.fromkeys(played.fixture.game for played in source.lineups):
        rules = {"rules version": source.newest_rules[name], **source.experiment["options"][name]}
        yield name, rules | ({"seating": source.experiment["seating"]} if find(name).sides else {})


def _identities(source: Source) -> _Described:
    """Yields each player's name, and the settings that must match for runs to share that player.

    The run's latest settings stand for all its matches, because resuming cannot turn a player into
    a different one.
    """
    for name, player in source.players.items():
        yield name, Fingerprint.of(player, run=source.name).without(POOLED)


def _questions(source: Source) -> _Described:
    for name, asked in questions.in_force(source.journal).items():
        judge = source.player(asked.judge)
        yield name, {"wording": asked.question, "subject": asked.about, "judge": judge}


def _notes_on_pooling(sources: Sequence[Source]) -> Iterator[str]:
    """Yields a note on each player whose matches share one rating although its settings varied.

    The settings may differ between runs, or between the matches of a resumed run.
    """
    seen: defaultdict[str, list[tuple[str, Fingerprint]]] = defaultdict(list)
    for source in sources:
        seats = defaultdict(list)
        for played in source.lineups:
            for name, fingerprint in source.fingerprints(played):
                seats[name].append(fingerprint)
        for name, player in source.players.items():
            # A player with no seat, such as a judge, is described by its latest settings.
            own = seats[name] or [Fingerprint.of(player)]
            seen[source.player(name)] += [(source.name, fingerprint) for fingerprint in own]
    for label, found in seen.items():
        if differing := differences(each.without([BOT_VERSION]) for _, each in found):
            among = "runs" if len({run for run, _ in found}) > 1 else "matches"
            yield f"{label} is pooled although its {among} differ in {listing(differing)}."


def _keep_bot_versions_apart(sources: Sequence[Source]) -> Iterator[str]:
    """Labels older versions of a bot separately, as in "bot/baseline (version 1)".

    In each game the newest version keeps the plain name. Yields a note for the report about each
    bot that was split.
    """
    versions: defaultdict[tuple[str, str], set[Any]] = defaultdict(set)
    for source in sources:
        for played in source.lineups:
            for name, fingerprint in source.fingerprints(played):
                if version := fingerprint.parts.get(BOT_VERSION):
                    versions[source.player(name), played.fixture.game].add(version)
    newest = {key: max(found) for key, found in versions.items() if len(found) > 1}
    for source in sources if newest else ():
        for played in source.journal.matches():
            for name, fingerprint in source.fingerprints(played):
                label, version = source.player(name), fingerprint.parts.get(BOT_VERSION)
                if version and version != newest.get((label, played.fixture.game), version):
                    source.earlier_bots[played.fixture.id, name] = f"{label} (version {version})"
    for label in dict.fromkeys(label for label, _ in newest):
        titles = listing(find(game).title for each, game in sorted(newest) if each == label)
        yield f"{label} is kept apart by version, as Kibitz has changed its bots for {titles}."
