"""Mafia, by the rules of MafiaBench: there are no special roles, and a death reveals no role."""

from kibitz.core import Game, events_in
from kibitz.games.mafia import bluffs, bots, drawing, events, metrics, rules
from kibitz.games.mafia.roles import MAFIA, TOWN, MafiaOptions, new_state, rulebook
from kibitz.kit import ballots, talk
from kibitz.kit.bots import random_bot
from kibitz.kit.town import events as town_events
from kibitz.kit.town.situation import situation

GAMES = [
    Game(
        name="mafia",
        title="Mafia",
        summary="Find the mafia from talk and votes alone. Rated as town and as mafia.",
        version=1,
        wording=2,
        options=MafiaOptions,
        state=new_state,
        events=events_in(events, town_events, talk, ballots),
        play=rules.play,
        rulebook=rulebook,
        situation=situation,
        bots={"random": random_bot, "baseline": bots.baseline},
        bots_version=2,
        metrics=metrics.METRICS,
        occasions=metrics.occasions,
        draw=drawing.draw,
        bluffs=bluffs.bluffs,
        free_talk=talk.free_talk(talk.the_living),
        sides=(TOWN.name, MAFIA.name),
        hiding="mafia",
        memory="summary",
    )
]
