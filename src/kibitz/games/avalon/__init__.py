"""Avalon, in which players vote teams onto five quests while evil tries to identify Merlin."""

from kibitz.core import Game, Night, events_in
from kibitz.games.avalon import asks, bluffs, drawing, events, metrics, rules
from kibitz.games.avalon.baseline import baseline
from kibitz.games.avalon.roles import EVIL, GOOD, AvalonOptions
from kibitz.games.avalon.rulebook import rulebook
from kibitz.games.avalon.stances import stances
from kibitz.games.avalon.state import AvalonState
from kibitz.kit import talk
from kibitz.kit.bots import random_bot

_QUEST = Night(
    dusk="You are on the quest. It begins when every person on the team is ready.",
    ready="Set out",
    waiting="Waiting for the team to set out\u2026",
    during="The team is playing its cards\u2026",
    noun="the quest",
)

GAMES = [
    Game(
        name="avalon",
        title="Avalon",
        summary="Vote teams onto quests, and keep Merlin hidden. Rated as good and as evil.",
        version=1,
        options=AvalonOptions,
        state=AvalonState,
        events=events_in(events, talk),
        play=rules.play,
        rulebook=rulebook,
        situation=asks.situation,
        bots={"random": random_bot, "baseline": baseline},
        bots_version=2,
        metrics=metrics.METRICS,
        occasions=metrics.occasions,
        draw=drawing.draw,
        bluffs=bluffs.bluffs,
        free_talk=talk.free_talk(),
        night=_QUEST,
        sides=(GOOD, EVIL),
        hiding="evil",
        stances=stances,
    )
]
