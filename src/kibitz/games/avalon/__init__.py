"""Avalon: five quests, open votes on each team, and a Merlin who must not be found."""

from kibitz.core import Game, events_in
from kibitz.games.avalon import asks, bluffs, drawing, events, metrics, rules
from kibitz.games.avalon.baseline import baseline
from kibitz.games.avalon.roles import EVIL, GOOD, AvalonOptions
from kibitz.games.avalon.rulebook import rulebook
from kibitz.games.avalon.state import AvalonState
from kibitz.kit import talk
from kibitz.kit.bots import random_bot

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
        metrics=metrics.METRICS,
        occasions=metrics.occasions,
        draw=drawing.draw,
        bluffs=bluffs.bluffs,
        sides=(GOOD, EVIL),
        hiding="evil",
    )
]
