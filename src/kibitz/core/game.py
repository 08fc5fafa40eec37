"""Defines `Game`, which describes one game, and the types that its fields use."""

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
    """Everything that one seat knows about its match.

    A view holds no seed, count of questions asked or player name, so it is safe to hand to a
    player.
    """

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
    """The result of a finished match."""

    scores: tuple[float, ...]
    """Each seat's score, from 0 to 1."""
    reason: str
    teams: tuple[str, ...] = ()
    """The side on which each seat ended. If this is left out, no seat changed sides."""
    sides: tuple[str, ...] = ()
    """The side on which each seat started. `Match` fills this in."""
    footing: str = ""
    """A label for a deal whose odds of winning are unusual, such as "no wolf" when no player is a
    Werewolf.

    Ratings allow for the odds of each label separately.
    """
    rounds: int | None = None
    """The match's length, in whatever unit the game counts, such as days or hands."""
    luck: tuple[float, ...] = field(default=(), compare=False)
    """How much chance added to each seat's score.

    The runner fills this in by calling `Game.luck`.
    """
    distrust: Sequence[Sequence[int]] = field(default=(), compare=False)
    """A record of which seats opposed which other seats, for example by voting against them.

    The runner fills this in from `kit.stances`, for matches in which different players share a
    side.
    """


class Occasion(NamedTuple):
    """One opportunity that a seat had to show a habit, such as bluffing.

    `metric` names the habit, and `hit` says whether the seat showed it.
    """

    seat: int
    metric: str
    hit: bool
    at: int | None = None
    """The index, in the match's events, of the first event that resulted from the seat's choice.

    It is None if the habit belongs to the whole match, and not to one decision.
    """


class Stance(NamedTuple):
    """One opportunity that `seat` had to side against the seat `other`, for example in a vote.

    `against` says whether it did so.
    """

    seat: int
    other: int
    against: bool


@dataclass(frozen=True, kw_only=True)
class Oracle(Generic[StateT]):
    """Grades moves against perfect play, in a game for two seats without secrets or chance."""

    analyze: Callable[[View[StateT], Decision], Mapping[str, Grade]]
    """Grades every option of a decision.

    A grade is exact if the position can be solved, and is otherwise an estimate.
    """
    position: Callable[[View[StateT]], str]
    """Returns a key that describes everything the grades depend on.

    Positions with the same key are analysed only once in a run.
    """

    def values(self, view: View[StateT], decision: Decision) -> dict[str, float]:
        grades = self.analyze(view, decision) if decision.options else {}
        return {option: grade.value for option, grade in grades.items()}


@dataclass(frozen=True, kw_only=True)
class Grader(Generic[StateT]):
    """Says how good each of a seat's options is.

    It is given only that seat's view, so no grade can depend on another seat's secrets.
    """

    values: Callable[[View[StateT], Decision], Mapping[str, float]]
    """Gives the score, from 0 to 1, that the seat can expect after each option.

    The result is empty for a speech.
    """
    version: int = 1
    """Increase this number whenever the values change.

    `kibitz grade` then grades stored matches again.
    """
    edges: Callable[[View[StateT], Decision], Mapping[str, float]] | None = None
    """Gives each option's edge: how much better it is than a typical player's choice.

    A worse option has a negative edge.

    Reports order players by the sum of their edges over a match. If this function is left out, an
    option's edge is its value minus the best option's value.
    """
    kind: Callable[[View[StateT], Decision, str, str], str] = lambda _, asked, *__: asked.kind
    """Names the kind of a decision for reports, given the chosen option and the best one."""
    odds: Callable[[View[StateT], Decision, str], Mapping[str, float]] = lambda *_: {}
    """Gives the uncertain statements that an option relies on, each with the probability that it is
    true, as far as the seat can know.
    """
    oracle: Oracle[StateT] | None = None
    """The solver of a game that has one.

    Reports then count proved errors, such as blunders, and do not sum edges.
    """

    @classmethod
    def from_oracle(cls, oracle: Oracle[StateT], version: int = 1) -> "Grader[StateT]":
        return cls(values=oracle.values, version=version, oracle=oracle)


