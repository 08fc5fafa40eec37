"""Coup, in which a player may claim any character's power, and hopes that nobody challenges the
claim.
"""

from kibitz.core import Game, events_in
from kibitz.games.coup import (
    asks,
    bluffs,
    bots,
    drawing,
    events,
    grader,
    hints,
    metrics,
    rules,
    styles,
)
from kibitz.games.coup.cards import CoupOptions
from kibitz.games.coup.state import CoupState
from kibitz.kit import talk
from kibitz.kit.bots import random_bot
from kibitz.kit.rulebooks import rulebook_of


def _rulebook(options: CoupOptions) -> str:
    return rulebook_of(
        __name__,
        seats=options.seats,
        max_turns=options.max_turns,
        head_start=" The player who starts gets only 1 coin." if options.seats == 2 else "",
        revealing="A claimant who holds the card "
        + ("always shows it." if options.auto_reveal else "may still choose not to show it."),
        late_block="A target who challenged the action and lost may "
        + ("still block it." if options.block_after_challenge else "no longer block it."),
        talk="\n\n## Talk\nYou speak before each of your turns. Nothing said is binding."
        if options.talk
        else "",
    )


GAMES = [
    Game(
        name="coup",
        title="Coup",
        summary="Bluff, challenge and block to be the last one in. Scored by placement.",
        version=1,
        wording=3,
        options=CoupOptions,
        state=CoupState,
        events=events_in(events, talk),
        play=rules.play,
        rulebook=_rulebook,
        situation=asks.situation,
        bots={
            "random": random_bot,
            "baseline": bots.baseline,
            **{name: styles.styled(style) for name, style in styles.STYLES.items()},
            "reference": grader.reference,
        },
        metrics=metrics.METRICS,
        occasions=metrics.occasions,
        draw=drawing.draw,
        bluffs=bluffs.bluffs,
        grader=grader.GRADER,
        free_talk=talk.free_talk(talk.the_living, whispers=True, replaces_speeches=True),
        hints=hints.hints,
    )
]
