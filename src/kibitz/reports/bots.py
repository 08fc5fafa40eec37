"""What a reader should know about results that were played with bots."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kibitz.core import listing
from kibitz.games import find
from kibitz.journal.records import Fixture
from kibitz.reports.sources import Source


def notes_on_bots(sources: Sequence[Source]) -> Iterator[str]:
    talked = {
        fixture.game
        for source in sources
        for fixture in source.tables_with_bots
        if _talks_with_bots(source, fixture)
    }
    if talked:
        yield (
            f"Results in {_titles(talked)} rest partly on talk with bots, which understand only "
            "plain English claims and accusations, and cannot be persuaded by an argument."
        )
    changed = {game for source in sources for game in _games_whose_bots_changed(source)}
    if changed:
        yield (
            f"The bots of {_titles(changed)} changed while a run was under way, so their results "
            "mix two versions. Start a new run to measure against one version."
        )


def _talks_with_bots(source: Source, fixture: Fixture) -> bool:
    """Bots listen only in the games that have a hidden side."""
    game = find(fixture.game)
    others = (not source.players[name].is_bot for name in fixture.players)
    if not (game.hiding and game.free_talk and any(others)):
        return False
    options = game.options.parse(fixture.options, game.name)
    return bool(game.free_talk.speakers(options, game.state(options)))


def _games_whose_bots_changed(source: Source) -> list[str]:
    versions = {(fixture.game, fixture.tags.bots) for fixture in source.tables_with_bots}
    return [game for game, count in Counter(game for game, _ in versions).items() if count > 1]


def _titles(games: set[str]) -> str:
    return listing(find(game).title for game in sorted(games))
