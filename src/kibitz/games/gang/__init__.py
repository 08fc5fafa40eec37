"""The Gang, a cooperative game in which players rank their poker hands without talking."""

from kibitz.core import Game, events_in
from kibitz.games.gang import asks, bots, drawing, events, metrics, rules
from kibitz.games.gang.cards import GangOptions
from kibitz.games.gang.state import GangState
from kibitz.kit.bots import random_bot
from kibitz.kit.rulebooks import rulebook_of


def _rulebook(options: GangOptions) -> str:
    return rulebook_of(
        __name__, seats=options.seats, top=options.seats - 1, last_round=options.rounds
    )


GAMES = [
    Game(
        name="gang",
        title="The Gang",
        summary="Rank your poker hands by taking tokens, in silence. All win or lose together.",
        version=1,
        wording=2,
        options=GangOptions,
        state=GangState,
        events=events_in(events),
        play=rules.play,
        rulebook=_rulebook,
        situation=asks.situation,
        bots={
            "random": random_bot,
            "honest": bots.honest,
            "protocol": bots.coded,
            "baseline": bots.honest,
        },
        bots_version=2,
        # The protocol bot signals in a code that only other protocol bots understand. So the
        # baseline bot uses that code only when it holds every seat.
        among_copies={"baseline": "protocol"},
        # These bots are used to estimate the length of a match. Their matches differ widely in
        # length, because a team that keeps moving its tokens plays ten times as long as one that
        # agrees quickly.
        typical_bots=("protocol", "random", "passive"),
        metrics=metrics.METRICS,
        occasions=metrics.occasions,
        draw=drawing.draw,
        hints=asks.hints,
        cooperative=True,
        chance_win=metrics.chance_win,
    )
]
