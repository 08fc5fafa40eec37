"""Seats the gaslighter among a model's copies, with and without the defence, beside a control."""

from collections.abc import Sequence
from typing import Any

from kibitz.core import BadInput, Match
from kibitz.players.settings import PlayerSettings, built_in
from kibitz.runner.schedules.per_player import PerPlayer
from kibitz.runner.seating import Deal, Placing

_GASLIGHTER, _CONTROL = "bot/gaslighter", "bot/baseline"


class Gaslight(PerPlayer):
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
                "The gaslight study takes a player for the town, and one script at most."
            )
        if any(players[name].defence or _defended(name) in players for name in self.players):
            raise BadInput("The gaslight study turns the defence on and off itself. Leave it out.")

    def guests(self) -> dict[str, PlayerSettings]:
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
        # One of each role comes first, and a full turn has the roles in their true proportions.
        order = sorted(roles, key=lambda s: (sum(roles[t] == roles[s] for t in range(s)), roles[s]))
        seat = order[number % len(order)]
        return [
            Placing(
                [bot if at == seat else town for at in range(len(order))],
                tags={"study": "gaslight", "town": player, "defence": town != player}
                | {"bot": label, "seat": seat, "gaslighter": self.gaslighter},
            )
            for town in (player, _defended(player))
            for label, bot in (("gaslighter", self.gaslighter), ("control", _CONTROL))
        ]


def _defended(name: str) -> str:
    return f"{name}+defence"
