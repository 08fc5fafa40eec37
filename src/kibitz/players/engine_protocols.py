"""Speaks the text protocols of outside engines: GTP, Gomocup, and that of Pascal Pons's Connect
Four solver.
"""

import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol

from kibitz.kit.board import Grade, Moved

RESIGN = "resign"
_COLOURS = ("black", "white")
_FULL_COLUMN = -1000
_BEST_SCORE = 18
_TURN_SECONDS = 5


class EngineFault(Exception):
    pass


class Line(Protocol):
    """A connection to an engine process, which exchanges lines of text."""

    greeted: bool
    deadline: float
    """The seconds that the engine has for each answer."""

    async def send(self, line: str) -> None: ...

    async def receive(self) -> str: ...


async def _gtp(line: Line, command: str) -> str:
    """Sends one GTP command, and returns the engine's response in lower case."""
    await line.send(command)
    while not (first := await line.receive()).startswith(("=", "?")):
        pass  # Skip any lines before the response, since some engines print a banner.
    while await line.receive():
        pass
    if first.startswith("?"):
        raise _Refused(f"it refused {command!r}: {first[1:80].strip()}")
    return first[1:].strip().lower()


class _Refused(EngineFault):
    pass


async def _gtp_move(line: Line, game: str, moves: Sequence[Moved], seat: int) -> str:
    await _gtp(line, f"boardsize {game[-1]}")
    await _gtp(line, "clear_board")
    for moved in moves:
        # Some engines must be told of a pass. Others have passed automatically and refuse the
        # command, which is harmless.
        with suppress(*([_Refused] if moved.move == "pass" else [])):
            await _gtp(line, f"play {_COLOURS[moved.seat]} {moved.move}")
    return await _gtp(line, f"genmove {_COLOURS[seat]}")


async def _gomocup_reply(line: Line) -> str:
    while not (reply := await line.receive()) or reply.upper().startswith(("MESSAGE", "DEBUG")):
        pass
    return reply


async def _gomocup_move(line: Line, game: str, moves: Sequence[Moved], seat: int) -> str:
    if not line.greeted:
        await line.send("START 19")
        if (reply := await _gomocup_reply(line)).upper() != "OK":
            raise EngineFault(f"it answered START with {reply[:80]!r}")
        await line.send("INFO rule 0")
        # The Rapfi engine thinks for as long as it likes unless it is given a time for each move.
        await line.send(f"INFO timeout_turn {round(1000 * min(line.deadline / 2, _TURN_SECONDS))}")
        await line.send("INFO timeout_match 0")
        line.greeted = True
    await line.send("BOARD")
    for moved in moves:
        x, y = (int(part) - 1 for part in moved.move.split(","))
        await line.send(f"{x},{y},{1 if moved.seat == seat else 2}")
    await line.send("DONE")
    point = re.fullmatch(r"([0-9]{1,2}) ?, ?([0-9]{1,2})", reply := await _gomocup_reply(line))
    if point is None:
        raise EngineFault(f"it answered BOARD with {reply[:80]!r}")
    return f"{int(point[1]) + 1},{int(point[2]) + 1}"


async def _pons_scores(line: Line, moves: Sequence[str]) -> dict[str, int]:
    """Asks Pons's solver for the score of each legal move after `moves`.

    A draw scores 0. Otherwise the score is 22 minus the number of discs that the winner will have
    played, and it is negative if the side to move loses.
    """
    columns = "".join(move[1] for move in moves)
    await line.send(columns)
    found = re.fullmatch(
        rf"{columns}((?: -?[0-9]{{1,4}}){{7}})",
        reply := f"{'' if moves else ' '}{await line.receive()}",
    )
    if found is None:
        raise EngineFault(f"it answered {reply[:80]!r}, not seven scores (start it with -a)")
    given = enumerate(map(int, found[1].split()), 1)
    scores = {f"C{column}": score for column, score in given if score != _FULL_COLUMN}
    if any(abs(score) > _BEST_SCORE for score in scores.values()):
        raise EngineFault(f"it answered {reply[:80]!r}, but no score can exceed {_BEST_SCORE}")
    return scores


async def _pons_move(line: Line, game: str, moves: Sequence[Moved], seat: int) -> str:
    scores = await _pons_scores(line, [moved.move for moved in moves])
    return max(scores, key=lambda move: scores[move], default="no column")


async def _pons_grades(line: Line, moves: Sequence[str], legal: Sequence[str]) -> dict[str, Grade]:
    scores = await _pons_scores(line, moves)
    if sorted(scores) != sorted(legal):
        raise EngineFault("it scored other columns than the legal ones")

    def grade_of(score: int) -> Grade:
        if not score:
            return Grade(0.5, True, 42 - len(moves))
        winner = (len(moves) + (score < 0)) % 2
        return Grade(float(score > 0), True, 2 * (22 - abs(score)) - 1 + winner - len(moves))

    return {move: grade_of(score) for move, score in scores.items()}


class EngineProtocol(NamedTuple):
    """How to talk to one kind of outside engine, and which games it plays."""

    games: tuple[str, ...]
    move: Callable[[Line, str, Sequence[Moved], int], Awaitable[str]]
    grades: Callable[[Line, Sequence[str], Sequence[str]], Awaitable[dict[str, Grade]]] | None = (
        None
    )
    """Grades every legal move, given the moves played so far and the legal moves.

    It is None if the protocol cannot do that.
    """
    if_slow: str = ""
    """Advice that is added to the error message when the engine does not answer in time."""


PROTOCOLS = {
    "gtp": EngineProtocol(("othello_6x6", "othello_8x8", "hex_7x7"), _gtp_move),
    "gomocup": EngineProtocol(("gomoku_19x19",), _gomocup_move),
    "pons": EngineProtocol(
        ("connect_four",),
        _pons_move,
        _pons_grades,
        ". It needs its book, 7x6.book, in the working folder",
    ),
}
