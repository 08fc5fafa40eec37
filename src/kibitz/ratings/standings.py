"""Computes each player's rating in each game, on each side of a game, and across all games."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from operator import itemgetter
from statistics import fmean
from typing import Annotated, Any, NamedTuple, NotRequired, TypedDict, cast

from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt, StrictStr, ValidationError

from kibitz.core import MAX_SEATS, BadInput, listing
from kibitz.core.state import ALL
from kibitz.games import catalogue
from kibitz.ratings.copy_bias import CopyBias, CopyEvidence
from kibitz.ratings.fit import CENTRE, Fit, Interval, Z
from kibitz.ratings.game_labels import GameLabel
from kibitz.ratings.likelihood import Finish, Floats, Seat
from kibitz.ratings.proportions import Lead, lead

OVERALL = "overall"


class _Ranked(TypedDict):
    player: str
    rank: int
    rating: float
    low: float
    high: float
    lead: Lead | None


class RatingRow(_Ranked):
    game: str
    side: str
    matches: int
    win_rate: NotRequired[float]
    mean_score: NotRequired[float]
    group: int


class LeftOut(TypedDict):
    player: str
    reason: str


class _Seat(BaseModel):
    player: str = Field(min_length=1)
    side: str = ALL
    team: str | None = None
    score: float | None = Field(ge=0, le=1)


class _Match(BaseModel):
    game: StrictStr
    block: str | int | None = None
    rated: bool = True
    waiting: bool = False
    rules_version: int = 1
    pins: dict[str, FiniteFloat] | None = None
    anchor: str | None = None
    footing: str = ""
    tags: dict[str, Any] = {}
    winner: str | None = None
    luck: list[FiniteFloat] = []
    distrust: list[Annotated[list[NonNegativeInt], Field(min_length=5, max_length=5)]] = []
    seats: list[_Seat] = Field(min_length=2)


class Contrast(NamedTuple):
    """A rating as a weighted sum of a fit's parameters, plus a constant."""

    weights: Floats
    constant: float


