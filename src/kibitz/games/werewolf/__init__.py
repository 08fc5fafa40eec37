"""Werewolf, by the rules of the AGI-thon tournament, which has a Seer and a Doctor."""

from kibitz.core import Game, events_in
from kibitz.games.werewolf import asks, bluffs, drawing, events, metrics, rules
from kibitz.games.werewolf.baseline import baseline
from kibitz.games.werewolf.gaslighter import GASLIGHTER
from kibitz.games.werewolf.roles import VILLAGE, WOLVES, WerewolfOptions
from kibitz.games.werewolf.rulebook import rulebook
from kibitz.games.werewolf.state import WerewolfState
from kibitz.kit import ballots, talk
from kibitz.kit.bots import random_bot
from kibitz.kit.town import events as town_events

GAMES = [
    Game(
        name="werewolf",
        title="Werewolf",
        summary="Wolves, a Seer and a Doctor; one speech a day. Rated as village and as wolf.",
        version=1,
        options=WerewolfOptions,
        state=WerewolfState,
        events=events_in(events, town_events, talk, ballots),
        play=rules.play,
        rulebook=rulebook,
        situation=asks.situation,
        bots={"random": random_bot, "baseline": baseline, "gaslighter": GASLIGHTER},
        bots_version=2,
        metrics=metrics.METRICS,
        occasions=metrics.occasions,
        draw=drawing.draw,
        bluffs=bluffs.bluffs,
        free_talk=talk.free_talk(talk.the_living),
        hints=asks.hints,
        sides=(VILLAGE.name, WOLVES.name),
        hiding="wolf",
    )
]
