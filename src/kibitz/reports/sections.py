"""Lays out parts of a report as titled tables of text. `outline` puts them in order."""

from collections.abc import Iterator, Sequence

from kibitz.core import listing
from kibitz.core.players import PAUSED_HERE
from kibitz.core.state import ALL
from kibitz.layout.sections import Section, dollars, share, title_of
from kibitz.ratings.across import ENOUGH_PLAYERS, Across
from kibitz.ratings.standings import RatingRow, group_letter
from kibitz.reports.habits import REPLY_METRICS, HabitRow, in_order
from kibitz.reports.moments import Moment
from kibitz.reports.own_copies import own_copies_sections
from kibitz.reports.report import Report
from kibitz.reports.served import note_on_change
from kibitz.reports.totals import GameRow
from kibitz.reports.usage import usage_of

_STALLS = {
    "cut_off": "its reply was cut off",
    "empty": "its reply was empty",
    "blocked": "its provider's filter blocked it",
    "fault": "its provider failed",
    "overflow": "it ran out of context",
    PAUSED_HERE: "it has never given a usable answer",
}


def findings(report: Report, *, main: bool) -> list[Section]:
    """Lays out either the few findings that open the report, or all the others."""
    lines = []
    for finding in (each for each in report["findings"] if each["main"] == main):
        moments = finding["moments"]
        lines.append(finding["text"])
        if meaning := finding["figures"].get("meaning"):
            example = f" See {_moment(moments[0])}." if moments else ""
            lines[-1] += f" ({meaning}{example})"
    return [Section("Findings" if main else "More findings", notes=lines)] if lines else []


def _moment(moment: Moment) -> str:
    """Writes a decision's match and step as the arguments that follow `kibitz show RUN`."""
    return f"{moment['match']} --at {moment['step']}"


def details(report: Report) -> Iterator[Section]:
    if report["games"]:
        yield _games(report["games"])
    yield from own_copies_sections(report["own_copies"])
    if report["judges"] or report["questions"]:
        yield Section("Judges", notes=list(_judges(report)))
    if report["across"]:
        yield _across(report["across"])
    if report["usage"]:
        yield from _usage(report)


def leaderboard(report: Report, rows: Sequence[RatingRow]) -> Section:
    """Lays out the ratings of one game and side."""
    columns = ["#", "Player", "Rating", "95% interval", "Wins", "Matches", "Bad replies", "Cost"]
    game, side, cells, close = rows[0]["game"], rows[0]["side"], [], []
    apart = rows[0]["group"] != rows[-1]["group"]
    for row in rows:
        player = row["player"]
        used = usage_of(report["usage"], player, game)
        cells.append(
            [
                f"{_letter(row, apart)}{row['rank']}",
                player + _labels(report, player),
                f"{row['rating']:.0f}",
                f"{row['low']:.0f} to {row['high']:.0f}" if row["low"] < row["high"] else "pinned",
                f"{row['win_rate']:.0%}" if "win_rate" in row else "-",
                str(row["matches"]),
                f"{used.bad_replies / used.replies:.1%}" if used and used.replies else "-",
                dollars(used.cost_usd) if used else "-",
            ]
        )
        if (lead := row["lead"]) and not lead["separated"]:
            close.append((row, lead["over"]))
    notes = [_not_separated(close, apart)] if close else []
    if doubted := _lead_too_small_to_state(report, rows[0]):
        notes.append(doubted)
    elif not close and len(rows) > 1:
        notes.append("Each player is separated from the next.")
    if apart:
        notes.append("No chain of matches links the lettered groups, so they cannot be compared.")
    if side == ALL:
        players, changed = {row["player"] for row in rows}, report["changed_models"]
        notes += (note_on_change(each, changed[each]) for each in changed if each in players)
    # Replies and cost are known only for the whole game, so the table of one side leaves them out.
    shown = len(columns) if report["usage"] and side == ALL else -2
    title = title_of(game) if side == ALL else f"{title_of(game)}, as {side}"
    return Section(title, columns[:shown], [row[:shown] for row in cells], notes)


