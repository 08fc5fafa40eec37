"""Writes the report's warning that bots understand little of what players say to them."""

from collections.abc import Iterator, Sequence

from kibitz.core import listing
from kibitz.games import find
from kibitz.journal.records import Fixture
from kibitz.reports.sources import Source


def notes_on_bots(sources: Sequence[Source]) -> Iterator[str]:
    talked = {
        played.fixture.game
        for source in sources
        for played in source.lineups
        if _talks_with_bots(source, played.fixture)
    }
    if talked:
        titles = listing(find(game).title for game in sorted(talked))
        yield (
            f"Results in {titles} rest partly on talk with bots, which understand only "
            "plain English claims and accusations, and cannot be persuaded by an argument."
        )


def _talks_with_bots(source: Source, fixture: Fixture) -> bool:
    """Returns whether, in this match, a scripted bot had to understand a player that is not a bot.

    Bots pay attention to speeches only in games that have a hidden side.
    """
    game, players = find(fixture.game), [source.players[name] for name in fixture.players]
    is_mixed = any(p.is_scripted_bot for p in players) and not all(p.is_bot for p in players)
    if not (is_mixed and game.hiding and game.free_talk):
        return False
    options = game.options.parse(fixture.options, game.name)
    return bool(game.free_talk.speakers(options, game.state(options)))
