"""Any game as a PettingZoo environment. It needs the `rl` extra."""

from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from kibitz.core import Chance, Decision, IllegalAction, Match
from kibitz.players import prompts

ACTIONS = 512
OBSERVED_BYTES = 16_384


class _Action(str):
    """Text that has been read already, and so holds nothing private."""


def _read(decision: Decision, reply: str) -> str:
    return _Action(decision.read(reply))


def _heard(decision: Decision, text: str) -> str:
    if isinstance(text, _Action) or text in (decision.options or [""]):
        return str(text)
    return decision.read_given(text)


class KibitzEnv(AECEnv):  # type: ignore[misc]
    """An action is the number of an option, or text: a model's raw reply, an option or a speech.

    An observation is the end of the seat's prompt, as UTF-8 bytes padded with zeros. `infos` has it
    whole, with the options. For a speech, action 0 is silence. The reward is the final score.
    """

    metadata: ClassVar[dict[str, Any]] = {"name": "kibitz_v1", "render_modes": ["ansi"]}

    def __init__(
        self, game: str, options: Mapping[str, Any] | None = None, render_mode: str | None = None
    ) -> None:
        super().__init__()
        self.match = Match(game, options=options)
        self.render_mode, self._options = render_mode, options
        self._seeds: Chance | None = None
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
        offered = self.match.pending[seat].options or ("",)
        if not isinstance(action, str) and not 0 <= action < len(offered):
            raise IllegalAction(f"Action {action} is masked: there are {len(offered)} options.")
        decision = self.match.pending[seat]
        self.match.submit(
            seat, _heard(decision, action) if isinstance(action, str) else offered[action]
        )
        if outcome := self.match.outcome:
            self.rewards = dict(zip(self.agents, outcome.scores, strict=True))
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        self._turn()

    def observe(self, agent: str) -> dict[str, Any]:
        seat = self.possible_agents.index(agent)
        text = self._prompt(seat).encode()[-OBSERVED_BYTES:].ljust(OBSERVED_BYTES, b"\0")
        mask = np.zeros(ACTIONS, np.int8)
        if decision := self.match.pending.get(seat):
            mask[: len(decision.options or [""])] = 1
        return {"observation": np.frombuffer(text, np.uint8).copy(), "action_mask": mask}

    def render(self) -> str:
        return self.match.transcript(None)

    def close(self) -> None:
        pass

    def _turn(self) -> None:
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        for seat, decision in list(self.match.pending.items())[:1]:
            self.agent_selection = self.possible_agents[seat]
            self.infos[self.agent_selection] = {
                "rules": prompts.system(self.match.view(seat)),
                "prompt": self._prompt(seat),
                "options": decision.options,
                "read": partial(_read, decision),
            }

    def _prompt(self, seat: int) -> str:
        view, decision = self.match.view(seat), self.match.pending.get(seat)
        known = (
            view.game.situation(view) if view.game.memory == "turn" else prompts.news(view.events)
        )
        return prompts.paragraphs(known, prompts.question(decision) if decision else "")