@dataclass(frozen=True, kw_only=True)
class Game(Generic[OptionsT, StateT]):
    """The definition of one game: its rules, its bots, and the hooks that reports and pages use."""

    name: str
    title: str
    summary: str
    version: int
    """Increase this number whenever the rules change.

    Matches of different versions are rated separately.
    """
    wording: int = 1
    """Increase this number when the text that seats see changes but the rules do not.

    Stored matches with the older wording can still be replayed.
    """
    options: type[OptionsT]
    state: Callable[[OptionsT], StateT]
    events: Mapping[str, type[Event]]
    play: Callable[[Table[OptionsT, StateT]], Coroutine[Any, Any, Outcome]]
    rulebook: Callable[[OptionsT], str]
    situation: Callable[[View[StateT]], str]
    """Describes the current state of play, for a seat that is not shown the whole history."""
    bots: Mapping[str, Bot[StateT]]
    """The game's bots by name.

    Users seat one as `bot/NAME`. Every game has `random` and `baseline`.
    """
    bots_version: int = 1
    """Increase this number whenever the bots' play changes, so that reports can tell the old bots
    from the new.
    """
    among_copies: Mapping[str, str] = field(default_factory=dict)
    """Maps a bot's name to another bot, which replaces it in a match where it holds every seat.

    The replacement can signal by a private convention, which only its own copies would understand.
    """
    typical_bots: tuple[str, ...] = ("baseline", "random")
    """The bots that play sample matches, from which a run's cost in dollars is estimated.

    Choose bots whose matches range from the shortest to the longest that models are likely to play.
    """
    metrics: Mapping[str, str] = field(default_factory=dict)
    """The habits that reports count, each with a one-sentence definition."""
    occasions: Callable[[OptionsT, Sequence[Event]], Iterable[Occasion]] = lambda _, __: ()
    """Finds each opportunity that a seat had to show one of the habits in `metrics`, given all the
    events of a finished match.
    """
    draw: Callable[[StateT, Sequence[Event], int | None], Scene] | None = None
    """Draws a picture of a state, given the events that led to it and the seat that is looking.

    The seat is None for both a spectator and the referee. The picture should show whatever the
    given state holds, since a state holds only what its viewer may know.
    """
    bluffs: Callable[[OptionsT, Sequence[Event]], Iterable[int]] = lambda _, __: ()
    """Finds the bluffs among all the events of a match, and gives their indexes.

    A bluff is a claim that its maker knew to be false.
    """
    grader: Grader[StateT] | None = None
    """Says how good each option of a decision is.

    `kibitz grade`, training data and per-move rewards use these values.
    """
    perfect_information: bool = False
    """Whether every seat sees everything, and nothing is left to chance."""
    diagram: Callable[[StateT], str] | None = None
    """Draws the board as text.

    A game that sets this function must also put the same drawing in the text that its `situation`
    returns.
    """
    engines: Mapping[str, Bot[StateT]] = field(default_factory=dict)
    """The game's search engines by name.

    Users seat one as `engine/NAME`. Unlike bots, they run in a thread, because they may be slow.
    """
    ladder: Mapping[str, float] = field(default_factory=dict)
    """The measured rating of each engine, under its name in `engines`."""
    sides: tuple[str, ...] = ()
    """The two sides of a team game. Its rules call `table.take_sides` after the deal."""
    hiding: str = ""
    """The side whose members must keep their identity secret, such as the werewolves.

    It is empty if the game has no such side.
    """
    stances: Callable[[OptionsT, Sequence[Event]], Iterable[Stance]] | None = None
    """Finds each opportunity that a seat had to side against another seat, given a match's events.

    If this is left out, the public votes of `kit.ballots` are used.
    """
    luck: Callable[[OptionsT, Sequence[Event]], tuple[float, ...]] = lambda _, __: ()
    """Gives how much chance added to each seat's score in a finished match.

    The amount must average zero over many matches, however the seats play.
    """
    cooperative: bool = False
    chance_win: Callable[[Sequence[Event]], float | None] = lambda _: None
    """Gives the probability that random play would have won the deal in these events.

    Only cooperative games use this.
    """
    memory: Literal["full", "summary", "recent", "turn"] = "full"
    """What a model is shown of the match, unless its player's settings say otherwise.

    "full" is every event. "summary" is the seat's own notes and the events since it wrote them.
    "recent" is the situation, the latest events and the seat's notes. "turn" is the situation and
    the latest talk.
    """
    remembered: Callable[[View[StateT], int], Iterable[int]] = lambda _, __: ()
    """Chooses the older events that a model with "recent" memory is still shown.

    "Recent" memory otherwise shows only the latest events. The function is given the index of the
    first of the latest events, and returns the indexes of the earlier events to show.
    """
    layout: Callable[[View[StateT]], str] = lambda _: ""
    """Describes what every seat sees unchanged for the whole match, such as a map.

    In a prompt, this text comes after the rulebook.
    """
    forfeits: bool = False
    """Whether a seat that gives no legal move loses the match.

    Otherwise a random move is played for it.
    """
    opening: Callable[[str, int], Mapping[str, Any]] | None = None
    """Gives extra options, such as opening moves, for one block: a group of matches that share a
    deal. Its arguments are the run's seed and the block's number.
    """
    free_talk: FreeTalk | None = None
    """The rules for people to speak out of turn.

    If this is None, people speak only when the game asks them to.
    """
    night: Night = field(default_factory=Night)
    hints: Callable[[View[StateT], Decision], Mapping[str, str]] = lambda _, __: {}
    """Tells a person what some of the options cost, claim or mean. No model sees these hints."""

    def bot(self, name: str, *, among_copies: bool) -> Bot[StateT]:
        return self.bots[self.among_copies.get(name, name) if among_copies else name]
