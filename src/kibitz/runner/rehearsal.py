"""What a seat sends and receives in a match, found by rehearsing its real prompts."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, cast

from kibitz.core import Chance, Match
from kibitz.core.players import Call, Past, Usage
from kibitz.games import find
from kibitz.kit.talk import quoted
from kibitz.players.asking import Model
from kibitz.players.model import ModelPlayer
from kibitz.players.settings import PlayerSettings
from kibitz.providers import prices
from kibitz.providers.caps import MOST
from kibitz.providers.wires.base import Completion, Request
from kibitz.runner.experiment import Experiment

_CHARS_PER_TOKEN = 4
_REHEARSALS = 3
_TERSE, _WORDY = 10, 250
"""Tokens beside the answer, at each end of the range."""
_NOTES = 200
_SHORTER, _LONGER = 0.8, 1.2
"""Models play shorter and longer matches than the few that bots rehearse, and need retries."""


@dataclass(frozen=True)
class Load:
    """One seat's average match."""

    calls: float = 0
    prompt: float = 0
    repeated: float = 0
    """Prompt tokens that repeat the start of an earlier request."""
    output: float = 0
    longest: int = 0
    """The longest prompt, in bytes."""
    recalled: float = 0
    """How many earlier replies its prompts hold in all."""
    reasoning: float = 0
    """Tokens for each call, which later calls of the conversation read back from the cache."""

    def times(self, factor: float) -> "Load":
        grown = ("calls", "prompt", "repeated", "output", "recalled")
        return replace(self, **{name: getattr(self, name) * factor for name in grown})

    def tokens(self, player: PlayerSettings) -> tuple[float, float]:
        """Of prompts and of output."""
        most = self.calls * (player.max_tokens or MOST)
        output = min(self.output + self.calls * self.reasoning, most)
        return self.prompt + self.recalled * max(0, output - self.output) / (
            self.calls or 1
        ), output

    def cost(self, player: PlayerSettings, *, cached: bool) -> float | None:
        if not self.calls:
            return 0.0
        prompt, output = self.tokens(player)
        read = prompt - self.prompt + (self.repeated if cached else 0)
        parts = (prompt, read, 0 if cached else self.prompt, output)
        usage = Usage(*(round(total / self.calls) for total in parts))
        each = prices.cost_of(player, usage)
        return None if each is None else each * self.calls


@dataclass
class _Understudy:
    """Stands in for a client and a desk at once, and gives the reply that it was handed."""

    padding: int
    settings: PlayerSettings
    reply: str = ""
    turn: int = 0
    brief: str = ""
    calls: list[Call] = field(default_factory=list)
    totals: Counter[str] = field(default_factory=Counter)

    async def call(
        self, request: Request, past: Past, draft: Call, judge: Callable[[Completion], Call]
    ) -> Call:
        words = self.padding if draft.purpose == "move" else max(self.padding, _NOTES)
        text = f"{'So. ' * words}\nAnswer: {self.reply}"
        sizes = [len(message["content"]) for message in request.messages]
        repeated = sum(sizes[:-2]) if len(sizes) > 2 else sizes[0]
        self.totals.update(calls=1, prompt=sum(sizes), repeated=repeated, output=len(text))
        self.totals["recalled"] += len(sizes) // 2 - 1
        self.totals["longest"] = max(self.totals["longest"], sum(sizes))
        self.calls.append(replace(draft, text=text))
        return self.calls[-1]


async def _rehearse(
    game: str, options: Any, player: PlayerSettings, bot: str, padding: int
) -> Load:
    totals: list[Counter[str]] = []
    for number in range(_REHEARSALS):
        match = Match(find(game), f"rehearsal {number}", options)
        seats = [_Understudy(padding, player) for _ in range(match.options.seats)]
        while match.outcome is None:
            for seat, decision in match.pending.items():
                view, stand_in = match.view(seat), seats[seat]
                chance = Chance(f"{number}/{match.step}", str(seat))
                action = match.game.bots[bot](view, decision, chance)
                stand_in.reply = action if decision.options else quoted(action)
                if not decision.forced:
                    model = ModelPlayer(Model(stand_in), player.memory, player.defence)
                    await model.decide(view, decision, cast(Past, stand_in))
                stand_in.turn += 1
                match.submit(seat, action)
        totals += [stand_in.totals for stand_in in seats]
    prompt, repeated, output = (
        fmean(each[name] for each in totals) / _CHARS_PER_TOKEN
        for name in ("prompt", "repeated", "output")
    )
    calls = fmean(each["calls"] for each in totals)
    return Load(
        calls,
        prompt,
        repeated,
        output,
        max(each["longest"] for each in totals),
        fmean(each["recalled"] for each in totals),
    )


async def loads_of(
    experiment: Experiment, players: Mapping[str, PlayerSettings]
) -> dict[tuple[str, str], tuple[Load, Load]]:
    """By game and model player: short matches with terse replies, and long ones with wordy ones."""
    rehearsed: dict[tuple[object, ...], tuple[Load, Load]] = {}
    loads = {}
    for game in experiment.games:
        for name, player in players.items():
            if not player.is_model:
                continue
            key = (game, player.memory, player.defence)
            if key not in rehearsed:
                one_move = {"plies": 2} if experiment.schedule == "positions" else {}
                cast_as = (game, experiment.options[game] | one_move, player)
                terse = {
                    bot: await _rehearse(*cast_as, bot, _TERSE) for bot in ("baseline", "random")
                }
                short, long = sorted(terse, key=lambda bot: terse[bot].prompt)
                wordy = await _rehearse(*cast_as, long, _WORDY)
                rehearsed[key] = (terse[short].times(_SHORTER), wordy.times(_LONGER))
            loads[game, name] = rehearsed[key]
    return loads
