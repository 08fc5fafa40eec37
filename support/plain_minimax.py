"""Answers for the oracles to agree with, from nothing but the rules."""

from functools import cache

from kibitz.core import Chance


def quiet_game(game, seed):
    """The unfinished positions of a random game in which nobody ends it who need not."""
    chance, position = Chance(str(seed), game.name), game.start
    while position.result is None:
        yield position
        onward = (position.after(move) for move in chance.shuffled(position.moves()))
        position = next((p for p in onward if not p.result), position.after(position.moves()[0]))


@cache
def ending(position):
    """X's result with perfect play, and the plies until then."""
    if position.result is not None:
        return position.result.scores[0], 0
    value, plies = max(outcomes(position).values(), key=lambda o: (o[0], (0.5 - o[0]) * o[1]))
    return (1 - value if position.mover else value), plies


def outcomes(position):
    """Each move's result for the mover, and its plies to the end."""
    ends = {move: ending(position.after(move)) for move in position.moves()}
    return {move: (abs(position.mover - x), plies + 1) for move, (x, plies) in ends.items()}


@cache
def margins(position, lead):
    """Each move's final margin for the mover. `lead` gives X's in a finished game."""

    def margin(after):
        if after.result is not None:
            return lead(after) * (-1 if position.mover else 1)
        return max(margins(after, lead).values()) * (1 if after.mover == position.mover else -1)

    return {move: margin(position.after(move)) for move in position.moves()}