def _lead_too_small_to_state(report: Report, first: RatingRow) -> str:
    """Returns a note that first place is too close to call, or "" if no such note is needed.

    The note is needed when the leader passes the leaderboard's own 95% test, but fails the stricter
    test that the report's opening sentences (its findings) use.
    """
    lead = first["lead"]
    is_stated = any(
        (each["kind"], each["game"], each["player"]) == ("lead", first["game"], first["player"])
        and each["figures"]["side"] in (ALL, first["side"])
        for each in report["findings"]
    )
    if is_stated or not (lead and lead["separated"]):
        return ""
    return (
        f"First place is too close to call. The lead of {first['player']} over {lead['over']} "
        "passes a single 95% test, but a report makes many such tests."
    )


def _letter(row: RatingRow, apart: bool) -> str:
    return group_letter(row["group"]) if apart else ""


def _not_separated(close: Sequence[tuple[RatingRow, str]], apart: bool) -> str:
    """Writes the note on neighbours that a leaderboard cannot tell apart.

    `close` has each row that is not clearly ahead of the next player, with that player's name.
    `apart` says that the leaderboard has several groups, so that each place needs its letter. A
    group is a set of players whose ratings can be compared with each other.
    """
    if len(close) <= 2:
        pairs = (f"{row['player']} and {below}" for row, below in close)
        return f"Not separated: {'; '.join(pairs)}."
    spans: list[list[str]] = []
    for row, _ in close:
        upper, lower = (f"{_letter(row, apart)}{row['rank'] + gap}" for gap in (0, 1))
        if spans and spans[-1][1] == upper:
            spans[-1][1] = lower
        else:
            spans.append([upper, lower])
    return f"Neighbours are not separated in places {listing([' to '.join(s) for s in spans])}."


def _labels(report: Report, player: str) -> str:
    """Returns tags such as " [script]", for settings that change what a player's rating means."""
    settings = {key for p in report["players"] if p["player"] == player for key in p["settings"]}
    modes: list[str] = [
        mode for mode in ("constrained", "script", "instructions") if mode in settings
    ]
    if player in report["changed_models"]:
        modes.append("model changed")
    return "".join(f" [{mode}]" for mode in modes)


def totals(report: Report) -> Iterator[str]:
    """Yields the counts and cost of the matches, and then each caveat that applies."""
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
    for abandoned, state in enumerate(("Set aside", "Abandoned")):
        if matches := [
            row["match"] for row in report["set_aside"] if row["abandoned"] == abandoned
        ]:
            yield f"{state}, because one question always failed: {listing(matches)}."
    for reason in dict.fromkeys(left["reason"] for left in report["left_out_of_overall"]):
        who = [left["player"] for left in report["left_out_of_overall"] if left["reason"] == reason]
        yield f"{'Each of ' if who[1:] else ''}{listing(who)} has no overall rating: {reason}."
    if unsettled := report["unsettled_usd"]:
        yield (
            f"Up to {dollars(unsettled)} more is in doubt, for calls that never reported a cost. "
            "`kibitz settle` takes the true figure from your bill."
        )
    if uncollected := report["in_batches_usd"]:
        yield f"Up to {dollars(uncollected)} more is in batches that have not been collected."
    for row in report["metrics"]:
        if row["name"] == "fallbacks" and row["hits"] > row["chances"] / 2:
            yield (
                f"{row['player']} gave no usable answer in {row['hits'] / row['chances']:.0%} of "
                f"its decisions in {title_of(row['game'])}, so its results say little of its play."
            )
    if report["rated_matches"] and not report["ratings"]:
        yield "Ratings need two players who have met at a table."
    if anchor := report["anchor"]:
        yield f"{anchor} is held at 1500 wherever it is rated, unless the ladder sets the scale."
    for run in report["runs"]:
        wanted = run["experiment"]["precision"]
        widest = max(
            (max(r["high"] - r["rating"], r["rating"] - r["low"]) for r in report["ratings"]),
            default=0,
        )
        if wanted and widest > wanted and not report["anchor"]:
            yield f"The precision of \u00b1{wanted:g} is not reached, only \u00b1{widest:.0f}."
    yield from report["notes"]


