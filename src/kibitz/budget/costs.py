"""Forecasts what one seat of one match will cost, and how wrong that forecast may be.

A forecast is the number of calls multiplied by the price of an average call. Both figures come from
this run if it has enough evidence, or else from earlier runs and checks. Failing that, they come
from a rehearsal, in which bots play the game, and from a guess at the length of a reply.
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
"""Once a run has this many replies from a model, its forecasts ignore the reply lengths of earlier
runs.
"""
_ENOUGH_MATCHES = 8
_GUESSED_TOKENS = {"none": 200, "minimal": 300, "low": 700, "high": 3_000}
_GUESSED_TOKENS |= {"xhigh": 5_000, "max": 8_000}
_USUAL_TOKENS = 1_200
"""The number of tokens guessed for the average reply of a model that has not been measured, unless
`_GUESSED_TOKENS` has a figure for its reasoning effort.
"""
_GUESS_DOUBT = 0.9
"""The uncertainty of a guessed reply length.

This figure and the next three are standard deviations of a logarithm. For example, 0.7 would mean
"within about a factor of two".
"""
_REPLY_SPREAD = 0.7
"""How much one reply's length differs from another's, as the standard deviation of its logarithm.
"""
_OTHER_GAME_DOUBT = 0.2
"""The extra uncertainty in a reply length that was measured in a different game."""
_EARLY_DOUBT = 0.2
"""The extra uncertainty in a reply length before any match has been measured to its end.

Replies late in a match may be longer than early ones.
"""
_BATCH_CACHE_HITS = 0.64
"""The share of cacheable tokens that is assumed to hit the cache in a batch.

It is the middle of the range that Anthropic gives.
"""
_NO_CACHE_AFTER = 20
"""Forecasts assume that a provider caches prompts, until this many replies have shown no sign of
caching.
"""
_SET_UP_CALL = Rehearsal(calls=1, prompt=2_000, repeated=0, recalled=0)


class Forecast(NamedTuple):
    """The likely figures for one seat of one match."""

    calls: float = 0
    prompt_tokens: float = 0
    output_tokens: float = 0
    dollars: float | None = 0
    """The cost in US dollars, or None if the player's price is unknown."""
    length_doubt: float = 0
    """The uncertainty in `calls`, as the standard deviation of its logarithm."""
    reply_doubt: float = 0
    """The uncertainty in the length of a reply, as the standard deviation of its logarithm."""
    replies: int = 0
    """How many measured replies the forecast is based on.

    If there are none, the length of a reply is a guess.
    """
    worst_call: float = 0
    """The dollars that must be reserved for the seat's most expensive call.

    This much has to be left in the budget even to send a match's last call.
    """

    @property
    def doubt(self) -> float:
        return math.hypot(self.length_doubt, self.reply_doubt)


class Costs:
    """Measures a run's calls and matches, and forecasts from them what each player's seats will
    cost.
    """

    def __init__(
        self, experiment: Experiment, players: Mapping[str, PlayerSettings], run_id: str = ""
    ) -> None:
        self.players = {name: own for name, own in players.items() if own.makes_calls}
        self._spent: dict[str, float] = {}
        self._by_match: defaultdict[str, dict[str, CallTotals]] = defaultdict(dict)
        """The totals of each player's calls, for each match that has not yet been added to the
        measurements of finished matches.
        """
        self._in_order = {g: OrderedDict[str, tuple[Fixture, bool]]() for g in experiment.games}
        """For each game, the matches that have not yet been added to the measurements of finished
        matches. They are in the order in which they began, each with whether it has ended.
        """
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
        """A counter that increases whenever a forecast may have changed."""

    def _setup(self, game: str, player: PlayerSettings) -> str:
        return json.dumps([self._options[game], player.memory, player.defence], sort_keys=True)

    def rehearsal(self, game: str, player: str) -> Rehearsal:
        if (game, player) not in self._rehearsals:
            rehearsal = rehearse(game, self._options[game], self.players[player])
            self._rehearsals[game, player] = rehearsal
        return self._rehearsals[game, player]

    def spread(self, game: str) -> float:
        """Returns how much the cost of this game varies from match to match, as the standard
        deviation of its logarithm.
        """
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
        # If the user set no output cap, a reply that was cut off was probably repeating itself. It
        # says nothing about the usual length of a reply, so it is left out.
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
        """Notes that a match will not finish soon, so that the matches that began after it can be
        measured without waiting for it.
        """
        self._in_order[fixture.game].pop(fixture.id, None)
        self._learn_in_order(fixture.game)

    def _learn_in_order(self, game: str) -> None:
        """Adds finished matches to the measurements, in the order in which they began.

        A match is added only once all the matches that began before it have been. Short matches end
        first, so adding matches as they end would make the forecast too low.
        """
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
        """Whether this run has measured a whole match of the fixture's game for each of its players
        that makes calls.
        """
        known = (self._own.get((fixture.game, player)) for player in fixture.players)
        return all(each.matches for each in known if each)

    def is_measured(self, fixture: Fixture) -> bool:
        """Whether this run has had enough replies to forecast from, in any game, from each of the
        fixture's players that costs money.
        """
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
        """Forecasts the calls, tokens and cost of one seat of one match.

        With `set_up`, the forecast is instead for a single call that is made before the matches.
        `settings` may name a pricing tier (such as batch) other than the player's own, so that
        tiers can be compared.
        """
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
        # A check's questions are unrelated, so only calls in matches can show a lack of caching.
        in_play = _sum(each.calls for each in evidence if each.setup)
        caches = in_play.replies < _NO_CACHE_AFTER or bool(in_play.cached or in_play.written)
        usage = (
            whole.mean() if whole.replies else _average_call(rehearsal, replies, settings, caches)
        )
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
        """Chooses the measurements that best predict the length of this player's replies in this
        game. Returns the measurements, and the uncertainty of the predicted length.
        """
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
    """Whether `count` is one at which to update the forecasts, which are slow to compute.

    That is every count up to 16, and then counts that are at most an eighth apart: 18, 20, 22...
    """
    return count % (1 << max(0, count.bit_length() - 4)) == 0