@dataclass
class Standings:
    """Holds the rated matches of one game, and computes the players' ratings from them."""

    game: str
    matches: list[tuple[Hashable, Finish]] = field(default_factory=list)
    pinned: dict[str, float] = field(default_factory=dict)
    unfinished: list[Finish] = field(default_factory=list)
    """Matches that have begun and not finished. Their scores are placeholders."""
    waiting: list[Finish] = field(default_factory=list)
    """Finished matches that do not count yet, because another match on their deal is unfinished."""
    luck: dict[int, list[tuple[str, float]]] = field(default_factory=dict)
    """Each seat's player and luck (what chance added to its score), by index in `matches`."""
    anchor: str | None = None
    """The player whose rating is held at 1500, unless engines with fixed ratings set the scale."""
    evidence: CopyEvidence = field(default_factory=CopyEvidence)
    seeking: str = ""
    """The side that must find the hidden seats, such as the village, or "" if there is none."""

    @cached_property
    def copy_bias(self) -> dict[str, CopyBias]:
        return self.evidence.verdicts()

    @cached_property
    def fit(self) -> Fit:
        expected = [*self._open, *self.waiting] if self._open else ()
        return Fit(
            self.matches, self.pinned, expected=expected, luck=self.luck, copy_bias=self.copy_bias
        )

    @cached_property
    def _open(self) -> list[Finish]:
        """The unfinished matches, each assumed to have the commonest kind of deal for its teams.

        A deal's kind (its `footing`) marks deals whose odds are unusual. It affects the ratings,
        but is known only once the match ends.
        """
        kinds = Counter(result.kind for _, result in self.matches)
        usual = {
            teams: footing for (footing, teams), _ in sorted(kinds.items(), key=itemgetter(1, 0))
        }
        return sorted(each._replace(footing=usual.get(each.teams, "")) for each in self.unfinished)

    @cached_property
    def groups(self) -> list[list[str]]:
        """The groups of players whose ratings can be compared, with the largest group first.

        Players are in one group if a chain of matches links them. All engines with fixed ratings
        count as linked.
        """
        groups = [set(self.pinned)]
        for table in {frozenset(s.player for s in result.seats) for _, result in self.matches}:
            joined = set(table).union(*(group for group in groups if group & table))
            groups = [group for group in groups if not group & table] + [joined]
        return sorted((sorted(g) for g in groups if len(g) > 1), key=lambda g: (-len(g), g))

    def level(self, player: str, side: str, among: Sequence[str] | None) -> Contrast:
        """Returns a player's rating on one side, as weights on the fit's parameters plus a
        constant.

        The scale is set so that the players in `among` average 1500. If `among` is None, the scale
        is set by the engines whose ratings are fixed.
        """
        fit = self.fit
        if among is None:
            return Contrast(fit.skill(player, side), self.pinned.get(player, fit.origin))
        fixed = {name: self.pinned.get(name, fit.origin) for name in (player, *among)}
        offset = fixed[player] - fmean(fixed[name] for name in among)
        return Contrast(fit.centred(player, side, among), CENTRE + offset)

    def estimates(self, levels: Sequence[Contrast], z: float = Z) -> list[Interval]:
        """Returns each rating in `levels`, with an interval of `z` standard errors."""
        weights = [level.weights for level in levels]
        effect = self.fit.block_effect(weights)
        found = self.fit.estimates(weights, effect, z)
        # A player might stall only the matches that it is losing, so each interval is widened to
        # cover every way in which the unfinished matches could end.
        if self._open:
            ends = self.fit.extremes(weights, effect, self._open, self.waiting, z)
            found = [
                Interval(each.value, min(each.low, low), max(each.high, high))
                for each, (low, high) in zip(found, ends, strict=True)
            ]
        return [
            Interval(*(part + level.constant for part in estimate))
            for estimate, level in zip(found, levels, strict=True)
        ]

    @cached_property
    def records(self) -> dict[tuple[str, str], Counter[str]]:
        """The number of matches, the wins and the total score, by player and side.

        A match counts once for a player, however many seats the player held.
        """
        records: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for result, count in sorted(Counter(result for _, result in self.matches).items()):
            scores: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
            for seat in result.seats:
                for side in dict.fromkeys((seat.side, ALL)):
                    scores[seat.player, side].append(seat.score)
            for key, own in scores.items():
                # In a game without teams only one seat can win, so a player wins if any of its
                # seats does.
                wins = 1.0 in own if result.teams == (ALL,) else own.count(1.0) / len(own)
                totals: Any = {"matches": count, "wins": count * wins, "score": count * fmean(own)}
                records[key].update(totals)
        return dict(records)

    def rows(self) -> Iterator[RatingRow]:
        for side in dict.fromkeys([ALL, *self.fit.sides]):
            for number, group in enumerate(self.groups, 1):
                players = [player for player in group if (player, side) in self.records]
                among = None if self.pinned.keys() & set(group) else _centre([self], players)
                if len(players) < 2:
                    continue
                levels = {player: [self.level(player, side, among)] for player in players}
                for row in _ranked([self], levels):
                    record = self.records[row["player"], side]
                    yield {
                        "game": self.game,
                        "side": side,
                        **row,
                        "matches": record["matches"],
                        "win_rate": round(record["wins"] / record["matches"], 4),
                        "mean_score": round(record["score"] / record["matches"], 4),
                        "group": number,
                    }


def group_letter(group: int) -> str:
    """Returns the letter by which reports name a group of players: A for group 1, and so on."""
    return chr(ord("A") - 1 + group)


def _centre(games: Sequence[Standings], players: list[str]) -> list[str]:
    """Returns the players whose mean rating is set to 1500.

    That is just the anchor (a player that the user chose) if it is in `players`, or else all of
    `players`.
    """
    return [game.anchor for game in games if game.anchor and game.anchor in players][:1] or players


def ratings(games: Sequence[Standings]) -> list[RatingRow]:
    contested = [game for game in games if game.groups]
    return [row for game in contested for row in game.rows()] + list(_overall(current(contested)))


