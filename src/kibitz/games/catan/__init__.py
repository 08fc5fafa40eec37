"""Catan: settle an island, and bargain for what it does not give you."""

from kibitz.core import Game, events_in
from kibitz.games.catan import describing, drawing, events, metrics, promises, rules
from kibitz.games.catan.baseline import baseline, haggler
from kibitz.games.catan.cards import CatanOptions, some
from kibitz.games.catan.luck import luck
from kibitz.games.catan.state import CatanState
from kibitz.kit import talk
from kibitz.kit.bots import random_bot
from kibitz.kit.rulebooks import rulebook_of

_TRADING = (
    "After your roll you may make up to {offers} a turn, to one player or to all. Each side must "
    "give something, no resource may be on both sides, and development cards cannot be traded. "
    "Those asked answer at the same time: they accept, decline, or counter with other terms. If "
    "one accepts and all the rest decline, the trade is made at once, so name a player unless you "
    "would trade with anyone. If several accept or any counters, you pick one of them to trade "
    "with, or none. A player who cannot pay simply declines."
)
_TRADING_MOVES = """
- offer 2 wool for 1 ore (to everyone; an offer is the last move of its answer)
- offer Bo 1 wood 1 brick for 1 grain (to one player)
- accept, or decline, or counter 1 ore for 3 wool
- trade with Bo, or no trade"""
_TALK = """

## Talk
After the last move of any answer but "roll" you may add a few words in double quotes, which \
every player hears. Use them to bargain, warn or persuade. Promises bind nobody."""


def _rulebook(options: CatanOptions) -> str:
    trading = _TRADING.format(offers=some(options.offers, "offer"))
    return rulebook_of(
        __name__,
        seats=options.seats,
        max_turns=options.max_turns,
        trading=trading if options.offers else "Players may not trade with each other.",
        trading_moves=_TRADING_MOVES if options.offers else "",
        talk=_TALK if options.talk else "",
    )


GAMES = [
    Game(
        name="catan",
        title="Catan",
        summary="Settle an island, build and bargain to ten points. Scored by placement.",
        version=1,
        wording=2,
        options=CatanOptions,
        state=CatanState,
        events=events_in(events, talk),
        play=rules.play,
        rulebook=_rulebook,
        situation=describing.situation,
        layout=describing.layout,
        luck=luck,
        memory="recent",
        remembered=promises.remembered,
        bots={"random": random_bot, "baseline": baseline, "haggler": haggler},
        bots_version=2,
        typical_bots=("baseline", "random", "haggler"),
        metrics=metrics.METRICS,
        occasions=metrics.occasions,
        draw=drawing.draw,
        free_talk=talk.free_talk(whispers=True),
    )
]
