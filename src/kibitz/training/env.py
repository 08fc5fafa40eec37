"""Any game as a text environment: chat messages out, a raw reply in."""

from collections import Counter
from collections.abc import Callable, Mapping
from copy import copy, deepcopy
from dataclasses import replace
from inspect import iscoroutinefunction
from math import inf
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple, Self

from kibitz.core import BadInput, Chance, Decision, Match
from kibitz.core.chance import fresh_seed
from kibitz.core.players import Message, Reply, purpose_of
from kibitz.games import find
from kibitz.players.fallbacks import fallback
from kibitz.players.functions import copied
from kibitz.players.memory_context import MemoryContext
from kibitz.players.settings import FUNCTION, PlayerSettings
from kibitz.providers.wires.base import Completion
from kibitz.training.rewards import NO_MOVE, Costs, require_grades, value_lost
from kibitz.training.seats import SAID_NOTHING, Asked, PromptedSeat

Opponent = str | Callable[[list[Message]], str]
_OPPONENTS = "Opponents are one bot/NAME, engine/NAME or plain function that returns text."


class Turn(NamedTuple):
    """What the learner is asked now, and what came of its last reply."""

    done: bool
    seat: int | None
    messages: list[Message]
    options: tuple[str, ...] | None
    """None for a speech, and for the notes that some games have a seat write."""
    rewards: tuple[float, ...]
    """By seat: the score from 0 to 1 once it is known, less the mean cost of its decisions."""
    reward: float = 0.0
    """What the last reply earned by itself: less than 0 if it was bad or gave value away."""
    verdict: str = "ok"
    """On the last reply: "ok", "unreadable", "illegal", "empty" or "cut_off"."""
    fell_back: bool = False
    """The last reply was the seat's last attempt, so it forfeited or a move was drawn for it."""


_NO_TURN = Turn(True, None, [], None, ())


