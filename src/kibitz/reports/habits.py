"""Counts each player's habits, such as bluffing, from the events and replies of its matches.

A match counts only once its whole block (the set of matches on the same deal) has finished.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby

from kibitz.core import Told
from kibitz.core.players import MODEL_ERRORS, REPLIES, SETUP_ERRORS
from kibitz.games import catalogue, find
from kibitz.journal.records import Answer, Fixture, Played
from kibitz.kit.talk import Whispered
from kibitz.ratings.differences import ByBlock
from kibitz.ratings.game_labels import GameLabel
from kibitz.ratings.proportions import Share, ShareRow
from kibitz.reports import claims, labels
from kibitz.reports.moments import Moment, Shown, decision_behind
from kibitz.reports.roles import roles_in
from kibitz.reports.sources import Source
from kibitz.reports.spoilers import is_held_back

REPLY_METRICS = {
    "bad_replies": "Replies that could not be used, for any reason.",
    "unreadable_replies": "Replies with no answer that could be read.",
    "illegal_replies": "Replies whose answer was not allowed.",
    "refusal_replies": "Replies that the model refused to give.",
    "blocked_replies": "Replies that the provider's filter blocked.",
    "empty_replies": "Replies with no text.",
    "cut_off_replies": "Replies that reached the output cap.",
    "fallbacks": "Decisions put to a model that ended in a drawn move or a forfeit.",
}
JUDGED = labels.LABELS | claims.HABITS
SPLITS = ("side", "role", "opponent")
_EXAMPLES, _MOMENTS, _MOMENTS_A_MATCH = 3, 20, 2
_Split = tuple[str, str]
_WHOLE = ("", "")


class SplitRow(ShareRow):
    by: str
    value: str


class HabitRow(ShareRow):
    game: str
    player: str
    name: str
    meaning: str
    examples: list[str]
    moments: list[Moment]
    splits: list[SplitRow]
    model_labelled: bool


def meanings(game: str) -> dict[str, str]:
    """Returns the definitions of a game's built-in habits, in the order in which to show them."""
    rules = catalogue().get(GameLabel.of(game).name)
    return {**(rules.metrics if rules else {}), **JUDGED, **REPLY_METRICS}


@dataclass
class Habit:
    """Holds the counts and examples of one habit, such as bluffing, for one player in one game."""

    shares: defaultdict[_Split, Share] = field(default_factory=lambda: defaultdict(Share))
    by_block: ByBlock = field(default_factory=ByBlock)
    moments: list[Moment] = field(default_factory=list)
    chosen: bool = False
    """True if the habit is about the player's decisions, as bluffing is. False if it is about how
    matches ended, as surviving is.
    """

    def keep(self, match: str, shown: Shown, answers: Sequence[Answer]) -> None:
        """Stores the decision that showed this habit as an example for the report.

        Each match gives at most `_MOMENTS_A_MATCH` examples.
        """
        earlier = [(m["step"], m["seat"]) for m in self.moments if m["match"] == match]
        if len(earlier) >= _MOMENTS_A_MATCH:
            return
        # There is no such decision if the seat was knocked out before its first turn.
        answer = decision_behind(shown, answers)
        if answer and (answer.step, answer.seat) not in earlier:
            self.moments.append({"match": match, "step": answer.step, "seat": answer.seat})
            if shown.quote:
                self.moments[-1]["quote"] = shown.quote

    def splits(self) -> Iterator[SplitRow]:
        """Yields the habit's rate for each side, each role and each opponent.

        A breakdown with only one entry is skipped, as when the player always had the same side.
        """
        for by, same in groupby(sorted(self.shares), lambda split: split[0]):
            if len(values := [value for _, value in same]) > 1:
                for value in values:
                    yield {"by": by, "value": value, **self.shares[by, value].row()}


