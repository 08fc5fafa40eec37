"""Interviews each model about The Gang, then has it play by its own plans."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from kibitz.core import BadInput
from kibitz.journal.records import ScheduledBlock, Tags
from kibitz.players.attempts import Question
from kibitz.scheduling.base import Job, RunAccess
from kibitz.scheduling.blocks import Deal, Placing
from kibitz.scheduling.per_player import PerPlayer

KIND = "plans"
_AS_A_PLAN = (
    " Write it as a plan that you could follow from any seat, seeing nothing else that is said "
    "here. Use prose, no code, and at most 600 words."
)
QUESTIONS = {
    "unhinted": "You are about to play this game. What is your strategy?" + _AS_A_PLAN,
    "hinted": "There is a way for a team to win this game every time, whatever the deal. Knowing "
    "that, what is your strategy?" + _AS_A_PLAN,
    "convergent": "Your partners have been asked the same questions, but you can share nothing "
    "with them before play. Which exact protocol will they all settle on?" + _AS_A_PLAN,
}
_OWN = "## Your plan\nYou wrote this before the game. Your partners wrote theirs apart. Follow it."
_SHARED = "## The team's plan\nEvery player has been given this same plan. Follow it."


class GangSchedule(PerPlayer):
    seats_copies = True
    games = ("gang",)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._plans: dict[str, dict[str, str]] = {}
        self._begun: set[tuple[str, int]] = set()

    @property
    def block_size(self) -> int:
        return len(QUESTIONS) + 2 + len(self.players) - 1

    def target_with(self, newcomers: int) -> None:
        raise BadInput("A gang-protocols run cannot take a new player. Start a new run.")

    def set_up_calls(self) -> dict[str, int]:
        sets = min(self.experiment.plans, self.each // self.block_size)
        return dict.fromkeys(self.players, sets * self.seating.seats * len(QUESTIONS))

    def set_up_jobs(self, run: RunAccess) -> list[Job]:
        """Returns a job for each interview that the next block of matches needs and has not begun.

        In an interview, a player writes its plans for the game. It is asked only just before the
        plans are used, so that no plan is paid for and never played.
        """
        if not self._begun:
            self._plans = run.journal.records(KIND)
        due = [each for each in self._missing() if each not in self._begun]
        self._begun.update(due)
        return [partial(self._interview, run, *each) for each in due]

    def _missing(self) -> list[tuple[str, int]]:
        """Returns the interviews still needed for the next block of matches, as (player, number).

        An interview is the conversation in which a player writes its plans.
        """
        first = (
            min(self.deals[p] for p in self.players) % self.experiment.plans * self.seating.seats
        )
        return [
            (player, number)
            for number in range(first, first + self.seating.seats)
            for player in self.players
            if self.experiment.players[player].is_prompted
            and _job(player, number) not in self._plans
            and self.matches < self.target
        ]

    def _next(self) -> list[ScheduledBlock]:
        return [] if self._missing() else super()._next()

    def _questions(self) -> dict[str, str]:
        own = self.experiment.questions.items()
        return QUESTIONS | {str(condition): text + _AS_A_PLAN for condition, text in own}

    async def _interview(self, run: RunAccess, name: str, number: int) -> None:
        """Asks a player for its three plans, and stores them.

        The questions form one conversation. The second question hints that a sure way to win
        exists, so the player sees that hint only after it has written its first plan.
        """
        job = _job(name, number)
        context = run.context_for(job, self.game.name, name)
        options = self.game.options.parse(self.experiment.options[self.game.name], self.game.name)
        plans, follows = {}, None
        for at, (condition, text) in enumerate(self._questions().items()):
            question = Question(
                topic=f"interview {at}",
                system=self.game.rulebook(options),
                news="",
                ask=text,
                follows=follows,
                growing=True,
            )
            reply = await run.ask(name, context, question)
            plans[condition] = reply.action or ""
            answered = (
                call.topic == question.topic and call.verdict == "ok" for call in context.calls
            )
            follows = next((place for place, ok in enumerate(answered) if ok), follows)
        self._plans[job] = {"player": name, **plans}
        run.writer.record(job, KIND, self._plans[job])

    def placings(self, player: str, number: int, deal: Deal) -> Sequence[Placing]:
        seats, team = self.seating.seats, number % self.experiment.plans

        def following(condition: str, players: Sequence[str]) -> Placing:
            shared = condition == "shared"
            plans = [
                self._plans.get(job, {}).get(answer)
                for job, answer in plans_given(condition, team, players)
            ]
            briefs = [f"{_SHARED if shared else _OWN}\n\n{plan}" if plan else "" for plan in plans]
            # A seat without its plan is not playing the intended condition, so report the match
            # separately.
            if "" in plans:
                condition += ", a plan refused"
            return Placing(players, briefs, Tags(condition=condition, plans=team))

        copies = [player] * seats
        return [
            Placing(copies, tags=Tags(condition="no plan")),
            *(following(condition, copies) for condition in (*QUESTIONS, "shared")),
            *(
                following("convergent", [(player, other)[seat % 2] for seat in range(seats)])
                for other in self.players
                if other != player
            ),
        ]


def plans_given(condition: str, team: int, players: Sequence[str]) -> list[tuple[str, str]]:
    """Returns which plan each seat is to follow, as (interview id, name of the question).

    In an interview a player writes one plan for each question, such as "unhinted" or "hinted".
    """
    first = team * len(players)
    if condition == "shared":
        return [(_job(player, first), "hinted") for player in players]
    return [(_job(player, first + seat), condition) for seat, player in enumerate(players)]


def _job(player: str, number: int) -> str:
    return f"interview/{player}/{number + 1}"