def standings(matches: Iterable[Mapping[str, Any]]) -> list[Standings]:
    """Groups matches by game. Each earlier version of a game's rules counts as another game."""
    games: dict[tuple[GameLabel, int], Standings] = {}
    pins: defaultdict[tuple[tuple[GameLabel, int], str], Counter[float]] = defaultdict(Counter)
    shared: dict[Finish, Finish] = {}
    for number, given in enumerate(matches, 1):
        match = _checked(given, number)
        label = GameLabel.of(given["game"])  # The checked copy is a plain string.
        rules = catalogue().get(label.name)
        if not (match.rated or match.waiting) or (rules and rules.cooperative):
            continue
        key = label, match.rules_version
        game = games.setdefault(key, Standings(label))
        game.anchor = game.anchor or match.anchor
        if rules and rules.hiding:
            game.seeking = next((side for side in rules.sides if side != rules.hiding), "")
        result = _finish(match, game.seeking)
        result = shared.setdefault(result, result)
        if any(seat.score is None for seat in match.seats):
            game.unfinished.append(result)
        elif match.waiting:
            game.waiting.append(result)
        else:
            if match.luck:
                players = (seat.player for seat in match.seats)
                game.luck[len(game.matches)] = list(zip(players, match.luck, strict=False))
            _add_evidence(game, match)
            game.matches.append(((number,) if match.block is None else match.block, result))
            for player, rating in _pins(match, rules.ladder if rules else {}).items():
                pins[key, player][rating] += 1
    # Matches store different fixed ratings for one engine if its strength was measured again
    # between them, so we take the mean.
    for (key, player), stored in pins.items():
        games[key].pinned[player] = round(fmean(list(stored), list(stored.values())), 6)
    newest = dict(sorted(games.keys()))
    for (label, version), game in games.items():
        game.game = label.under_rules(version, newest[label])
    return sorted(games.values(), key=lambda game: game.game)


def _finish(match: _Match, seeking: str) -> Finish:
    seats = sorted(Seat(s.player, s.side, s.team or s.side, s.score or 0) for s in match.seats)
    swayed_by = set[str]()
    # Note which players could have changed the result by favouring their own copies. Where seats
    # were drawn by lot, that is any player on the seeking side, since its copies may be hiding.
    if match.tags.get("mixed"):
        swayed_by = {seat.player for seat in seats if seat.side == seeking}
    elif (pair := _seeker_and_hider(match, seeking)) and pair[0] != pair[1]:
        swayed_by = {pair[0]}
    return Finish(tuple(seats), match.footing, tuple(sorted(swayed_by)))


def _seeker_and_hider(match: _Match, seeking: str) -> tuple[str, str] | None:
    """Returns the player on the `seeking` side and the player on the hiding side.

    Returns None if a side had several players, or if the seats were drawn at random.
    """
    seekers = {seat.player for seat in match.seats if seat.side == seeking}
    hiders = {seat.player for seat in match.seats if seat.side != seeking}
    if len(seekers) != 1 or len(hiders) != 1 or match.tags.get("mixed"):
        return None
    return seekers.pop(), hiders.pop()


def _add_evidence(game: Standings, match: _Match) -> None:
    if match.distrust:
        game.evidence.add_mixed([seat.player for seat in match.seats], match.distrust)
    elif pair := _seeker_and_hider(match, game.seeking):
        # Seats are scored by the side that they began on, even in games where cards change hands. A
        # player that goes by writing style votes against the seats that began on the hiding side.
        hiders = [seat.score or 0 for seat in match.seats if seat.side != game.seeking]
        game.evidence.add_by_sides(*pair, 1 - fmean(hiders))


def current(games: Iterable[Standings]) -> list[Standings]:
    """Leaves out games played under earlier rules, so that no game counts twice."""
    return [game for game in games if GameLabel.of(game.game).earlier_rules is None]


def _pins(match: _Match, ladder: Mapping[str, float]) -> dict[str, float]:
    """Returns the fixed ratings of the engines in a match.

    They are the ratings stored with the match, or else the current ones in `ladder`.
    """
    if match.pins is not None:
        return match.pins
    models = {s.player: match.tags.get("engines", {}).get(s.player, s.player) for s in match.seats}
    rated = {f"engine/{level}": rating for level, rating in ladder.items()}
    return {player: rated[model] for player, model in models.items() if model in rated}


def _checked(given: Mapping[str, Any], number: int) -> _Match:
    try:
        match = _Match.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise BadInput(f"Match {number} cannot be rated: {place}: {problem['msg']}.") from None
    present = {label for seat in match.seats for label in (seat.player, seat.team or seat.side)}
    if match.winner is not None and match.winner not in present:
        raise BadInput(f"Match {number} names a winner who did not play: {match.winner!r}.")
    if len({label == ALL for s in match.seats for label in (s.side, s.team or s.side)}) > 1:
        raise BadInput(f"Match {number} mixes seats that have a side with seats that have none.")
    if match.distrust and (
        len(match.seats) > MAX_SEATS
        or len({seat.player for seat in match.seats}) != 2
        or any(
            max(seat, other) >= len(match.seats) or not first <= min(1, against) <= against <= most
            for seat, other, against, most, first in match.distrust
        )
    ):
        raise BadInput(
            f"Match {number} has a `distrust` that does not fit its seats. Give it as `export "
            "matches` wrote it, or leave it out."
        )
    return match


