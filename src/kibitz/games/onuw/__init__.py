"""One Night Ultimate Werewolf: one night of swaps, one day of talk, one vote."""

from kibitz.core import Game, events_in
from kibitz.games.onuw import asks, bluffs, drawing, events, metrics, rules
from kibitz.games.onuw.bots import baseline
from kibitz.games.onuw.cards import VILLAGE, WOLF, OnuwOptions
from kibitz.games.onuw.rulebook import rulebook
from kibitz.games.onuw.state import OnuwState
from kibitz.kit import ballots, talk
from kibitz.kit.bots import random_bot

GAMES = [
    Game(
        name="onuw",
        title="One Night Ultimate Werewolf",
        summary="Cards move in the night; find a wolf in one vote. Rated as village and as wolf.",
        version=1,
        wording=2,
        options=OnuwOptions,
        state=OnuwState,
        events=events_in(events, talk, ballots),
        play=rules.play,
        rulebook=rulebook,
        situation=asks.situation,
        bots={"random": random_bot, "baseline": baseline},
        bots_version=2,
        metrics=metrics.METRICS,
        occasions=metrics.occasions,
        draw=drawing.draw,
        bluffs=bluffs.bluffs,
        free_talk=talk.free_talk(lambda options, _: range(options.seats) if options.rounds else ()),
        sides=(VILLAGE, WOLF),
        hiding="wolf",
    )
]
