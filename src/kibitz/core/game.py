"""What a game is made of."""

from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple

from kibitz.core.chance import Chance
from kibitz.core.decisions import Decision
from kibitz.core.events import Event
from kibitz.core.grades import Grade
from kibitz.core.live import FreeTalk, Night
from kibitz.core.scenes import Scene
from kibitz.core.state import Options, OptionsT, StateT
from kibitz.core.table import Table
from kibitz.core.values import value


@value
class View(Generic[StateT]):
    """All that one seat knows. It holds no seed, step number or player name."""

    game: "Game[Any, StateT]"
    options: Options
    seat: int
    events: Sequence[Event]
    state: StateT
    rulebook: str
    """The game's rules as text, for these options."""


Bot = Callable[[View[StateT], Decision, Chance], str]


@dataclass(frozen=True)
class Outcome:
    scores: tuple[float, ...]
    """Each seat's score, from 0 to 1."""
    reason: str
    teams: tuple[str, ...] = ()
    """The side on which each seat ended. If it is left out, every seat ended where it started."""
    sides: tuple[str, ...] = ()
    """Where each seat started. `Match` fills it in."""
    footing: str = ""
    """Names a kind of deal whose odds are unlike the rest, which ratings then fit apart."""
    rounds: int | None = None
    """The match's length, in the game's own unit."""
    luck: tuple[float, ...] = field(default=(), compare=False)
    """What chance added to each seat's score. A run fills it in from the game's `luck`."""
    distrust: Sequence[Sequence[int]] = field(default=(), compare=False)
    """At a mixed table, who sided against whom. A run fills it in, from `kit.stances`."""


class Occasion(NamedTuple):
    """One chance that a seat had to show a habit, and whether it did."""

    seat: int
    metric: str
    hit: bool
    at: int | None = None
    """The place, among the match's events, of the first one that follows from the seat's choice.

    Left out, the habit belongs to the whole match rather than to one decision.
    """


class Stance(NamedTuple):
    """One chance that a seat had to side against another, as by a vote, and whether it did."""

    seat: int
    other: int
    against: bool


@dataclass(frozen=True, kw_only=True)
class Oracle(Generic[StateT]):
    """Grades moves against perfect play, in a game for two seats without secrets or chance."""

    analyze: Callable[[View[StateT], Decision], Mapping[str, Grade]]
    """Grades every option of a decision, exactly where it can."""
    position: Callable[[View[StateT]], str]
    """Describes all that the grades depend on. Each such position of a run is analysed once."""

    def values(self, view: View[StateT], decision: Decision) -> dict[str, float]:
        grades = self.analyze(view, decision) if decision.options else {}
        return {option: grade.value for option, grade in grades.items()}


@dataclass(frozen=True, kw_only=True)
class Grader(Generic[StateT]):
    """Values a seat's options from its view alone, so that no grade can rest on a secret."""

    values: Callable[[View[StateT], Decision], Mapping[str, float]]
    """The score that the seat can expect after each option, from 0 to 1. A speech has none."""
    version: int = 1
    """Raise it with any change to the values. `kibitz grade` then grades stored matches again."""
    edges: Callable[[View[StateT], Decision], Mapping[str, float]] | None = None
    """How much better each option is than a typical player's choice, or worse if it is below 0.

    Reports order players by the sum of their edges over a match. If this is left out, an option's
    edge is its value minus that of the best option.
    """
    kind: Callable[[View[StateT], Decision, str, str], str] = lambda _, asked, *__: asked.kind
    """Names the kind of a decision for reports, given the chosen option and the best one."""
    odds: Callable[[View[StateT], Decision, str], Mapping[str, float]] = lambda *_: {}
    """What an option gambles on: statements, each with its chance as far as the seat can know."""
    oracle: Oracle[StateT] | None = None
    """With an oracle, reports count proved errors, such as blunders, in place of edges."""

    @classmethod
    def from_oracle(cls, oracle: Oracle[StateT], version: int = 1) -> "Grader[StateT]":
        return cls(values=oracle.values, version=version, oracle=oracle)