def common_contrasts(
    games: Sequence[Standings], *, anchored: bool = False
) -> list[dict[str, list[Contrast]]]:
    """Finds the groups of players whose ratings can be compared in every one of `games`.

    For each group it returns, by player, a `Contrast` for that player's rating in each game.
    """
    groups: defaultdict[tuple[int, ...], list[str]] = defaultdict(list)
    places = [{p: at for at, group in enumerate(game.groups) for p in group} for game in games]
    for player in sorted(places[0]) if len(games) > 1 else ():
        if all(player in place for place in places) and not all(player in g.pinned for g in games):
            groups[tuple(place[player] for place in places)].append(player)
    found = []
    for key, players in groups.items():
        on_ladder = all(
            g.pinned.keys() & set(g.groups[at]) for g, at in zip(games, key, strict=True)
        )
        if on_ladder or len(players) > 1:
            centre = _centre(games, players) if anchored else players
            among = None if on_ladder else centre
            found.append({p: [game.level(p, ALL, among) for game in games] for p in players})
    return found


def left_out_of_overall(games: Sequence[Standings]) -> Iterator[LeftOut]:
    """Yields the rated players who have no overall rating, each with the reason."""
    included = {player for levels in common_contrasts(games) for player in levels}
    rated = {game.game: {p for group in game.groups for p in group} for game in games}
    engines = {player for game in games for player in game.pinned}
    for player in sorted(set().union(*rated.values()) - included - engines) if games[1:] else ():
        if missing := [game for game, players in rated.items() if player not in players]:
            reason = f"it has no rating in {listing(missing)}"
        else:
            reason = "no other player is linked to it by matches in every game"
        yield {"player": player, "reason": reason}


def _overall(games: Sequence[Standings]) -> Iterator[RatingRow]:
    for number, levels in enumerate(common_contrasts(games, anchored=True) if games else (), 1):
        for row in _ranked(games, levels):
            matches = sum(game.records[row["player"], ALL]["matches"] for game in games)
            yield cast(
                RatingRow,
                {"game": OVERALL, "side": ALL, **row, "matches": matches, "group": number},
            )


def _means(
    games: Sequence[Standings], each: Sequence[Sequence[Contrast]], z: float = Z
) -> list[Interval]:
    by_game = [game.estimates([own[at] for own in each], z) for at, game in enumerate(games)]
    return [combine(parts, [1 / len(games)] * len(games)) for parts in zip(*by_game, strict=True)]


def leads(
    games: Sequence[Standings], side: str, player: str, over: Sequence[str], z: float = Z
) -> list[Interval]:
    """Returns a player's lead over each of the players in `over`, averaged across `games`."""
    levels = [[game.level(player, side, [other]) for game in games] for other in over]
    return [Interval(*(part - CENTRE for part in gap)) for gap in _means(games, levels, z)]


def _ranked(
    games: Sequence[Standings], levels: Mapping[str, Sequence[Contrast]]
) -> Iterator[_Ranked]:
    """Ranks players by their mean rating over `games`, and gives each its lead over the next."""
    found = dict(zip(levels, _means(games, list(levels.values())), strict=True))
    order = sorted(found, key=lambda player: (-round(found[player].value, 6), player))
    steps = [
        [
            Contrast(mine.weights - theirs.weights, mine.constant - theirs.constant)
            for mine, theirs in zip(levels[upper], levels[lower], strict=True)
        ]
        for upper, lower in pairwise(order)
    ]
    gaps = _means(games, steps) if steps else []
    for rank, player in enumerate(order, 1):
        rating, low, high = (round(part, 1) for part in found[player])
        ahead = None
        if rank < len(order):
            by, least, most = (round(part, 1) for part in gaps[rank - 1])
            ahead = lead(order[rank], {"by": by, "low": least, "high": most})
        yield {
            "player": player,
            "rank": rank,
            "rating": rating,
            "low": low,
            "high": high,
            "lead": ahead,
        }


def combine(parts: Sequence[Interval], weights: Sequence[float]) -> Interval:
    """Returns the weighted sum of independent estimates, with its interval.

    The errors below and above are combined separately, each as the root of a sum of squares.
    """
    terms = list(zip(parts, weights, strict=True))
    value = sum(part.value * weight for part, weight in terms)
    errors = [sorted(weight * (end - part.value) for end in part[1:]) for part, weight in terms]
    below, above = (math.hypot(*side) for side in zip(*errors, strict=True))
    return Interval(value, value - below, value + above)
