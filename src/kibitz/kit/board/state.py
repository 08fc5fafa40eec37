"""The options, events and state that every board game shares."""

from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import Field, field_validator

from kibitz.core import BadReply, Decision, Event, Options, name
from kibitz.kit.board.position import MARKS, Position
from kibitz.kit.talk import Said


def player(seat: int) -> str:
    return f"{name(seat)} ({MARKS[seat]})"


@dataclass(frozen=True)
class Moved(Event):
    seat: int
    move: str
    opening: bool = False
    """Whether the move was one of the preset opening moves, which the seat did not choose."""

    def text(self) -> str:
        if self.opening:
            return f"The opening gives {player(self.seat)} the move {self.move}."
        return f"{player(self.seat)} plays {self.move}."


@dataclass(frozen=True)
class Ended(Event):
    winner: int | None
    reason: str

    def text(self) -> str:
        verdict = "The game is drawn" if self.winner is None else f"{player(self.winner)} wins"
        return f"{verdict}: {self.reason}."


class BoardOptions(Options):
    """The options of a board game.

    Each game's subclass adds its starting position and its notation.
    """

    seats: int = Field(default=2, ge=2, le=2, description="Always 2.")
    opening: tuple[str, ...] = Field(
        default=(), description="Moves played before the first decision."
    )
    talk: bool = Field(default=False, description="Whether the mover speaks before each move.")

    plies: int | None = Field(
        default=None, ge=1, description="Stop, as a draw, after this many moves past the opening."
    )

    start: ClassVar[Position]

    @classmethod
    def asking(cls, position: Position) -> Decision:
        raise NotImplementedError

    @field_validator("opening", mode="before")
    @classmethod
    def _split(cls, given: Any) -> Any:
        return given.split() if isinstance(given, str) else given

    @field_validator("opening")
    @classmethod
    def _playable(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        position, moves = cls.start, []
        for number, typed in enumerate(given, 1):
            try:
                moves.append(cls.asking(position).read(typed))
            except BadReply:
                some = ", ".join(position.moves()[:4])
                raise ValueError(
                    f"move {number}, {typed[:20]!r}, is not legal there. Legal moves include {some}"
                ) from None
            position = position.after(moves[-1])
            if position.result is not None:
                raise ValueError(f"move {number} ends the game. Give a shorter opening")
        return tuple(moves)


class BoardState:
    def __init__(self, options: BoardOptions) -> None:
        self.position = options.start
        self.moves: list[Moved] = []
        self.speeches: list[Said] = []

    def apply(self, event: Event) -> None:
        if isinstance(event, Moved):
            self.position = self.position.after(event.move)
            self.moves.append(event)
        elif isinstance(event, Said):
            self.speeches.append(event)
