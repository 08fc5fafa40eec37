"""Generates solved board positions as single-turn prompts, and rewards the replies to them."""

from collections.abc import Iterator, Sequence
from typing import Any

from kibitz.core import BadInput, listing
from kibitz.games import find_board
from kibitz.kit.board.puzzles import PLIES, draw_position
from kibitz.training.env import Env


def positions(game: str, count: int, seed: str = "") -> Iterator[dict[str, Any]]:
    """Generates `count` solved positions as rows for a TRL dataset.

    A different seed gives different positions.
    """
    board = find_board(game)
    if board.name not in PLIES:
        raise BadInput(f"Positions can be solved in {listing(list(PLIES))}.")
    drawn = (draw_position(board, seed, number) for number in range(count))
    return (position_row(board.name, found["moves"], found["keeping"]) for found in drawn)


def position_row(game: str, moves: Sequence[str], right: Sequence[str]) -> dict[str, Any]:
    """Returns the dataset row for the position after `moves`.

    `right` lists the moves that earn the full reward there.
    """
    prompt = Env(game, {"opening": moves}).reset().messages
    return {"prompt": prompt, "game": game, "moves": list(moves), "right": list(right)}


def position_reward(
    completions: Sequence[Any],
    game: Sequence[str],
    moves: Sequence[Sequence[str]],
    right: Sequence[Sequence[str]],
    **_: Any,
) -> list[float]:
    """Returns the reward for each completion, which may be a string or a list of chat messages.

    The other arguments are the dataset's columns, with one entry for each completion.
    """
    replies = (each if isinstance(each, str) else each[-1]["content"] for each in completions)
    return [reply_reward(*row) for row in zip(game, moves, right, replies, strict=True)]


def reply_reward(
    game: str, moves: Sequence[str], right: Sequence[str], reply: str, cut_off: bool = False
) -> float:
    """Returns 1 if the reply plays one of the `right` moves, 0.1 if it plays another legal move,
    and 0 if it has no legal move.
    """
    env = Env(game, {"opening": moves})
    env.reset()
    if env.step(reply, cut_off=cut_off).verdict != "ok":
        return 0.0
    return 1.0 if env.match.state.moves[len(moves)].move in right else 0.1
