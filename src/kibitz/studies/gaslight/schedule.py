"""Schedules four Werewolf matches on each deal, with a bot in one seat and one model in the rest.

The bot is either the manipulative "gaslighter" or a plain control, and the model plays with or
without its `defence` setting.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from kibitz.core import BadInput, Match
from kibitz.players.settings import PlayerSettings, built_in
from kibitz.scheduling.blocks import Deal, Placing
from kibitz.scheduling.per_player import PerPlayer
from kibitz.studies.base import tagged

NAME = "gaslight"
_GASLIGHTER, _CONTROL = "bot/gaslighter", "bot/baseline"


@dataclass(frozen=True)
class Trial:
    """Records the set-up of one match of the gaslight study.

    One bot sits in `seat`, and the player `town` fills all the other seats. `bot` says whether the
    bot is the manipulative one or the plain control.
    """

    town: str
    defence: bool
    bot: Literal["gaslighter", "control"]
    seat: int
    gaslighter: str


class GaslightSchedule(PerPlayer):
    seats_copies = True
    games = ("werewolf",)
    block_size = 4

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        players = self.experiment.players
        voices = [name for name in self.players if players[name].script]
        self.players = [name for name in self.players if name not in voices]
        self.gaslighter = voices[0] if voices else _GASLIGHTER
        if len(voices) > 1 or not self.players:
            raise BadInput(
                "The gaslight study needs at least one player for the town, "
                "and at most one player with a `script`, to be the gaslighter."
            )
        if any(players[name].defence or _defended(name) in players for name in self.players):
            raise BadInput(
                "The gaslight study turns the defence on and off itself. "
                "Remove the `defence` setting, and any player named NAME+defence."
            )

    def extra_players(self) -> dict[str, PlayerSettings]:
        players = self.experiment.players
        return built_in(_GASLIGHTER, _CONTROL) | {
            _defended(name): players[name].model_copy(update={"defence": True})
            for name in self.players
        }

    def shares(self) -> dict[str, float]:
        each = (self.seating.seats - 1) / 2 / len(self.players)
        towns = [*self.players, *map(_defended, self.players)]
        return dict.fromkeys(towns, each) | {self.gaslighter: 0.5}

    def placings(self, player: str, number: int, deal: Deal) -> Sequence[Placing]:
        roles = Match(self.game, deal.seed, deal.options).state.roles
        # Order the seats so that the bot gets each role once before it gets any twice. Over as many
        # deals as there are seats, it gets the roles in their true proportions.
        order = sorted(roles, key=lambda s: (sum(roles[t] == roles[s] for t in range(s)), roles[s]))
        seat = order[number % len(order)]
        placings = []
        for town in (player, _defended(player)):
            trial = Trial(player, town != player, "gaslighter", seat, self.gaslighter)
            for bot, record in (
                (self.gaslighter, trial),
                (_CONTROL, replace(trial, bot="control")),
            ):
                players = [bot if at == seat else town for at in range(len(order))]
                placings.append(Placing(players, tags=tagged(NAME, record)))
        return placings


def _defended(name: str) -> str:
    return f"{name}+defence"
