"""Every planted player. A game that gains a habit needs one here."""

from support.habits import (
    avalon_plants,
    catan_plants,
    coup_plants,
    gang_plants,
    onuw_plants,
    town_plants,
)

_GAMES = (avalon_plants, catan_plants, coup_plants, gang_plants, onuw_plants, town_plants)
PLANTS = [plant for game in _GAMES for plant in game.PLANTS]
