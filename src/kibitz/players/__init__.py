"""The kinds of player that can take a seat: models, bots, engines, remote agents and people."""
