"""Any game as a PettingZoo environment. It needs the `rl` extra."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from kibitz.core import Chance, Decision, IllegalAction, Match
from kibitz.players import prompts

ACTIONS = 512
OBSERVED_BYTES = 16_384
_SAMPLED_MATCHES, _SAMPLED_STEPS = 300, 6_000


class _Action(str):
    """Text that has been read already, and so holds nothing private."""


class _Reply(str):
    """Text that is known to be a raw reply."""


@dataclass(frozen=True)
class _Reader:
    """A decision holds functions that do not pickle, so a pickled one leaves reading to `step`."""

    decision: Decision | None = None

    def __call__(self, reply: str) -> str:
        return _Action(self.decision.read(reply)) if self.decision else _Reply(reply)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Reader, ()

    def __deepcopy__(self, _: object) -> "_Reader":
        return self


def _heard(decision: Decision, text: str) -> str:
    if isinstance(text, _Reply):
        return decision.read(text)
    if isinstance(text, _Action) or text in (decision.options or [""]):
        return str(text)
    return decision.read_given(text)


@cache
def _fixed_moves(game: str, options: Any) -> tuple[str, ...]:
    """Those of some seeded random matches, in natural order. Empty if moves can be composed."""
    moves, steps = set[str](), 0
    for number in range(_SAMPLED_MATCHES):
        match, chance = (
            Match(game, f"moves {number}", options.model_dump()),
            Chance(str(number), ""),
        )
        while match.outcome is None and steps < _SAMPLED_STEPS:
            seat, decision = next(iter(match.pending.items()))
            moves.update(decision.options or ())
            if decision.composed or len(moves) > 0.8 * ACTIONS:
                return ()
            match.submit(seat, chance.pick(decision.options or [""]))
            steps += 1
    return tuple(sorted(moves, key=lambda move: re.sub(r"\d+", lambda n: n[0].zfill(9), move)))


class KibitzEnv(AECEnv):  # type: ignore[misc]
    """An action is a move's number, or text: a model's raw reply, an option or a speech.

    An observation is the end of the seat's prompt, as UTF-8 bytes padded with zeros. `infos` has it
    whole, with the options. For a speech, action 0 is silence. The reward is the final score.
    """

    metadata: ClassVar[dict[str, Any]] = {"name": "kibitz_v2", "render_modes": ["ansi"]}

    def __init__(
        self, game: str, options: Mapping[str, Any] | None = None, render_mode: str | None = None
    ) -> None:
        super().__init__()
        self.match = Match(game, options=options)
        self.render_mode, self._options = render_mode, options
        self._seeds: Chance | None = None
        fixed = _fixed_moves(self.match.game.name, self.match.options)
        self.numbers = {move: number for number, move in enumerate(fixed)}
        """By move. Empty where moves are composed, and a number is a place among the options."""
        self.possible_agents = [f"seat_{seat}" for seat in range(self.match.options.seats)]
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 255, (OBSERVED_BYTES,), np.uint8),
                action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        """After a seed, later resets go on from it."""
        if seed is not None:
            self._seeds = Chance(str(seed), "episodes")
        self.match = Match(
            self.match.game.name, self._seeds.token() if self._seeds else None, self._options
        )
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._turn()

    def step(self, action: Any) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        seat = self.possible_agents.index(self.agent_selection)
        decision = self.match.pending[seat]
        if isinstance(action, str):
            self.match.submit(seat, _heard(decision, action))
        elif int(action) in (offered := self._offered(decision)):
            self.match.submit(seat, offered[int(action)])
        else:
            raise IllegalAction(f"Action {action} is masked. The legal ones are {list(offered)}.")
        if outcome := self.match.outcome:
            self.rewards = dict(zip(self.agents, outcome.scores, strict=True))
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        self._turn()

    def observe(self, agent: str) -> dict[str, Any]:
        seat = self.possible_agents.index(agent)
        prompt = self.infos.get(agent, {}).get("prompt") or self._prompt(seat)
        text = prompt.encode()[-OBSERVED_BYTES:].ljust(OBSERVED_BYTES, b"\0")
        mask = np.zeros(ACTIONS, np.int8)
        if decision := self.match.pending.get(seat):
            mask[list(self._offered(decision))] = 1
        return {"observation": np.frombuffer(text, np.uint8).copy(), "action_mask": mask}

    def render(self) -> str:
        return self.match.transcript(None)

    def close(self) -> None:
        pass

    def _offered(self, decision: Decision) -> dict[int, str]:
        """A move too rare to have been sampled takes the next free number."""
        if not (decision.options and self.numbers):
            return dict(zip(range(ACTIONS), decision.options or [""], strict=False))
        numbered = {
            self.numbers.setdefault(move, len(self.numbers)): move for move in decision.options
        }
        return {number: move for number, move in numbered.items() if number < ACTIONS}

    def _turn(self) -> None:
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        for seat, decision in list(self.match.pending.items())[:1]:
            self.agent_selection = self.possible_agents[seat]
            self.infos[self.agent_selection] = {
                "rules": prompts.system(self.match.view(seat)),
                "prompt": self._prompt(seat),
                "options": decision.options,
                "read": _Reader(decision),
            }

    def _prompt(self, seat: int) -> str:
        view, decision = self.match.view(seat), self.match.pending.get(seat)
        known = (
            view.game.situation(view) if view.game.memory == "turn" else prompts.news(view.events)
        )
        return prompts.paragraphs(known, prompts.question(decision) if decision else "")
