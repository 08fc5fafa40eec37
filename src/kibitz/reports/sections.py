"""Lays a report out as titled tables of text, for the terminal, Markdown and pages alike."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from kibitz.core.players import SET_ASIDE
from kibitz.core.state import ALL
from kibitz.games import catalogue
from kibitz.layout.sections import Section, dollars, share, title_of
from kibitz.ratings.across import ENOUGH_PLAYERS, Across
from kibitz.ratings.standings import RatingRow
from kibitz.reports.grades import grade_sections
from kibitz.reports.habits import REPLY_METRICS, JudgeRow
from kibitz.reports.labels import LABELS
from kibitz.reports.report import Report
from kibitz.reports.teams import team_sections
from kibitz.reports.totals import GameRow
from kibitz.studies import studies

_STALLS = {
    "cut_off": "its reply was cut off",
    "empty": "its reply was empty",
    "blocked": "its provider's filter blocked it",
    "fault": "its provider failed",
    "overflow": "it ran out of context",
    SET_ASIDE: "it has never given a usable answer",
}


def headline(report: Report) -> Iterator[Section]:
    """Who is best, and what it cost."""
    yield from (board for board, _ in leaderboards(report))
    yield from study_sections(report)
    yield Section("Totals", notes=list(totals(report)))


def study_sections(report: Report) -> Iterator[Section]:
    """The results that are not ratings."""
    yield from team_sections(report["teams"])
    for name, rows in report["studies"].items():
        yield from studies()[name].sections(rows)
    yield from grade_sections(report["grades"])


def leaderboards(report: Report) -> Iterator[tuple[Section, list[RatingRow]]]:
    for (game, side), same in groupby(report["ratings"], lambda row: (row["game"], row["side"])):
        rows = list(same)
        yield _leaderboard(report, game, side, rows), rows


def everything(report: Report) -> Iterator[Section]:
    *boards, ending = headline(report)
    yield from boards
    yield from habits(report)
    yield from details(report)
    yield ending


def details(report: Report) -> Iterator[Section]:
    if report["games"]:
        yield _games(report["games"])
    for judged in report["judges"]:
        yield _claims(judged)
    if report["across"]:
        yield _across(report["across"])
    if report["usage"]:
        yield from _usage(report)


def _leaderboard(report: Report, game: str, side: str, rows: Sequence[RatingRow]) -> Section:
    columns = ["#", "Player", "Rating", "95% interval", "Wins", "Matches", "Bad replies", "Cost"]
    cells, close = [], []
    apart = rows[0]["group"] != rows[-1]["group"]
    for row in rows:
        player = row["player"]
        used = [
            u for u in report["usage"] if u["player"] == player and game in (u["game"], "overall")
        ]
        replies, costs = sum(u["replies"] for u in used), [u["cost_usd"] for u in used]
        bad = sum(sum(u["bad_replies"].values()) for u in used)
        cells.append(
            [
                f"{chr(ord('A') - 1 + row['group']) if apart else ''}{row['rank']}",
                player + _labels(report, player),
                f"{row['rating']:.0f}",
                f"{row['low']:.0f} to {row['high']:.0f}" if row["low"] < row["high"] else "pinned",
                f"{row['win_rate']:.0%}" if "win_rate" in row else "-",
                str(row["matches"]),
                f"{bad / replies:.1%}" if replies else "-",
                dollars(None if None in costs else sum(filter(None, costs))) if used else "-",
            ]
        )
        if (lead := row["lead"]) and not lead["separated"]:
            close.append(f"{player} and {lead['over']}")
    notes = [f"Not separated: {'; '.join(close)}."] if close else []
    if not close and len(rows) > 1:
        notes.append("Each player is clearly ahead of the next.")
    if apart:
        notes.append("No chain of matches links the lettered groups, so they cannot be compared.")
    # Replies and cost are the whole game's, so a side's table leaves them out.
    shown = len(columns) if report["usage"] and side == ALL else -2
    title = title_of(game) if side == ALL else f"{title_of(game)}, as {side}"
    return Section(title, columns[:shown], [row[:shown] for row in cells], notes)


def _labels(report: Report, player: str) -> str:
    """Modes that change what a rating means are never left unsaid."""
    settings = {key for p in report["players"] if p["player"] == player for key in p["settings"]}
    return "".join(f" [{mode}]" for mode in ("constrained", "script") if mode in settings)


def totals(report: Report) -> Iterator[str]:
    finished, unfinished = report["matches"]["finished"], report["matches"]["unfinished"]
    cost = dollars(report["cost_usd"])
    if report["cost_usd"] is None and report["known_cost_usd"]:
        cost += f" ({dollars(report['known_cost_usd'])} of it known)"
    yield f"{finished} matches finished, {unfinished} unfinished. Cost: {cost}."
    if report["forks"]:
        yield f"{report['forks']} forks are left out of everything but the total cost."
    if waiting := report["waiting_for_their_block"]:
        yield f"{waiting} finished matches count only once the rest of their block is played."
    if begun := report["unfinished_in_play"]:
        yield f"Intervals and leads allow for every way that the {begun} matches in play could end."
    for stall in report["stalled"]:
        yield (
            f"{stall['player']} has stalled {stall['matches']} of them in "
            f"{title_of(stall['game'])}: "
            f"{_STALLS.get(stall['cause'], 'its last reply could not be used')}."
        )
    for left in report["left_out_of_overall"]:
        yield f"{left['player']} has no overall rating: {left['reason']}."
    if unsettled := report["unsettled_usd"]:
        yield (
            f"Up to {dollars(unsettled)} more is in doubt, for calls that never reported a cost. "
            "`kibitz settle` takes the true figure from your bill."
        )
    for row in report["metrics"]:
        if row["name"] == "fallbacks" and row["hits"] > row["chances"] / 2:
            yield (
                f"{row['player']} gave no usable answer in {row['hits'] / row['chances']:.0%} of "
                f"its decisions in {title_of(row['game'])}, so its results say little of its play."
            )
    if report["rated_matches"] and not report["ratings"]:
        yield "Ratings need two players who have met at a table."
    for run in report["runs"]:
        wanted = run["experiment"]["precision"]
        widest = max(
            (max(r["high"] - r["rating"], r["rating"] - r["low"]) for r in report["ratings"]),
            default=0,
        )
        if wanted and widest > wanted:
            yield f"The precision of \u00b1{wanted:g} is not reached, only \u00b1{widest:.0f}."
    yield from report["notes"]


def habits(report: Report) -> Iterator[Section]:
    played = [row for row in report["metrics"] if row["name"] not in REPLY_METRICS]
    for game, rows in groupby(played, lambda row: row["game"]):
        order = list(catalogue()[game.partition(" ")[0]].metrics)
        ordered = sorted(
            rows, key=lambda r: order.index(r["name"]) if r["name"] in order else len(order)
        )
        yield Section(
            f"{title_of(game)}: habits",
            ["Habit", "Player", "Rate (95% interval)", "Count", "Examples"],
            [
                [
                    "" if at else _habit_name(row["name"]),
                    row["player"],
                    share(row),
                    f"{row['hits']:g}/{row['chances']}",
                    " ".join(row["examples"][:2]),
                ]
                for _, same in groupby(ordered, lambda row: row["name"])
                for at, row in enumerate(same)
            ],
            words=("Habit", "Player", "Examples"),
        )


def _habit_name(name: str) -> str:
    return f"{name} (model-labelled)" if name in LABELS else name


def _games(games: Sequence[GameRow]) -> Section:
    rows = [
        [
            title_of(game["game"]),
            str(game["matches"]),
            ", ".join(f"{team} {wins}" for team, wins in game["wins"].items()) or "-",
            "-" if game["mean_length"] is None else f"{game['mean_length']:.1f}",
        ]
        for game in games
    ]
    columns = ["Game", "Matches", "Wins by side", "Mean length"]
    return Section("Games", columns, rows, words=("Game", "Wins by side"))


def _claims(judged: JudgeRow) -> Section:
    rows = [
        [row["game"], row["player"], row["role"], str(row["count"])] for row in judged["claims"]
    ]
    note = (
        f"{judged['judge']} labelled {judged['labelled']} matches and failed on "
        f"{judged['failed']}. {judged['dropped']} labels were dropped for not fitting their speech."
    )
    words = ("Game", "Player", "Role claimed")
    return Section(
        "Role claims (model-labelled)", [*words, "Times"] if rows else [], rows, [note], words
    )


def _across(across: Across) -> Section:
    known = [row for row in across["correlations"] if row["r"] is not None]
    notes = [
        f"{row['player']} does {'better' if row['by'] > 0 else 'worse'} at {title_of(row['game'])} "
        f"than its other games predict, by {row['by']:+.0f} "
        f"({row['low']:+.0f} to {row['high']:+.0f})."
        for row in across["standouts"]
    ]
    if across["enough_players"] and not notes:
        notes.append("No player clearly stands out in one game.")
    if len(known) < len(across["correlations"]) or not (known or across["enough_players"]):
        which = "Some pairs share" if known else "There are"
        notes.append(
            f"{which} too few players to tell how games relate: it takes {ENOUGH_PLAYERS}."
        )
    rows = [
        [
            " and ".join(map(title_of, row["between"])),
            f"{row['r']:+.2f} ({row['low']:+.2f} to {row['high']:+.2f})",
            str(row["players"]),
        ]
        for row in known
    ]
    columns = ["Between", "Correlation (95% interval)", "Players"] if rows else []
    return Section("Across games", columns, rows, notes, words=("Between",))


def _usage(report: Report) -> Iterator[Section]:
    fallbacks = {(m["game"], m["player"]): m for m in report["metrics"] if m["name"] == "fallbacks"}
    replies, spend = [], []
    for row in report["usage"]:
        who, each = [row["game"], row["player"]], row["decisions"] or row["calls"]
        fell = fallbacks.get((row["game"], row["player"]))
        counts = (row["replies"], *row["bad_replies"].values(), row["faults"])
        replies.append([*who, *map(str, counts), share(fell)])
        tokens = (row["prompt_tokens"], row["output_tokens"], row["reasoning_tokens"])
        spend.append(
            [
                *who,
                *(f"{count / each:,.0f}" for count in tokens),
                f"{row['seconds'] / each:.2f}",
                dollars(None if row["cost_usd"] is None else row["cost_usd"] / each),
                f"{row['cached_tokens'] / (row['prompt_tokens'] or 1):.0%}",
                dollars(row["cache_saving_usd"]),
            ]
        )
    words = ("Game", "Player")
    kinds = ["Replies", "Unreadable", "Illegal", "Refused", "Empty", "Cut off", "Blocked", "Faults"]
    yield Section("Replies", [*words, *kinds, "Fallbacks"], replies, words=words)
    columns = [*words, "Prompt", "Output", "Reasoning", "Seconds", "Cost", "Cached", "Saved in all"]
    yield Section("Tokens, time and cost per decision", columns, spend, words=words)
