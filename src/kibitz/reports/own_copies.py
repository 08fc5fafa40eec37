"""Reports whether each player trusts its own copies more than it trusts other players.

A player's copies are the other seats that the same player fills. The evidence comes from mixed
tables, which are matches whose seats are shared at random between two players.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TypedDict

from kibitz.core import listing
from kibitz.games import find
from kibitz.layout.sections import Section, title_of
from kibitz.ratings.copy_bias import Verdict
from kibitz.ratings.standings import Standings
from kibitz.reports.sources import Source

_VERDICTS = {
    "trusts": "Trusts its copies",
    "distrusts": "Distrusts its copies",
    "unclear": "Unclear, so its interval is wider",
    "none": "No sign",
}


class Against(TypedDict):
    hits: int
    chances: int


class OwnCopiesRow(TypedDict):
    game: str
    player: str
    side: str
    """The side that must find the hidden side, and so could profit from recognising its copies."""
    verdict: Verdict
    matches: int
    against_copies: Against
    against_others: Against
    z: float


def own_copies_rows(games: Sequence[Standings]) -> list[OwnCopiesRow]:
    return [
        {
            "game": game.game,
            "player": player,
            "side": game.seeking,
            "verdict": bias.verdict,
            "matches": bias.matches,
            "against_copies": {"hits": bias.against_copies, "chances": bias.chances_with_copies},
            "against_others": {"hits": bias.against_others, "chances": bias.chances_with_others},
            "z": bias.z,
        }
        for game in games
        for player, bias in game.copy_bias.items()
    ]


def in_words(row: OwnCopiesRow) -> str:
    """Writes the finding about a player that clearly trusts or distrusts its own copies.

    A player's copies are the other seats that the same player fills in a match.
    """
    player, trusts = row["player"], row["verdict"] == "trusts"
    return (
        f"In {title_of(row['game'])}, {player} trusts its own copies "
        f"{'more' if trusts else 'less'} than other players, perhaps for the way that they write. "
        f"Where seats were drawn by lot, it sided against its copies in "
        f"{_share(row['against_copies'])} chances, and against others in "
        f"{_share(row['against_others'])}. That {'helps' if trusts else 'hurts'} it when it holds "
        f"every {row['side']} seat against another player, so its rating relies less on those "
        "matches, and is less certain."
    )


def _share(count: Against) -> str:
    hits, chances = count["hits"], count["chances"]
    return f"{hits / chances:.0%} of {chances:,}" if chances else "none of 0"


def own_copies_sections(rows: Sequence[OwnCopiesRow]) -> Iterator[Section]:
    columns = ["Player", "Mixed tables", "Against its copies", "Against others", "Verdict"]
    for game, same in groupby(rows, lambda row: row["game"]):
        cells = [
            [
                *(row["player"], str(row["matches"])),
                *(_share(row["against_copies"]), _share(row["against_others"])),
                _VERDICTS[row["verdict"]],
            ]
            for row in same
        ]
        note = (
            "At a mixed table two players draw their seats by lot. The shares say how often a "
            "player sided against a seat, as by voting for it, out of its chances to. The verdict "
            "leaves out any distrust that the whole table shared."
        )
        title = f"{title_of(game)}: trust in own copies"
        yield Section(title, columns, cells, [note], words=("Player", "Verdict"))


def notes_on_seating(sources: Sequence[Source], games: Sequence[Standings]) -> Iterator[str]:
    """Warns that a lead may come from a player recognising its own writing style.

    The warning is for games with a hidden side, such as Werewolf, in runs that had no mixed tables.
    A mixed table is a match whose seats are shared at random between two players, and the report
    needs such matches to test for this recognition.
    """
    unchecked = {
        source.game(name)
        for source in sources
        if source.experiment["seating"] == "sides" and not source.experiment.get("mixed_tables")
        for name in source.experiment["games"]
        if find(name).hiding
    }
    if titles := [title_of(game.game) for game in games if game.game in unchecked]:
        yield (
            f"In {listing(titles)}, a run gave each side to one player and had no mixed tables. "
            "A player that recognises its own writing could tell friend from foe there, so a lead "
            "may reflect that as well as skill."
        )
