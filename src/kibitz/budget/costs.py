"""Forecasts what one seat of one match will cost, and how far that forecast may be out.

A forecast is the number of calls, times the price of an average call. Both come from the best
evidence at hand: this run, else earlier runs and checks, else a rehearsal by bots and a guess.
"""

import json
import math
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from kibitz.budget.measurements import Measurement, remember, remembered
from kibitz.budget.rehearsal import Rehearsal, rehearse
from kibitz.core.players import Call, Usage
from kibitz.experiment.schedules import schedule_kind
from kibitz.experiment.settings import Experiment
from kibitz.journal.reader import Journal
from kibitz.journal.records import CallTotals, Fixture
from kibitz.players.settings import PlayerSettings
from kibitz.providers import caps, prices
from kibitz.providers.tokens import likely_tokens

_ENOUGH_REPLIES = 4
"""With this many replies, a run goes by its own evidence rather than by that of earlier runs."""
_ENOUGH_MATCHES = 8
_GUESSED_TOKENS = {"none": 200, "minimal": 300, "low": 700, "high": 3_000}
_GUESSED_TOKENS |= {"xhigh": 5_000, "max": 8_000}
_USUAL_TOKENS = 1_200
"""The guess at an unmeasured model's average reply, unless its reasoning effort suggests one."""
_GUESS_DOUBT = 0.9
_REPLY_SPREAD = 0.7
_OTHER_GAME_DOUBT = 0.2
_EARLY_DOUBT = 0.2
"""Until a match has been seen to its end, its later replies may be longer than its early ones.

These four are standard deviations of logarithms: 0.7 means "within about a factor of two".
"""
_BATCH_CACHE_HITS = 0.64
"""The middle of the range of cache hits that Anthropic gives for batches."""
_NO_CACHE_AFTER = 20
"""A provider is taken to cache prompts until this many replies have shown no sign of it."""
_SET_UP_CALL = Rehearsal(calls=1, prompt=2_000, repeated=0, recalled=0)


class Forecast(NamedTuple):
    """The likely figures for one seat of one match."""

    calls: float = 0
    prompt_tokens: float = 0
    output_tokens: float = 0
    dollars: float | None = 0
    """None if the player's price is unknown."""
    length_doubt: float = 0
    """How far the true average of `calls` may be out, as the deviation of its logarithm."""
    reply_doubt: float = 0
    """The same for the length of a reply."""
    replies: int = 0
    """How many measured replies it rests on. With none, the length of a reply is a guess."""
    worst_call: float = 0
    """The dollars that have to be free before even the last call of a match can be sent."""

    @property
    def doubt(self) -> float:
        return math.hypot(self.length_doubt, self.reply_doubt)


