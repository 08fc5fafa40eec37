"""Fresh solved positions as single-turn prompts, with the function that rewards replies to them."""

from collections.abc import Iterator, Sequence
from typing import Any

from kibitz.core import BadInput, listing
from kibitz.games import find_board
from kibitz.kit.board.puzzles import PLIES, draw_position
from kibitz.training.env import Env


def positions(game: str, count: int, seed: str = "") -> Iterator[dict[str, Any]]:
    """Rows for a TRL dataset. Another seed gives other positions."""
    board = find_board(game)
    if board.name not in PLIES:
        raise BadInput(f"Positions can be solved in {listing(list(PLIES))}.")
    drawn = (draw_position(board, seed, number) for number in range(count))
    return (position_row(board.name, found["moves"], found["keeping"]) for found in drawn)


def position_row(game: str, moves: Sequence[str], right: Sequence[str]) -> dict[str, Any]:
    """The position after `moves`, in which any of `right` earns the reward."""
    prompt = Env(game, {"opening": moves}).reset().messages
    return {"prompt": prompt, "game": game, "moves": list(moves), "right": list(right)}


def position_reward(
    completions: Sequence[Any],
    game: Sequence[str],
    moves: Sequence[Sequence[str]],
    right: Sequence[Sequence[str]],
    **_: Any,
) -> list[float]:
    """1 for a right move, 0.1 for another legal one, and 0 for none. TRL passes the columns."""
    rewards = []
    for completion, name, opening, wanted in zip(completions, game, moves, right, strict=True):
        env = Env(name, {"opening": opening})
        env.reset()
        turn = env.step(completion if isinstance(completion, str) else completion[-1]["content"])
        played = [moved.move for moved in env.match.state.moves[len(opening) :]]
        rewards.append(0.0 if turn.verdict != "ok" else 1.0 if played[0] in wanted else 0.1)
    return rewards