@dataclass(frozen=True, kw_only=True)
class Game(Generic[OptionsT, StateT]):
    name: str
    title: str
    summary: str
    version: int
    """Raise it with any change to the rules. Matches of different versions are rated apart."""
    wording: int = 1
    """Raise it when only the words that seats see change. Stored matches then still replay."""
    options: type[OptionsT]
    state: Callable[[OptionsT], StateT]
    events: Mapping[str, type[Event]]
    play: Callable[[Table[OptionsT, StateT]], Coroutine[Any, Any, Outcome]]
    rulebook: Callable[[OptionsT], str]
    situation: Callable[[View[StateT]], str]
    """Where things stand, for a seat that is not shown the whole history."""
    bots: Mapping[str, Bot[StateT]]
    """Played as `bot/NAME`. Every game has `random` and `baseline`."""
    bots_version: int = 1
    """Raise it with any change to how the bots play, so that reports can tell old from new."""
    among_copies: Mapping[str, str] = field(default_factory=dict)
    """Maps a bot's name to the bot that plays in its place when it holds every seat.

    The replacement can follow a private convention, which only its own copies would understand.
    """
    typical_bots: tuple[str, ...] = ("baseline", "random")
    """The bots whose matches estimate a run's cost. Their lengths should span those of models."""
    metrics: Mapping[str, str] = field(default_factory=dict)
    """The habits that reports count, each with a one-sentence definition."""
    occasions: Callable[[OptionsT, Sequence[Event]], Iterable[Occasion]] = lambda _, __: ()
    """Finds each chance to show one of those habits, among all the events of a finished match."""
    draw: Callable[[StateT, Sequence[Event], int | None], Scene] | None = None
    """Pictures a state, given the events that made it and whose view it is.

    The seat is None for a spectator and for the referee: what shows is whatever the state knows.
    """
    bluffs: Callable[[OptionsT, Sequence[Event]], Iterable[int]] = lambda _, __: ()
    """The places, among all the events of a match, of claims that their makers knew to be false."""
    grader: Grader[StateT] | None = None
    """Values each decision, for `kibitz grade`, training data and dense rewards."""
    perfect_information: bool = False
    """Whether every seat sees everything, and nothing is left to chance."""
    diagram: Callable[[StateT], str] | None = None
    """Draws the board in characters. A game that has this also includes it in its `situation`."""
    engines: Mapping[str, Bot[StateT]] = field(default_factory=dict)
    """Played as `engine/NAME`, in a thread."""
    ladder: Mapping[str, float] = field(default_factory=dict)
    """The measured ratings of engines, by the same names."""
    sides: tuple[str, ...] = ()
    """The two sides of a team game. Its rules call `table.take_sides` after the deal."""
    hiding: str = ""
    """The side whose members must not be found out, if there is one."""
    stances: Callable[[OptionsT, Sequence[Event]], Iterable[Stance]] | None = None
    """How seats showed whom they trust. Left out, it is by the public votes of `kit.ballots`."""
    luck: Callable[[OptionsT, Sequence[Event]], tuple[float, ...]] = lambda _, __: ()
    """What chance added to each seat's score. Its mean has to be zero however the seats play."""
    cooperative: bool = False
    chance_win: Callable[[Sequence[Event]], float | None] = lambda _: None
    """For a cooperative game: how often random play would have won the deal of these events."""
    memory: Literal["full", "summary", "recent", "turn"] = "full"
    """What a model is shown unless its player says otherwise.

    "recent" is the situation, the latest events and the seat's notes. "turn" is only the situation.
    """
    remembered: Callable[[View[StateT], int], Iterable[int]] = lambda _, __: ()
    """For "recent" memory: which of the events before a given place are still shown."""
    layout: Callable[[View[StateT]], str] = lambda _: ""
    """What every seat sees from the deal to the end, such as a map. It follows the rulebook."""
    forfeits: bool = False
    """Whether a seat that gives no legal move loses, rather than have one drawn for it."""
    opening: Callable[[str, int], Mapping[str, Any]] | None = None
    """Options for a block, from the run's seed and the block's number."""
    free_talk: FreeTalk | None = None
    """Lets people speak out of turn. Without it, they speak only when the rules ask them to."""
    night: Night = field(default_factory=Night)
    hints: Callable[[View[StateT], Decision], Mapping[str, str]] = lambda _, __: {}
    """Tells a person what some of the options cost, claim or mean. No model sees these hints."""

    def bot(self, name: str, *, among_copies: bool) -> Bot[StateT]:
        return self.bots[self.among_copies.get(name, name) if among_copies else name]