class Costs:
    def __init__(
        self, experiment: Experiment, players: Mapping[str, PlayerSettings], run_id: str = ""
    ) -> None:
        self.players = {name: own for name, own in players.items() if own.makes_calls}
        self._spent: dict[str, float] = {}
        self._by_match: defaultdict[str, dict[str, CallTotals]] = defaultdict(dict)
        """The calls of each match that has not been counted yet, by player."""
        self._in_order = {g: OrderedDict[str, tuple[Fixture, bool]]() for g in experiment.games}
        """By game, those matches in the order in which they began, and whether each has ended."""
        self._run_id = run_id
        extra = schedule_kind(experiment).rehearsal_options
        self._options = {game: {**experiment.options[game], **extra} for game in experiment.games}
        self._earlier = {name: [*remembered(own, run_id)] for name, own in self.players.items()}
        self._own = {
            (game, name): Measurement(
                game, self._setup(game, own), own.is_batched, CallTotals(), CallTotals()
            )
            for game in experiment.games
            for name, own in self.players.items()
        }
        self._forecasts: dict[tuple[str, str], Forecast] = {}
        self._rehearsals: dict[tuple[str, str], Rehearsal] = {}
        self.revision = 0
        """Goes up whenever a forecast may have changed."""

    def _setup(self, game: str, player: PlayerSettings) -> str:
        return json.dumps([self._options[game], player.memory, player.defence], sort_keys=True)

    def rehearsal(self, game: str, player: str) -> Rehearsal:
        if (game, player) not in self._rehearsals:
            rehearsal = rehearse(game, self._options[game], self.players[player])
            self._rehearsals[game, player] = rehearsal
        return self._rehearsals[game, player]

    def spread(self, game: str) -> float:
        """How much one match's cost differs from another's, as the deviation of its logarithm."""
        return self.rehearsal(game, min(self.players)).spread

    def recall(self, journal: Journal) -> None:
        """Learn from the calls and matches that a run already holds."""
        scheduled = [played for played in journal.matches() if not played.fixture.tags.fork]
        for played in scheduled if self.players else ():
            if calls := journal.calls(played.fixture.id):
                self.began(played.fixture)
                for _, seat, call in calls:
                    self.add_call(played.fixture, played.fixture.players[seat], call)
                if played.outcome:
                    self.finished(played.fixture)

    def began(self, fixture: Fixture) -> None:
        self._in_order[fixture.game].setdefault(fixture.id, (fixture, False))

    def add_call(self, fixture: Fixture, player: str, call: Call) -> None:
        if player not in self.players:
            return
        key, totals = (fixture.game, player), CallTotals.of(call)
        self._spent[fixture.id] = self.spent_on(fixture.id) + totals.dollars
        # A reply that loops up to a cap of our choosing says nothing about the usual length.
        if call.verdict == "cut_off" and not self.players[player].max_tokens:
            return
        of_match = self._by_match[fixture.id]
        of_match[player] = of_match.get(player, CallTotals()).plus(totals)
        self._own[key] = own = replace(self._own[key], calls=self._own[key].calls.plus(totals))
        if totals.replies and _has_grown(own.calls.replies):
            self._revise()

    def finished(self, fixture: Fixture) -> None:
        self._in_order[fixture.game][fixture.id] = (fixture, True)
        self._learn_in_order(fixture.game)

    def stopped(self, fixture: Fixture) -> None:
        """The match will not finish soon, so later matches need not wait for it to be counted."""
        self._in_order[fixture.game].pop(fixture.id, None)
        self._learn_in_order(fixture.game)

    def _learn_in_order(self, game: str) -> None:
        """Short matches end first, so a match counts only once all that began before it have."""
        queue = self._in_order[game]
        while queue and next(iter(queue.values()))[1]:
            _, (fixture, _) = queue.popitem(last=False)
            totals = self._by_match.pop(fixture.id, {})
            for player, seats in Counter(fixture.players).items():
                if own := self._own.get((game, player)):
                    finished = own.finished.plus(totals.get(player, CallTotals()))
                    self._own[game, player] = replace(
                        own, finished=finished, matches=own.matches + 1, seats=own.seats + seats
                    )
                    if _has_grown(own.matches + 1):
                        self._revise()

    def _revise(self) -> None:
        self._forecasts.clear()
        self.revision += 1

    def spent_on(self, match_id: str) -> float:
        return self._spent.get(match_id, 0.0)

    def has_finished(self, fixture: Fixture) -> bool:
        """Whether this run has measured a whole match of this game for each of these players."""
        known = (self._own.get((fixture.game, player)) for player in fixture.players)
        return all(each.matches for each in known if each)

    def is_measured(self, fixture: Fixture) -> bool:
        """Whether this run has had enough replies, in any game, from each paid player."""
        paid = {player for player in fixture.players if self.seat_dollars(fixture.game, player)}
        counts = (sum(self._own[g, player].calls.replies for g in self._options) for player in paid)
        return all(count >= _ENOUGH_REPLIES for count in counts)

    def remember(self) -> None:
        """Keep what this run has measured, for the estimates of later runs."""
        for name, player in self.players.items():
            remember(player, self._run_id, [self._own[game, name] for game in self._options])

    def seat_dollars(self, game: str, player: str) -> float:
        return self.seat(game, player).dollars or 0.0

    def seat(self, game: str, player: str) -> Forecast:
        if player not in self.players:
            return Forecast()
        if (game, player) not in self._forecasts:
            self._forecasts[game, player] = self.forecast(game, player, self.players[player])
        return self._forecasts[game, player]

    def forecast(
        self, game: str, player: str, settings: PlayerSettings, *, set_up: bool = False
    ) -> Forecast:
        """For one seat, or for one `set_up` call outside a match. `settings` may name any tier."""
        rehearsal = _SET_UP_CALL if set_up else self.rehearsal(game, player)
        own, earlier = self._own[game, player], self._earlier[player]
        alike = [each for each in earlier if (each.game, each.setup) == (game, own.setup)]
        evidence, reply_doubt = self._best_evidence(game, player)
        replies = _sum(each.calls for each in evidence)
        retries = min(4, (replies.replies + 4) / (replies.usable + 4))
        played = [] if set_up else [own] if own.matches else alike
        calls, length_doubt = _calls(rehearsal, retries, played)
        whole = _sum(
            each.finished
            for each in evidence
            if each in played and each.batched == settings.is_batched
        )
        if not whole.replies:
            reply_doubt = math.hypot(reply_doubt, _EARLY_DOUBT)
        usage = whole.mean() if whole.replies else _average_call(rehearsal, replies, settings)
        each = _price(settings, usage, own.calls if settings == self.players[player] else None)
        longest = rehearsal.longest if settings.is_model else 0
        cap = max(caps.first_span(settings).least, settings.max_tokens or 2 * usage.output)
        worst = prices.worst_case(settings, longest, cap) if settings.is_model else 2 * (each or 0)
        return Forecast(
            calls=calls,
            prompt_tokens=calls * usage.prompt,
            output_tokens=calls * usage.output,
            dollars=None if each is None else calls * each,
            length_doubt=length_doubt,
            reply_doubt=reply_doubt,
            replies=replies.replies,
            worst_call=worst or 0,
        )

    def _best_evidence(self, game: str, player: str) -> tuple[list[Measurement], float]:
        """The measurements that say most about the length of its replies, and their doubt."""
        own = self._own[game, player]
        this_run = [self._own[each, player] for each in self._options]
        everything = [*this_run, *self._earlier[player]]
        if _sum(each.calls for each in this_run).replies >= _ENOUGH_REPLIES:
            everything = this_run
        choices = [([each for each in everything if each.game == game], 0.0)]
        if own.calls.replies < _ENOUGH_REPLIES:
            choices.append((everything, _OTHER_GAME_DOUBT))
        doubts = [
            (evidence, math.hypot(_REPLY_SPREAD / math.sqrt(replies), other_game))
            for evidence, other_game in choices
            if (replies := sum(each.calls.replies for each in evidence))
        ]
        return min(doubts, key=lambda each: each[1], default=([], _GUESS_DOUBT))