def _sum(parts: Iterable[CallTotals]) -> CallTotals:
    return CallTotals().plus(*parts)


def _calls(rehearsal: Rehearsal, retries: float, played: list[Measurement]) -> tuple[float, float]:
    """Returns the expected number of calls for one seat of a match, and its uncertainty.

    The number is a weighted mean of two figures: the calls that bots needed in simulated matches
    (`rehearsal`), and the calls in the matches that the model has `played`. The more matches the
    model has played, the less the bots' figure counts.
    """
    expected, replies = rehearsal.calls * retries, sum(each.finished.replies for each in played)
    if not replies:
        return expected, rehearsal.doubt
    seen = replies / sum(each.seats for each in played)
    matches, gap = sum(each.matches for each in played), math.log(seen / expected)
    # Matches are played in groups that share a deal, so they are not independent. Two matches
    # therefore count as one observation.
    variance = rehearsal.spread**2 / max(1, matches / 2)
    # If the model's matches differ greatly in length from the bots', the bots were a poor guide and
    # get less weight. When the model's matches are the shorter ones, this applies only once there
    # are `_ENOUGH_MATCHES` of them. A few short matches may be luck, and trusting them would start
    # more matches than the money can finish.
    doubt = max(rehearsal.doubt, abs(gap) if matches >= _ENOUGH_MATCHES else gap)
    weight = doubt**2 / (doubt**2 + variance)
    return seen**weight * expected ** (1 - weight), math.sqrt(weight * variance)


def _average_call(
    rehearsal: Rehearsal, replies: CallTotals, player: PlayerSettings, caches: bool
) -> Usage:
    """Estimates the tokens of an average call.

    The prompt's size comes from matches simulated with bots (`rehearsal`). The reply's size comes
    from the player's measured `replies`, or is guessed if there are none.
    """
    output: float = _GUESSED_TOKENS.get(player.reasoning_effort or "", _USUAL_TOKENS)
    returned = output / 2
    if replies.replies:
        output, returned = replies.output / replies.replies, replies.returned / replies.replies
    output = min(output, player.max_tokens or output)
    added = rehearsal.recalled / rehearsal.calls * min(returned, output)
    added += likely_tokens(player.instructions)
    prompt = rehearsal.prompt / rehearsal.calls + added
    # A prompt repeats the seat's earlier replies. All but the latest of them are already in the
    # provider's cache.
    fresh = min(returned, output, added)
    cached = rehearsal.repeated / rehearsal.calls + added - fresh
    cached *= _BATCH_CACHE_HITS if player.is_batched else 1
    if not caches:
        return Usage(round(prompt), output=round(output))
    return Usage(*map(round, (prompt, cached, prompt - cached, output)))


def _price(player: PlayerSettings, usage: Usage, billed: CallTotals | None) -> float | None:
    """Returns the dollars for a call with this usage, or None if the price is unknown.

    The list price is scaled to agree with what the run has really been `billed` so far.
    """
    listed = prices.cost_of(player, usage)
    if not (billed and billed.replies and billed.dollars):
        return listed
    each, listed_so_far = billed.dollars / billed.replies, prices.cost_of(player, billed.mean())
    return each * listed / listed_so_far if listed and listed_so_far else each
