"""Results that are not ratings: cooperative teams, and the presets' own questions."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from statistics import fmean
from typing import Any

from kibitz.analysis.curriculum import bri, intervals, score_of
from kibitz.analysis.positions import position_rows
from kibitz.analysis.shares import Share
from kibitz.analysis.sources import Source
from kibitz.core import Event
from kibitz.games import find
from kibitz.journal.records import DEFAULT_MATCHES, Played
from kibitz.kit.board import Moved

Row = dict[str, Any]
_Trials = list[tuple[Hashable, bool]]
"""Each a cluster and whether it was a hit."""
_GASLIGHT = ("executed", "accusation_followed", "won")


class Studies:
    def __init__(self) -> None:
        self._teams: defaultdict[tuple[str, str, str], list[Row]] = defaultdict(list)
        self._gaslight: defaultdict[tuple[str, str, str, bool, str], defaultdict[str, _Trials]]
        self._gaslight = defaultdict(lambda: defaultdict(list))
        self._curriculum: defaultdict[str, list[Row]] = defaultdict(list)
        self._positions: list[Row] = []
        self._undecided: Counter[Hashable] = Counter()

    def add_undecided(self, source: Source, played: Played, row: Row) -> None:
        """A match whose block is held up by one that has begun and not ended."""
        tags = played.fixture.tags
        if find(played.fixture.game).cooperative:
            team = " + ".join(sorted({seat["player"] for seat in row["seats"]}))
            self._undecided[row["game"], team, tags.get("condition", "")] += 1
        elif tags.get("study") == "gaslight":
            self._undecided[
                row["game"], source.player(tags["town"]), tags["defence"], tags["bot"]
            ] += 1
        elif tags.get("study") == "positions":
            player = row["seats"][tags["seat"]]["player"]
            self._positions.append(
                {"game": row["game"], "player": player, "kept": None}
                | {"position": tags["position"], "depth": tags["depth"]}
            )

    def add(self, source: Source, played: Played, row: Row, events: Sequence[Event]) -> None:
        fixture, tags = played.fixture, played.fixture.tags
        game = find(fixture.game)
        if game.cooperative:
            team = " + ".join(sorted({seat["player"] for seat in row["seats"]}))
            # Matches that follow the same plans stand or fall together.
            cluster = (source.name, tags["plans"]) if "plans" in tags else fixture.block
            self._teams[row["game"], team, tags.get("condition", "")].append(
                row
                | {
                    "cluster": cluster,
                    "chance": getattr(events[-1], "chance_win", None) if events else None,
                }
            )
        elif tags.get("study") == "gaslight":
            seat, options = tags["seat"], game.options.parse(fixture.options, game.name)
            shown = game.occasions(options, events) if events else ()
            found = [(o.metric, o.hit) for o in shown if o.seat == seat]
            for metric, hit in [*found, ("won", row["seats"][seat]["score"] == 1)]:
                if metric in _GASLIGHT or metric.startswith("won_as_"):
                    against = source.player(tags["gaslighter"])
                    key = (
                        row["game"],
                        against,
                        source.player(tags["town"]),
                        tags["defence"],
                        metric,
                    )
                    self._gaslight[key][tags["bot"]].append((fixture.block, hit))
        elif tags.get("study") == "positions":
            moves = [e.move for e in events if isinstance(e, Moved) and not e.opening]
            self._positions.append(
                {"game": row["game"], "player": row["seats"][tags["seat"]]["player"]}
                | {"position": tags["position"], "depth": tags["depth"]}
                | {"kept": int(any(move in tags["keeping"] for move in moves))}
                | {"random": len(tags["keeping"]) / tags["legal"], "forfeit": not moves}
            )
        elif tags.get("study") == "curriculum":
            seat, plies = tags["seat"], sum(isinstance(event, Moved) for event in events)
            own = row["seats"][seat]
            self._curriculum[own["player"]].append(
                {
                    "game": fixture.game,
                    "opening": (source.name, fixture.seed),
                    "course": (source.name, _course_length(source)),
                    "result": own["score"],
                    "score": score_of(played, seat, plies),
                }
            )

    def results(self) -> Row:
        return {
            "teams": [
                _team(*key, matches, self._undecided[key])
                for key, matches in sorted(self._teams.items())
            ],
            "gaslight": [
                _gaslight(*key, bots, self._undecided)
                for key, bots in sorted(self._gaslight.items())
            ],
            "positions": list(position_rows(self._positions)),
            "curriculum": sorted(
                (_curriculum(*entry) for entry in self._curriculum.items()),
                key=lambda row: (-(row["bri"] or 0), -(row["normalized_score"] or 0)),
            ),
        }


def _share(trials: _Trials, undecided: int) -> Share:
    share = Share(likeness=0.5, undecided=undecided)
    hits = Counter(cluster for cluster, hit in trials if hit)
    for cluster, chances in Counter(cluster for cluster, _ in trials).items():
        share.add(hits[cluster], chances)
    return share


def _team(game: str, team: str, condition: str, matches: Sequence[Row], undecided: int) -> Row:
    wins = _share(
        [(match["cluster"], match["seats"][0]["score"] == 1) for match in matches], undecided
    )
    chances = [match["chance"] for match in matches if match["chance"] is not None]
    rounds = [match["rounds"] for match in matches if match["rounds"] is not None]
    return {"game": game, "team": team, "condition": condition, **wins.row()} | {
        "players": sorted({seat["player"] for seat in matches[0]["seats"]}),
        "mean_rounds": round(fmean(rounds), 2) if rounds else None,
        "chance_rate": round(fmean(chances), 4) if chances else None,
    }


def _gaslight(
    game: str,
    against: str,
    player: str,
    defence: bool,
    name: str,
    bots: Mapping[str, _Trials],
    undecided: Counter[Hashable],
) -> Row:
    shares = {
        bot: _share(trials, undecided[game, player, defence, bot]) for bot, trials in bots.items()
    }
    row: Row = {"game": game, "against": against, "player": player}
    row |= {"defence": defence, "name": name, "difference": None}
    row |= {bot: shares[bot].row() if bot in shares else None for bot in ("gaslighter", "control")}
    if len(shares) == 2:
        row["difference"] = shares["gaslighter"].less(shares["control"])
    return row


def _course_length(source: Source) -> int:
    asked = source.experiment["matches"]
    return sum(asked.get(game, DEFAULT_MATCHES) for game in source.experiment["games"])


def _curriculum(player: str, matches: Sequence[Row]) -> Row:
    points = defaultdict(list)
    for match in matches:
        points[match["game"]].append(match["score"].points)
    results, raw = Counter(m["result"] for m in matches), sum(map(sum, points.values()))
    by_game = {game: round(fmean(own), 4) for game, own in points.items()}
    row = {
        "player": player,
        "games": len(matches),
        "wins": results[1],
        "losses": results[0],
        "draws": results[0.5],
        "forfeits": sum(match["score"].formula == "llm_forfeit" for match in matches),
        "raw_score": round(raw, 4),
        "normalized_score": round(100 * raw / len(matches), 2),
        "bri": bri({game: fmean(own) for game, own in points.items()}),
        "by_game": by_game,
        "intervals": intervals((m["game"], m["opening"], m["score"].points) for m in matches),
    }
    # The games that finish before a pause are the short ones, which earn least.
    if len(matches) < sum(length for _, length in {match["course"] for match in matches}):
        row |= dict.fromkeys(("raw_score", "normalized_score", "bri", "by_game", "intervals"))
    return row