def _has_grown(count: int) -> bool:
    """Forecasts are slow to price, so they are made again each time a count grows by an eighth."""
    return count % (1 << max(0, count.bit_length() - 4)) == 0


def _sum(parts: Iterable[CallTotals]) -> CallTotals:
    return CallTotals().plus(*parts)


def _calls(rehearsal: Rehearsal, retries: float, played: list[Measurement]) -> tuple[float, float]:
    """A seat's calls in a match, and their doubt. Each match played outweighs the bots more."""
    expected, replies = rehearsal.calls * retries, sum(each.finished.replies for each in played)
    if not replies:
        return expected, rehearsal.doubt
    seen = replies / sum(each.seats for each in played)
    matches, gap = sum(each.matches for each in played), math.log(seen / expected)
    # The matches of a block share their deal, so two of them count as one.
    variance = rehearsal.spread**2 / max(1, matches / 2)
    # A model that is far from the bots shows that they were a poor guide. A few short matches may
    # be luck, and trusting them would start more blocks than the money can finish.
    doubt = max(rehearsal.doubt, abs(gap) if matches >= _ENOUGH_MATCHES else gap)
    weight = doubt**2 / (doubt**2 + variance)
    return seen**weight * expected ** (1 - weight), math.sqrt(weight * variance)


def _average_call(rehearsal: Rehearsal, replies: CallTotals, player: PlayerSettings) -> Usage:
    """The bots' prompts, with replies as long as those measured, or else guessed."""
    output: float = _GUESSED_TOKENS.get(player.reasoning_effort or "", _USUAL_TOKENS)
    returned = output / 2
    if replies.replies:
        output, returned = replies.output / replies.replies, replies.returned / replies.replies
    output = min(output, player.max_tokens or output)
    added = rehearsal.recalled / rehearsal.calls * min(returned, output)
    added += likely_tokens(player.instructions)
    prompt = rehearsal.prompt / rehearsal.calls + added
    # The latest of a seat's replies is new to the cache, and the earlier ones are in it.
    fresh = min(returned, output, added)
    cached = rehearsal.repeated / rehearsal.calls + added - fresh
    cached *= _BATCH_CACHE_HITS if player.is_batched else 1
    if replies.replies >= _NO_CACHE_AFTER and not (replies.cached or replies.written):
        return Usage(round(prompt), output=round(output))
    return Usage(*map(round, (prompt, cached, prompt - cached, output)))


def _price(player: PlayerSettings, usage: Usage, billed: CallTotals | None) -> float | None:
    """The dollars for a call. What the run has really been `billed` corrects the list price."""
    listed = prices.cost_of(player, usage)
    if not (billed and billed.replies and billed.dollars):
        return listed
    each, listed_so_far = billed.dollars / billed.replies, prices.cost_of(player, billed.mean())
    return each * listed / listed_so_far if listed and listed_so_far else each
