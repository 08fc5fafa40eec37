"""Defines `Match`, which its caller advances one answer at a time, with no event loop or I/O."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from kibitz.core.chance import Chance, fresh_seed
from kibitz.core.decisions import Decision
from kibitz.core.errors import BadInput, IllegalAction
from kibitz.core.events import EVERYONE, Event, Forfeited, Seated, Told
from kibitz.core.game import Game, Outcome, View
from kibitz.core.live import Remark
from kibitz.core.reading import MAX_SPEECH
from kibitz.core.table import Lull, Table


class History(NamedTuple):
    """The seed, settings and inputs from which a match of a known game can be rebuilt."""

    seed: str
    options: Mapping[str, Any]
    chance: Callable[[str, str], Chance]
    paced: bool
    inputs: list[tuple[str, tuple[Any, ...]]]


class Match:
    """The referee's side of a match. It holds every secret, so hand players a `view` instead.

    The same seed and actions always give the same match, so a copy is made by replaying them.
    """

    def __init__(
        self,
        game: Game[Any, Any],
        seed: str | None = None,
        options: Mapping[str, Any] | None = None,
        *,
        chance: Callable[[str, str], Chance] = Chance,
        paced: bool = False,
    ) -> None:
        """Deals a new match, and runs its rules up to the first decision.

        A `paced` match also stops at each pause in a night phase until `go_on` is called. When
        people play, those stops are used to make every night take equally long.
        """
        seed = fresh_seed() if seed is None else str(seed)
        self._paced, self._seed, self._chance = paced, seed, chance
        self._inputs: list[tuple[str, tuple[Any, ...]]] = []
        """The name and arguments of each call that has changed the match, in order."""
        self.lull: Lull | None = None
        """The pause in a night phase at which the match is now waiting, or None if it is not
        waiting.

        Only a match created with `paced` waits at such pauses.
        """
        self.passed: list[Lull] = []
        """The pauses that the match has gone through since the latest night began.

        They are recorded only in a match created with `paced`.
        """
        self.nights = 0
        """How many nights have begun. They are counted only in a match created with `paced`."""
        self.game = game
        self.options = game.options.parse(options or {}, game.name)
        self.state = game.state(self.options)
        self.outcome: Outcome | None = None
        self._table = Table(
            self.options, self.state, game.events, lambda stream: chance(seed, stream)
        )
        self._asked: dict[int, Decision] = {}
        self._answers: dict[int, str] = {}
        self._views: dict[int | None, tuple[int, list[Event], Any]] = {}
        for seat in self._table.seats:
            self._table.tell(Seated(seat, self.options.seats), to=seat)
        self._rules = game.play(self._table)
        self._advance(None)

    @property
    def pending(self) -> dict[int, Decision]:
        """The decisions that are waiting for an answer, by seat."""
        pending = self._asked.copy()
        for seat in self._answers:
            del pending[seat]
        return pending

    @property
    def step(self) -> int:
        """The number of the current step, counting from 0. A step is one question, or several
        questions that are put to different seats at the same time.
        """
        return self._table.step

    @property
    def is_night(self) -> bool:
        return self._table.is_night

    @property
    def sides(self) -> tuple[str, ...]:
        return self._table.sides

    @property
    def log(self) -> list[Told]:
        return self._table.log

    @property
    def speakers(self) -> tuple[int, ...]:
        """The seats that may speak out of turn now."""
        talk = self.game.free_talk
        if talk is None or self.outcome or self.lull or self.is_night:
            return ()
        return tuple(talk.speakers(self.options, self.state))

    def check(self, seat: int, action: str) -> None:
        """Raises `IllegalAction` unless `submit` would accept this action from this seat."""
        self._waiting(seat).check(action)

    def submit(self, seat: int, action: str) -> None:
        """Answer a pending decision with one of its options, or with a speech."""
        self.check(seat, action)
        self._inputs.append(("submit", (seat, action)))
        self._answers[seat] = action
        if len(self._answers) == len(self._asked):
            self._table.step += 1
            self._advance({asked: self._answers[asked] for asked in self._asked})

    def remark(self, remark: Remark) -> None:
        """Lets a seat speak out of turn.

        The match does not advance, and the same decisions stay pending.
        """
        talk, (seat, words, to) = self.game.free_talk, remark
        if talk is None or seat not in self.speakers:
            raise IllegalAction("You cannot speak now.")
        if to is not None and not talk.whispers:
            raise IllegalAction(f"There is no whispering in {self.game.title}.")
        if to is not None and (to == seat or to not in self.speakers):
            raise IllegalAction("A whisper goes to one other player who is still in the game.")
        if not words.strip() or len(words) > MAX_SPEECH:
            raise IllegalAction(f"A speech is text of 1 to {MAX_SPEECH} characters.")
        self._inputs.append(("remark", (remark,)))
        talk.tell(self._table, remark)

    def go_on(self) -> None:
        """Continues a match that is waiting at a pause in a night phase.

        Only a match created with `paced` waits at such pauses.
        """
        assert self.lull
        self._inputs.append(("go_on", ()))
        self.passed.append(self.lull)
        self._advance(None)

    def forfeit(self, seat: int) -> None:
        """End the match as a loss for a seat that was asked to move, and for its team."""
        self._waiting(seat)
        self._inputs.append(("forfeit", (seat,)))
        self._rules.close()
        self._table.step += 1
        self._table.tell(Forfeited(seat), to=EVERYONE)
        teamed = self.game.cooperative or bool(self.game.sides)
        lost = [
            other == seat or (teamed and side == self.sides[seat])
            for other, side in enumerate(self.sides)
        ]
        self._finish(Outcome(tuple(float(not each) for each in lost), "forfeit"))

    def view(self, seat: int) -> View[Any]:
        """Returns what `seat` knows now.

        All the views of one seat share a state object, so a later call also updates the state in
        this view.
        """
        return View(self.game, self.options, seat, *self.known_to(seat), self._rulebook)

    @cached_property
    def _rulebook(self) -> str:
        return self.game.rulebook(self.options)

    def known_to(self, seat: int | None) -> tuple[tuple[Event, ...], Any]:
        """Returns the events that `seat` has heard, and the state built from only those events.

        None stands for a spectator.
        """
        read, heard, state = self._views.get(seat) or (0, [], self.game.state(self.options))
        log = self._table.log
        for told in log[read:]:
            if told.reaches(seat):
                heard.append(told.event)
                state.apply(told.event)
        self._views[seat] = (len(log), heard, state)
        return tuple(heard), state

    def transcript(self, seat: int | None) -> str:
        """Returns the text of every event that `seat` has heard. None stands for a spectator."""
        if seat is not None and seat not in self._table.seats:
            raise ValueError(f"There is no seat {seat}: seats are 0 to {self.options.seats - 1}.")
        return "\n".join(told.event.text() for told in self.log if told.reaches(seat))

    def history(self) -> History:
        options = self.options.model_dump()
        return History(self._seed, options, self._chance, self._paced, list(self._inputs))

    @classmethod
    def replayed(cls, game: Game[Any, Any], history: History) -> Self:
        match = cls(game, history.seed, history.options, chance=history.chance, paced=history.paced)
        for method, arguments in history.inputs:
            getattr(match, method)(*arguments)
        return match

    def __copy__(self) -> Self:
        return self.replayed(self.game, self.history())

    def __deepcopy__(self, _: object) -> Self:
        return self.__copy__()

    def _waiting(self, seat: int) -> Decision:
        if seat not in self._asked or seat in self._answers:
            raise IllegalAction(f"Seat {seat} has no pending decision.")
        return self._asked[seat]

    def _advance(self, answers: dict[int, str] | None) -> None:
        """Runs the rules until they ask for decisions, reach a pause in the night at which the
        match must wait, or end.
        """
        try:
            stop = self._rules.send(answers)
            while isinstance(stop, Lull) and not self._paced:
                stop = self._rules.send(None)
        except StopIteration as end:
            self._finish(end.value)
        else:
            self.lull, asked = (stop, ()) if isinstance(stop, Lull) else (None, stop.decisions)
            if self.lull and self.lull.dusk:
                self.passed, self.nights = [], self.nights + 1
            self._asked = {decision.seat: decision for decision in asked}
            self._answers = {}

    def _finish(self, outcome: Outcome) -> None:
        """Checks the outcome that the rules returned, fills in the sides, and ends the match."""
        scores = getattr(outcome, "scores", None)
        if not (
            isinstance(scores, tuple | list)
            and len(scores) == self.options.seats
            and all(isinstance(score, int | float) and 0 <= score <= 1 for score in scores)
            and len(outcome.teams) in (0, len(scores))
        ):
            raise BadInput(
                f"The rules of {self.game.name} must return an Outcome whose scores are a tuple, "
                f"with one from 0 to 1 for each seat. They returned {outcome!r}."
            )
        self._asked, self._answers, self.lull = {}, {}, None
        self.outcome = replace(
            outcome, scores=tuple(scores), sides=self.sides, teams=outcome.teams or self.sides
        )