def habits(split_by: str | None, rows: Sequence[HabitRow]) -> Iterator[Section]:
    """Lays out one game's habits, such as how often each player bluffs.

    Rates of unusable replies are left out, because the report has a separate table for them.
    """
    cells = []
    for same in in_order(row for row in rows if row["name"] not in REPLY_METRICS):
        own = [line for row in same for line in _habit_lines(row, split_by)]
        name = same[0]["name"] + (" (model-labelled)" if same[0]["model_labelled"] else "")
        cells += [["" if at else name, *line] for at, line in enumerate(own)]
    if cells:
        last = split_by.capitalize() if split_by else "Moments"
        columns = ["Habit", "Player", "Rate (95% interval)", "Count", last]
        title = f"{title_of(rows[0]['game'])}: habits"
        yield Section(title, columns, cells, words=("Habit", "Player", last))


def _habit_lines(row: HabitRow, split_by: str | None) -> Iterator[list[str]]:
    last = "any" if split_by else ", ".join(map(_moment, row["moments"][:2]))
    yield [row["player"], share(row), f"{row['hits']:g}/{row['chances']}", last]
    for split in row["splits"]:
        if split["by"] == split_by:
            yield ["", share(split), f"{split['hits']:g}/{split['chances']}", split["value"]]


def instructions(report: Report) -> Iterator[Section]:
    given = [(row["player"], row["settings"].get("instructions")) for row in report["players"]]
    if notes := [f"{player}: {text}" for player, text in given if text]:
        yield Section("Instructions", notes=notes)


def claims(report: Report, game: str) -> Iterator[Section]:
    covers = [
        [
            *(row["player"], row["role"]),
            *map(str, (row["count"], row["late"], row["unclaimed"], row["worked"])),
        ]
        for judged in report["judges"]
        for row in judged["covers"]
        if row["game"] == game
    ]
    if covers:
        yield Section(
            f"{title_of(game)}: what the hidden side claims (model-labelled)",
            ["Player", "False role", "Times", "After waiting", "Still unclaimed", "Worked"],
            covers,
            ["Only a seat's first false role counts. It worked if the next vote spared that seat."],
            ("Player", "False role"),
        )
    claimed = [
        [row["player"], row["role"], str(row["count"])]
        for judged in report["judges"]
        for row in judged["claims"]
        if row["game"] == game
    ]
    if claimed:
        title, words = f"{title_of(game)}: role claims (model-labelled)", ("Player", "Role claimed")
        yield Section(title, [*words, "Times"], claimed, words=words)


def _judges(report: Report) -> Iterator[str]:
    for judged in report["judges"]:
        yield (
            f"{judged['judge']} labelled {judged['labelled']} matches and failed on "
            f"{judged['failed']}. Labels dropped for not fitting their speech: {judged['dropped']}."
        )
    for row in report["questions"]:
        yield (
            f"{row['name']}: {row['question']} {row['judge']} answered for {row['answered']} "
            f"matches and failed on {row['failed']}. Answers dropped for not fitting their "
            f"passage: {row['dropped']}."
        )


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
    shared = any(sum(game["wins"].values()) > game["matches"] for game in games)
    notes = ["A match that two sides won counts for both."] if shared else []
    return Section("Games", columns, rows, notes, words=("Game", "Wins by side"))


def _across(across: Across) -> Section:
    known = [row for row in across["correlations"] if row["r"] is not None]
    # With only two games, doing better at one is the same fact as doing worse at the other, so
    # each player then gets one sentence.
    pairs, told = len(across["correlations"]), dict[str, str]()
    for row in sorted(across["standouts"], key=lambda row: -row["by"]):
        low, high = sorted(abs(row[end]) for end in ("low", "high"))
        told.setdefault(
            row["player"] + ("" if pairs == 1 else row["game"]),
            f"{row['player']} does {abs(row['by']):.0f} points ({low:.0f} to {high:.0f}) "
            f"{'better' if row['by'] > 0 else 'worse'} at {title_of(row['game'])} than its other "
            "games predict.",
        )
    notes = list(told.values())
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