class Habits:
    def __init__(self) -> None:
        self.found: defaultdict[tuple[str, str, str], Habit] = defaultdict(Habit)
        """The habits so far, by game, player and the habit's name."""
        self.asked: dict[tuple[str, str], str] = {}
        """The definitions of habits that come from the user's own questions, by game and name."""
        self._block: defaultdict[tuple[str, str, str], defaultdict[_Split, list[bool]]]
        """Whether the habit was shown at each chance in the current block (the matches on a deal).
        """
        self._block = defaultdict(lambda: defaultdict(list))
        self._blocks = 0

    def count(
        self, source: Source, played: Played, log: Sequence[Told], judged: Iterable[Shown]
    ) -> None:
        fixture = played.fixture
        game, players = source.game_of(fixture), source.seated(fixture)
        hits: defaultdict[tuple[int, str], list[bool]] = defaultdict(list)
        # An example names a seat, and so may reveal its role. A match therefore gives no examples
        # while another match with the same deal is unfinished. A judge's quotation may come from a
        # whisper, so a match with whispers gives no quotations.
        public = not is_held_back(source, played)
        if any(isinstance(told.event, Whispered) for told in log):
            judged = (shown._replace(quote="") for shown in judged)
        for shown in chain(_played(source, fixture, log), judged):
            hits[shown.seat, shown.metric].append(shown.hit)
            habit = self.found[game, players[shown.seat], shown.metric]
            habit.chosen |= shown.after is not None
            if public and shown.hit and len(habit.moments) < _MOMENTS:
                habit.keep(source.prefix + fixture.id, shown, source.journal.answers(fixture.id))
        splits = _splits(played, players, log)
        for (seat, metric), own in hits.items():
            block = self._block[game, players[seat], metric]
            for split in splits[seat]:
                block[split] += own

    def end_block(self) -> None:
        """Adds the counts of the current block of matches to the totals, as a single observation.

        The matches of a block share one deal, so intervals must not treat them as independent.
        """
        for key, splits in self._block.items():
            habit = self.found[key]
            for split, hits in splits.items():
                habit.shares[split].add(sum(hits), len(hits))
            habit.by_block.add(self._blocks, sum(splits[_WHOLE]), len(splits[_WHOLE]))
        self._block.clear()
        self._blocks += 1

    def rows(self) -> list[HabitRow]:
        return [
            {
                "game": game,
                "player": player,
                "name": name,
                **habit.shares[_WHOLE].row(),
                "meaning": self.asked.get((game, name)) or meanings(game).get(name, ""),
                "examples": list(dict.fromkeys(m["match"] for m in habit.moments))[:_EXAMPLES],
                "moments": habit.moments,
                "splits": list(habit.splits()),
                "model_labelled": name in JUDGED or (game, name) in self.asked,
            }
            for (game, player, name), habit in sorted(self.found.items())
        ]


def in_order(rows: Iterable[HabitRow]) -> Iterator[list[HabitRow]]:
    """Groups one game's rows by habit, with the habits from the user's own questions first.

    Within each habit, the player with the highest rate comes first.
    """
    by_name = defaultdict(list)
    order: Mapping[str, int] = {}
    for row in rows:
        by_name[row["name"]].append(row)
        order = order or {name: at for at, name in enumerate(meanings(row["game"]))}
    for name in sorted(by_name, key=lambda name: order.get(name, -1)):
        yield sorted(by_name[name], key=lambda row: -row["hits"] / row["chances"])


def _splits(played: Played, players: Sequence[str], log: Sequence[Told]) -> list[list[_Split]]:
    """Lists, for each seat, the breakdowns that its habits count in, such as ("side", "wolf").

    A seat counts in the overall total, and under its side, its role and each opponent. A player
    that fills every seat counts as its own opponent.
    """
    assert played.outcome
    roles, found = roles_in(log).dealt, []
    for seat, player in enumerate(players):
        opponents = set(players) - {player} or {player}
        own = [_WHOLE, ("side", played.outcome.sides[seat])]
        own += [("role", roles[seat])] if seat in roles else []
        found.append(own + [("opponent", opponent) for opponent in opponents])
    return found


def _played(source: Source, fixture: Fixture, log: Sequence[Told]) -> Iterator[Shown]:
    """Yields the habits that need no judge model.

    They are unusable replies, fallbacks (decisions with no usable answer at all), and the habits
    that the game itself defines.
    """
    game, asked = find(fixture.game), list[Answer]()
    if verdicts := source.journal.verdicts(fixture.id):
        for step, seat, verdict in verdicts:
            if verdict in REPLIES:
                yield Shown(seat, "bad_replies", verdict != "ok", step + 1)
                for kind in (*MODEL_ERRORS, *SETUP_ERRORS):
                    yield Shown(seat, f"{kind}_replies", verdict == kind, step + 1)
        asked = source.journal.answers(fixture.id)
        for answer in asked:
            if answer.attempts:
                yield Shown(answer.seat, "fallbacks", answer.verdict != "ok", answer.step + 1)
    if game.metrics and log:
        options = game.options.parse(fixture.options, game.name)
        found = [
            Shown(seat, metric, bool(hit), None if at is None else log[at].step)
            for seat, metric, hit, at in game.occasions(options, [told.event for told in log])
        ]
        yield from _chosen(found, asked)


def _chosen(found: Sequence[Shown], answers: Sequence[Answer]) -> Iterator[Shown]:
    """Yields the habits in `found` that the player chose, leaving out those from fallbacks.

    A fallback is a move drawn at random for a player that gave no usable answer. Some games do not
    link their habits to decisions. In those games, a seat that had any fallback has all of its
    habits left out.
    """
    drawn_for = {answer.seat for answer in answers if answer.verdict == "fallback"}
    placed = any(shown.after is not None for shown in found)
    for shown in found:
        if shown.seat not in drawn_for or (placed and shown.after is None):
            yield shown
        elif shown.after is not None:
            answer = decision_behind(shown, answers)
            if answer is None or answer.verdict != "fallback":
                yield shown