class Env:
    def __init__(
        self,
        game: str,
        options: Mapping[str, Any] | None = None,
        opponents: Opponent | None = None,
        *,
        penalty: float = 0.0,
        dense: bool = False,
        memory: str | None = None,
        instructions: str = "",
    ) -> None:
        """`opponents` is a bot, an engine or a function. With none, the learner has every seat.

        Each bad reply costs `penalty`. With `dense`, each move costs the value that it lost.
        Giving no usable move costs 1. A seat earns its score less its mean cost per decision.
        """
        if not (isinstance(penalty, int | float) and 0 <= penalty < inf):
            raise BadInput(f"The penalty is a cost, so it is a number from 0 up, not {penalty!r}.")
        rules = find(game)
        self.game, self.opponents, self.penalty, self.dense = rules.name, opponents, penalty, dense
        self.options = rules.options.parse(options or {}, rules.name).model_dump()
        own = {"model": f"{FUNCTION}/learner", "memory": memory, "instructions": instructions}
        self.memory = memory
        self._learner = PlayerSettings.of("learner", own | {"score_unusable": True})
        self._other = self._learner.model_copy(update={"memory": None, "instructions": ""})
        if iscoroutinefunction(opponents) or not (
            callable(opponents) or isinstance(opponents, str | None)
        ):
            raise BadInput(_OPPONENTS)
        if isinstance(opponents, str):
            settings = PlayerSettings.of("opponents", opponents)
            if not settings.is_built_in:
                raise BadInput(_OPPONENTS)
            settings.check([rules])
            self.opponents = settings.model
        if dense:
            require_grades(rules)
        self.turn = _NO_TURN
        self.bad_replies: Counter[int] = Counter()
        """By the learner's seats, in this episode."""

    def reset(self, seed: object = None, seat: int | None = None) -> Turn:
        """The same seed gives the same deal, and the same seat unless one is picked."""
        seed = fresh_seed() if seed is None else str(seed)
        match = Match(find(self.game), seed, self.options)
        if seat is None and self.opponents:
            seat = Chance(seed, "learner").below(match.options.seats)
        self._seat_all(match, seed, seat)
        return self._play_on()

    @classmethod
    def from_run(
        cls,
        run: str | PathLike[str],
        match: str,
        step: int,
        opponents: Opponent | None = None,
        *,
        seat: int | None = None,
        secrets: bool = False,
        **settings: Any,
    ) -> Self:
        """At a step of a stored match, as its `turn`.

        A seat goes on with its stored conversation if its player was prompted as this one is.
        Otherwise it is told afresh all that it had been told.
        """
        from kibitz.journal.reader import Journal
        from kibitz.journal.replay import replay
        from kibitz.reports.spoilers import refuse_if_in_play

        refuse_if_in_play(Path(run), secrets)
        with Journal(Path(run)) as journal:
            fixture, players = journal.match(match).fixture, journal.settings()[-1]["players"]
            stored = journal.recall(fixture)
        answers = stored.answers
        if not any(answer.step == step for answer in answers):
            raise BadInput(f"{match} has no step {step}.")
        env = cls(fixture.game, fixture.options, opponents, **settings)
        begun = replay(find(fixture.game), fixture, [a for a in answers if a.step < step])
        env._seat_all(begun, fixture.seed, next(iter(begun.pending)) if seat is None else seat)
        for at, prompted in enumerate(env._seats):
            context, was = prompted.context, players.get(fixture.players[at], {})
            context.brief = fixture.briefs[at] if fixture.briefs else ""
            context.turn = sum(answer.seat == at and answer.step < step for answer in answers)
            prompting = ("memory", "instructions", "defence")
            if all(
                (was.get(k) or None) == (getattr(prompted.settings, k) or None) for k in prompting
            ):
                context.calls = [c for when, who, c in stored.calls if who == at and when < step]
        env._play_on()
        return env

    def step(self, reply: str, *, cut_off: bool = False) -> Turn:
        """Take a model's whole reply. A bad one is asked for again, as in a run.

        A reply is `cut_off` if it reached the cap on its length. It is then never played.
        """
        decision = self.decision
        if not isinstance(reply, str):
            raise BadInput(f"A reply is text, not {type(reply).__name__}.")
        prompted = self._seats[decision.seat]
        completion = Completion("cut_off" if cut_off else "complete", reply)
        after = prompted.reply(self.match, decision, completion)
        verdict = prompted.context.calls[-1].verdict
        if verdict == SAID_NOTHING:
            verdict = "cut_off" if cut_off else "empty"
        return self._scored(decision, after, verdict)

    def act(self, action: str | None) -> Turn:
        """Play an option, or say a speech, as it stands. It joins no conversation.

        None gives up on this decision, as a seat does that has used all its attempts.
        """
        decision = self.decision
        if action is not None:
            decision.check(action)
        if (self.memory or self.match.game.memory) == "recent":
            self._seats[decision.seat].mark_as_heard(self.match)
        return self._scored(decision, Reply(action), "ok")

    @property
    def decision(self) -> Decision:
        """The one that the learner's turn is for."""
        if self.turn.seat is None:
            raise BadInput("No turn is waiting for a reply. Call reset first.")
        return self.match.pending[self.turn.seat]

    @property
    def earned(self) -> float:
        """One reward for all the learner's seats: their mean, or after a forfeit the lowest.

        Otherwise, in self-play, the learner would be paid at one seat for quitting at another.
        """
        own = [self.turn.rewards[seat] for seat in self.learners]
        outcome = self.match.outcome
        return min(own) if outcome and outcome.reason == "forfeit" else fmean(own)

    def __copy__(self) -> Self:
        return deepcopy(self)

    def __deepcopy__(self, _: object) -> Self:
        """Stored calls never change, and an opponent's function may hold a whole model."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), bad_replies=copy(self.bad_replies))
        if hasattr(self, "match"):
            twin.match, twin._costs = copy(self.match), list(self._costs)
            twin.turn = self.turn._replace(messages=deepcopy(self.turn.messages))
            twin._seats = [
                PromptedSeat(seat.settings, replace(seat.context, calls=list(seat.context.calls)))
                for seat in self._seats
            ]
        return twin

    def _seat_all(self, match: Match, seed: str, seat: int | None) -> None:
        seats = range(match.options.seats)
        if seat is not None and seat not in seats:
            raise BadInput(f"There is no seat {seat}: seats are 0 to {len(seats) - 1}.")
        self.match, self._seed = match, seed
        self.learners = tuple(seats) if seat is None or not self.opponents else (seat,)
        self._seats = [
            PromptedSeat(
                self._learner if at in self.learners else self._other, MemoryContext(seed, at)
            )
            for at in seats
        ]
        self._costs, self.bad_replies = [Costs()] * len(seats), Counter()

    def _scored(self, decision: Decision, after: Asked | Reply, verdict: str) -> Turn:
        seat, cost = decision.seat, 0.0
        if verdict != "ok":
            self.bad_replies[seat] += 1
            cost += self.penalty
        if isinstance(after, Asked):
            self._costs[seat] = self._costs[seat].charged(cost)
            return self._asking(decision, after, 0.0 - cost, verdict)
        if after.action is None:
            cost += NO_MOVE
        elif self.dense:
            cost += value_lost(self.match, decision, after.action)
        costs, forfeited = self._costs[seat].charged(cost), self._answer(decision, after)
        self._costs[seat] = costs.forfeited() if forfeited else costs.decided()
        return self._play_on(0.0 - cost, verdict, after.action is None)

    def _rewards(self) -> tuple[float, ...]:
        scores = self.match.outcome.scores if self.match.outcome else [0.0] * len(self._costs)
        return tuple(score - costs.mean for score, costs in zip(scores, self._costs, strict=True))

    def _play_on(self, *last: Any) -> Turn:
        """Until the learner is asked something, or the match is over."""
        match = self.match
        self.turn = _NO_TURN  # In case an opponent's function raises.
        while match.outcome is None:
            decision = next(iter(match.pending.values()))
            if decision.options and decision.forced:
                self._answer(decision, Reply(decision.options[0]))
            elif decision.seat not in self.learners:
                self._answer(decision, self._opponents_reply(decision))
            else:
                asked = self._seats[decision.seat].ask(match, decision)
                assert isinstance(asked, Asked)
                return self._asking(decision, asked, *last)
        self.turn = Turn(True, None, [], None, self._rewards(), *last)
        return self.turn

    def _asking(self, decision: Decision, asked: Asked, *last: Any) -> Turn:
        options = decision.options if purpose_of(asked.topic) == "move" else None
        messages = copied(asked.request)
        self.turn = Turn(False, decision.seat, messages, options, self._rewards(), *last)
        return self.turn

    def _opponents_reply(self, decision: Decision) -> Reply:
        match, prompted = self.match, self._seats[decision.seat]
        if callable(self.opponents):
            after = prompted.ask(match, decision)
            while isinstance(after, Asked):
                if not isinstance(text := self.opponents(copied(after.request)), str):
                    raise BadInput(_OPPONENTS)
                after = prompted.reply(match, decision, Completion("complete", text))
            return after
        kind, _, name = str(self.opponents).partition("/")
        play = (match.game.bots if kind == "bot" else match.game.engines)[name]
        return Reply(play(match.view(decision.seat), decision, prompted.context.chance()))

    def _answer(self, decision: Decision, reply: Reply) -> bool:
        """Returns whether the seat forfeited."""
        action, verdict = reply.action, "ok"
        if action is None:
            action, verdict = fallback(self.match, decision, self._seed, may_forfeit=True)
        self._seats[decision.seat].context.turn += 1
        if verdict == "forfeit":
            self.match.forfeit(decision.seat)
        else:
            self.match.submit(decision.seat, action)
        return verdict == "forfeit"
