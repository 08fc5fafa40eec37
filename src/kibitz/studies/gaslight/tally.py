"""Compares the gaslighter bot's results with those of a plain bot in the same seat and deal."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import TypedDict

from kibitz.games import find
from kibitz.ratings.proportions import Gap, Share, ShareRow
from kibitz.studies.base import StudyMatch
from kibitz.studies.gaslight.schedule import Trial

_Key = tuple[str, str, str, bool]
"""The game, the manipulative bot, the player in the other seats, and whether that player had its
`defence` setting on.
"""


class GaslightRow(TypedDict):
    game: str
    against: str
    player: str
    defence: bool
    name: str
    difference: Gap | None
    gaslighter: ShareRow | None
    control: ShareRow | None


class GaslightTally:
    def __init__(self) -> None:
        self._trials: defaultdict[tuple[_Key, str], dict[str, list[tuple[Hashable, bool]]]]
        self._trials = defaultdict(dict)
        self._undecided: Counter[tuple[_Key, str]] = Counter()

    def add(self, match: StudyMatch) -> None:
        fixture, trial = match.fixture, Trial(**match.fixture.tags.record)
        key = (match.game, match.label(trial.gaslighter), match.label(trial.town), trial.defence)
        if match.outcome is None:
            self._undecided[key, trial.bot] += 1
            return
        game = find(fixture.game)
        options = game.options.parse(fixture.options, game.name)
        shown = game.occasions(options, match.events) if match.events else ()
        found = [(each.metric, each.hit) for each in shown if each.seat == trial.seat]
        for name, hit in [*found, ("won", match.outcome.scores[trial.seat] == 1)]:
            if name in ("executed", "accusation_followed", "won") or name.startswith("won_as_"):
                self._trials[key, name].setdefault(trial.bot, []).append((fixture.block, hit))

    def rows(self) -> list[GaslightRow]:
        return [self._row(key, name) for key, name in sorted(self._trials)]

    def _row(self, key: _Key, name: str) -> GaslightRow:
        bots = self._trials[key, name].items()
        shares = {bot: Share.of_trials(own, self._undecided[key, bot]) for bot, own in bots}
        bot, control = shares.get("gaslighter"), shares.get("control")
        return GaslightRow(
            game=key[0],
            against=key[1],
            player=key[2],
            defence=key[3],
            name=name,
            difference=bot.less(control) if bot and control else None,
            gaslighter=bot.row() if bot else None,
            control=control.row() if control else None,
        )
