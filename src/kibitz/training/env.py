"""Offers any game as a text environment, which gives out chat messages and takes a model's raw
reply.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from copy import copy, deepcopy
from inspect import iscoroutinefunction
from math import inf
from operator import add
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple, Self

from kibitz.core import BadInput, Chance, Decision, Match
from kibitz.core.chance import fresh_seed
from kibitz.core.players import Call, Message, Reply, seat_chance
from kibitz.games import find
from kibitz.players.attempts import Attempt
from kibitz.players.conversation import Conversation
from kibitz.players.fallbacks import fallback
from kibitz.players.settings import FUNCTION, PlayerSettings
from kibitz.providers.wires.base import Completion
from kibitz.training.rewards import NO_MOVE, DecisionCosts, require_grades, value_lost

Opponent = str | Callable[[list[Message]], str]
_OPPONENTS = (
    "Opponents are given as bot/NAME, as engine/NAME, or as a non-async function that returns text."
)


class Turn(NamedTuple):
    """What the learner (the model in training) is asked now, and the result of its last reply."""

    done: bool
    seat: int | None
    messages: list[Message]
    options: tuple[str, ...] | None
    """The legal actions.

    This is None if the learner is asked for a speech, or for the notes that some games have a seat
    write.
    """
    rewards: tuple[float, ...]
    """Each seat's reward so far.

    It is the seat's score from 0 to 1 once the match is over, minus the seat's mean penalty per
    decision.
    """
    reward: float = 0.0
    """The reward for the last reply alone.

    It is negative if the reply was penalised or the move was worse than the best one, and otherwise
    0.
    """
    verdict: str = "ok"
    """The verdict on the last reply: "ok", "unreadable", "illegal", "empty" or "cut_off"."""
    fell_back: bool = False
    """Whether the seat has just used its last attempt without giving a legal move.

    It then forfeited, or a random move was played for it.
    """


_NO_TURN = Turn(True, None, [], None, ())


class Env:
    """One game as a text environment for training.

    `reset` starts a match, and `step` plays a reply.
    """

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
        """Sets up a game for a learner, which is the model in training.

        `opponents` is a bot's name, an engine's name or a function. If it is left out, the learner
        plays every seat.

        A seat's reward is its score minus its mean penalty per decision. The penalty is `penalty`
        for each unusable reply, and 1 for giving no usable move at all. With `dense`, each move is
        also penalised by the amount by which it is worse than the best move.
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
        self._attempt: Attempt | None = None
        self._decision: Decision
        self.bad_replies: Counter[int] = Counter()
        """How many unusable replies each of the learner's seats has given in this episode."""

    def reset(self, seed: object = None, seat: int | None = None) -> Turn:
        """Starts a new match, and returns the learner's first turn.

        The same seed gives the same deal, and puts the learner in the same seat unless `seat` is
        given.
        """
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
        """Returns an environment that starts at `step` of a stored match, with steps numbered as in
        `kibitz export decisions`.

        The first prompt is in the environment's `turn`.

        A seat continues its stored conversation if the stored player had the same `memory`,
        `instructions` and `defence` settings as the new player. Otherwise the seat starts a new
        conversation, whose first prompt repeats everything that the seat had been told.
        """
        from kibitz.journal.reader import Journal
        from kibitz.reports.spoilers import refuse_if_in_play
        from kibitz.runner.moments import Moment

        refuse_if_in_play(Path(run), secrets)
        with Journal(Path(run)) as journal:
            moment, players = Moment.of(journal, match, step), journal.settings()[-1]["players"]
        fixture, begun = moment.fixture, moment.match
        env = cls(fixture.game, fixture.options, opponents, **settings)
        env._seat_all(begun, fixture.seed, next(iter(begun.pending)) if seat is None else seat)
        for at, name in enumerate(fixture.players):
            player, was = env._player_at(at), players.get(name, {})
            conversation = moment.conversation(at, player, notes=False)
            prompting = ("memory", "instructions", "defence")
            if any((was.get(k) or None) != (getattr(player, k) or None) for k in prompting):
                conversation.calls.clear()
            conversation.forgives = False
            env._conversations[at], env._turns[at] = conversation, moment.turn(at)
        env._play_on()
        return env

    def step(self, reply: str, *, cut_off: bool = False) -> Turn:
        """Plays a model's whole reply, and returns the next turn.

        If the reply is unusable, the next turn asks again, as a run would.

        Set `cut_off` if the reply reached the limit on its length. Such a reply is never played.
        """
        decision = self._decision if self._attempt else self.decision
        if not isinstance(reply, str):
            raise BadInput(f"A reply is text, not {type(reply).__name__}.")
        attempt = self._attempt or self._ask(decision)
        assert isinstance(attempt, Attempt)
        after = attempt.reply(Completion("cut_off" if cut_off else "complete", reply))
        return self._scored(decision, after, attempt.calls[-1].verdict)

    def act(self, action: str | None) -> Turn:
        """Plays an option or a speech exactly as given, without reading it as a model's reply.

        The action is not added to the seat's conversation. None gives up on the decision, as if the
        seat had used all its attempts.
        """
        decision = self.decision
        if action is not None:
            decision.check(action)
        if (self.memory or self.match.game.memory) == "recent":
            # Record how many events the seat has seen. Otherwise later prompts would repeat every
            # event since its last real reply.
            seat, heard = decision.seat, len(self.match.view(decision.seat).events)
            call = Call(topic=f"move {self._turns[seat]}", heard=heard, verdict="ok")
            self._conversations[seat].calls.append(call)
        return self._scored(decision, Reply(action), "ok")

    @property
    def decision(self) -> Decision:
        """The decision that the learner is now being asked to make."""
        if self.turn.seat is None:
            raise BadInput("No turn is waiting for a reply. Call reset first.")
        return self.match.pending[self.turn.seat]

    @property
    def earned(self) -> float:
        """The one reward for the model in training: the mean over the seats that it plays, or the
        lowest of those seats' rewards after a forfeit.

        The lowest is used because, in self-play, a model that forfeits in one seat would otherwise
        be rewarded for the win in another.
        """
        own = [self.turn.rewards[seat] for seat in self.learners]
        outcome = self.match.outcome
        return min(own) if outcome and outcome.reason == "forfeit" else fmean(own)

    def __getstate__(self) -> dict[str, Any]:
        """Leaves the current attempt and decision out of a pickle or a copy.

        They refer to this object's own match and calls, so the copy must work them out again.
        """
        return vars(self) | {"_attempt": None, "_decision": None}

    def __copy__(self) -> Self:
        return deepcopy(self)

    def __deepcopy__(self, _: object) -> Self:
        """Copies the environment, but shares the stored calls and the opponent.

        Calls never change, and an opponent's function may hold a whole model.
        """
        twin = object.__new__(type(self))
        vars(twin).update(self.__getstate__(), bad_replies=copy(self.bad_replies))
        if hasattr(self, "match"):
            twin.match, twin._costs = copy(self.match), list(map(copy, self._costs))
            twin._turns, twin._running = list(self._turns), list(self._running)
            twin.turn = self.turn._replace(messages=deepcopy(self.turn.messages))
            twin._conversations = [each.copy() for each in self._conversations]
        return twin

    def _player_at(self, seat: int) -> PlayerSettings:
        return self._learner if seat in self.learners else self._other

    def _seat_all(self, match: Match, seed: str, seat: int | None) -> None:
        seats = range(match.options.seats)
        if seat is not None and seat not in seats:
            raise BadInput(f"There is no seat {seat}: seats are 0 to {len(seats) - 1}.")
        self.match, self._seed = match, seed
        self.learners = tuple(seats) if seat is None or not self.opponents else (seat,)
        # In a rated run, an empty or cut-off reply is blamed on the server's settings and costs no
        # attempt. In training such a reply is the model's own doing, so it uses up an attempt.
        self._conversations = [Conversation.of(self._player_at(at), forgives=False) for at in seats]
        self._turns = [0] * len(seats)
        self._costs, self.bad_replies = [DecisionCosts() for _ in seats], Counter()
        self._running = [0.0] * len(seats)
        """Each seat's reward so far, without its final score."""

    def _ask(self, decision: Decision) -> Attempt | Reply:
        seat = decision.seat
        topic = f"move {self._turns[seat]}"
        return self._conversations[seat].decide(self.match.view(seat), decision, topic)

    def _scored(self, decision: Decision, after: Attempt | Reply, verdict: str) -> Turn:
        """Applies any penalty for the learner's last reply, and returns the next turn.

        `after` is the reply's result: another attempt, or the answer to play.
        """
        seat, cost = decision.seat, 0.0
        costs = self._costs[seat]
        if verdict != "ok":
            self.bad_replies[seat] += 1
            cost += self.penalty
        if isinstance(after, Attempt):
            costs.pending += cost
            self._running[seat] = 0.0 - costs.mean
            return self._asking(decision, after, 0.0 - cost, verdict)
        if after.action is None:
            cost += NO_MOVE
        elif self.dense:
            cost += value_lost(self.match, decision, after.action)
        costs.end_decision(cost, forfeited=self._answer(decision, after))
        self._running[seat] = 0.0 - costs.mean
        return self._play_on(0.0 - cost, verdict, after.action is None)

    def _play_on(self, *last: Any) -> Turn:
        """Plays the opponents' moves and any forced moves, until the learner is asked something or
        the match is over. `last` holds the `Turn` fields that describe the learner's last reply.
        """
        match = self.match
        # Clear the turn first, so that no stale turn is left if an opponent's function raises an
        # error.
        self.turn, self._attempt = _NO_TURN, None
        while match.outcome is None:
            decision = next(iter(match.pending.values()))
            if decision.options and decision.forced:
                self._answer(decision, Reply(decision.options[0]))
            elif decision.seat not in self.learners:
                self._answer(decision, self._opponents_reply(decision))
            else:
                asked = self._ask(decision)
                assert isinstance(asked, Attempt)
                return self._asking(decision, asked, *last)
        rewards = tuple(map(add, match.outcome.scores, self._running))
        self.turn = Turn(True, None, [], None, rewards, *last)
        return self.turn

    def _asking(self, decision: Decision, attempt: Attempt, *last: Any) -> Turn:
        self._attempt, self._decision = attempt, decision
        options = decision.options if attempt.is_last_question else None
        self.turn = Turn(
            False, decision.seat, attempt.messages, options, tuple(self._running), *last
        )
        return self.turn

    def _opponents_reply(self, decision: Decision) -> Reply:
        match, seat = self.match, decision.seat
        if callable(self.opponents):
            step = self._ask(decision)
            while isinstance(step, Attempt):
                if not isinstance(text := self.opponents(step.messages), str):
                    raise BadInput(_OPPONENTS)
                step = step.reply(Completion("complete", text))
            return step
        kind, _, name = str(self.opponents).partition("/")
        play = (match.game.bots if kind == "bot" else match.game.engines)[name]
        return Reply(
            play(match.view(seat), decision, seat_chance(self._seed, seat, self._turns[seat]))
        )

    def _answer(self, decision: Decision, reply: Reply) -> bool:
        """Plays a reply in the match, and returns whether the seat forfeited.

        A reply with no action leads to a forfeit or a random move.
        """
        action, verdict = reply.action, "ok"
        if action is None:
            action, verdict = fallback(self.match, decision, self._seed, may_forfeit=True)
        self._turns[decision.seat] += 1
        if verdict == "forfeit":
            self.match.forfeit(decision.seat)
        else:
            self.match.submit(decision.seat, action)
        return verdict == "forfeit"
