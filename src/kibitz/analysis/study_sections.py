"""Lays out the results that are not ratings."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from kibitz.analysis.grades import MEASURES
from kibitz.analysis.layout import Row, Section, share, title_of

CONDITIONS = ("", "no plan", "unhinted", "hinted", "convergent", "shared")


def study_sections(report: Row) -> Iterator[Section]:
    for game, rows in groupby(report["teams"], lambda row: row["game"]):
        teams = list(rows)
        yield _teams(game, teams)
        if any(len(team["players"]) > 1 for team in teams):
            yield _cross_play(game, teams)
    for (game, against), rows in groupby(report["gaslight"], lambda r: (r["game"], r["against"])):
        yield _gaslight(f"Gaslight: {against} in {title_of(game)}", list(rows))
    for game, rows in groupby(report["positions"], lambda row: row["game"]):
        yield _positions(game, list(rows))
    yield from graded(report)
    if report["curriculum"]:
        yield curriculum(report["curriculum"], "Curriculum: score and BRI", "Player")


def graded(report: Row) -> Iterator[Section]:
    for game, rows in groupby(report["grades"], lambda row: row["game"]):
        yield _grades(game, list(rows))


def _teams(game: str, teams: Sequence[Row]) -> Section:
    planned = any(team["condition"] for team in teams)
    columns = [
        "Team",
        *["Condition"] * planned,
        "Wins (95% interval)",
        "Matches",
        "Rounds",
        "Chance",
    ]
    rows = [
        [
            team["team"],
            *[team["condition"]] * planned,
            share(team),
            str(team["chances"]),
            "-" if team["mean_rounds"] is None else f"{team['mean_rounds']:.1f}",
            "-" if team["chance_rate"] is None else f"{team['chance_rate']:.1%}",
        ]
        for team in sorted(
            teams, key=lambda t: (t["team"], CONDITIONS.index(t["condition"].partition(",")[0]))
        )
    ]
    notes = ["Chance is how often tokens handed out at random would win the same deals."]
    return Section(title_of(game), columns, rows, notes, words=("Team", "Condition"))


def _cross_play(game: str, teams: Sequence[Row]) -> Section:
    cells = {frozenset(t["players"]): t for t in teams if t["condition"] in ("", "convergent")}
    players = sorted({player for pair in cells for player in pair})
    rows = [[one, *(share(cells.get(frozenset((one, two)))) for two in players)] for one in players]
    return Section(f"{title_of(game)}: cross-play", ["Player", *players], rows)


def _gaslight(title: str, results: Sequence[Row]) -> Section:
    def points(gap: Row | None) -> str:
        return f"{gap['by']:+.0%} ({gap['low']:+.0%} to {gap['high']:+.0%})" if gap else "-"

    first = ("executed", "accusation_followed")
    rows = [
        [
            *(row["player"], "on" if row["defence"] else "off", row["name"]),
            *(share(row["gaslighter"]), share(row["control"]), points(row["difference"])),
        ]
        for row in sorted(
            results, key=lambda r: (r["player"], r["defence"], r["name"] not in first)
        )
    ]
    words = ("Town", "Defence", "The bot's")
    notes = ["The control is bot/baseline in the same seat of the same deal. Intervals are 95%."]
    return Section(title, [*words, "Gaslighter", "Control", "Difference"], rows, notes, words)


def _positions(game: str, results: Sequence[Row]) -> Section:
    depths = sorted({depth for row in results for depth in row["by_depth"]})

    def by_depth(row: Row | None) -> str:
        return f"{row['hits']:g}/{row['chances']}" if row else "-"

    rows = [
        [
            row["player"],
            share(row),
            f"{row['random']:.0%}",
            str(row["forfeits"]),
            *map(by_depth, map(row["by_depth"].get, depths)),
        ]
        for row in results
    ]
    notes = [
        f"{row['player']} leads {lead['over']} by {lead['by']:+.0%} ({lead['low']:+.0%} to "
        f"{lead['high']:+.0%}) on like positions{'' if lead['separated'] else ': not separated'}."
        for row in results
        if (lead := row["lead"])
    ]
    columns = ["Player", "Kept the result", "Random play", "Forfeits", *map(str.capitalize, depths)]
    return Section(f"{title_of(game)}: positions", columns, rows, notes)


def _grades(game: str, results: Sequence[Row]) -> Section:
    def figures(row: Row) -> list[str]:
        if row["name"] != "value_lost":
            return [share(row), f"{row['random']:.0%}"]
        mean = row["hits"] / row["chances"]
        return [f"{mean:.3f} ({row['low']:.3f} to {row['high']:.3f})", f"{row['random']:.3f}"]

    rows = [
        [row["name"].replace("_", " "), row["player"], *figures(row), str(row["chances"])]
        for row in sorted(results, key=lambda row: list(MEASURES).index(row["name"]))
    ]
    columns = ["Measure", "Player", "Per move (95% interval)", "Random play", "Moves"]
    notes = ["Only moves where the choice mattered count. Value lost includes estimated values."]
    notes += [
        f"{row['player']} makes fewer {row['name']} than {lead['over']}, by {lead['by']:.0%} "
        f"({lead['low']:+.0%} to {lead['high']:+.0%}){': not separated' * (not lead['separated'])}."
        for row in results
        if row["name"] in ("blunders", "inaccuracies") and (lead := row["lead"])
    ]
    return Section(f"{title_of(game)}: graded moves", columns, rows, notes, ("Measure", "Player"))


def curriculum(results: Sequence[Row], title: str, who: str) -> Section:
    def scores(row: Row) -> list[str]:
        raw = f"{row['raw_score']:.2f}/{row['games']}"
        return [raw, f"{row['normalized_score']:.2f}", f"{row['bri']:.1f}"]

    columns = [
        who,
        "Games",
        "Wins",
        "Losses",
        "Draws",
        "Forfeits",
        "Raw Score",
        "Normalized",
        "BRI",
    ]
    rows = [
        [
            row["player"],
            *(str(row[count]) for count in ("games", "wins", "losses", "draws", "forfeits")),
            *(["-"] * 3 if row["bri"] is None else scores(row)),
        ]
        for row in results
    ]
    control = any(row["player"] == "bot/random" for row in results)
    notes = ["bot/random shows what no skill earns."] * control
    for row in results:
        if row["bri"] is None:
            notes.append(f"{row['player']} has no score until it has finished the course.")
        elif found := row["intervals"]:
            score, index = (" to ".join(map(str, ends)) for ends in found.values())
            notes.append(f"{row['player']}: normalized {score}, BRI {index} (95% intervals).")
    return Section(title, columns, rows, notes, words=(who,))
