"""Offers any game as a PettingZoo environment. This module needs the `rl` extra."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from kibitz.core import BadReply, Chance, Decision, IllegalAction, Match
from kibitz.games import find
from kibitz.players.attempts import ATTEMPTS
from kibitz.training.env import Env, Turn

ACTIONS = 512
OBSERVED_BYTES = 16_384
_SAMPLED_MATCHES, _SAMPLED_STEPS = 300, 6_000


class _Action(str):
    """Marks a string as an action that has already been taken out of a reply.

    It holds none of the reply's private reasoning, so it can be played as it is.
    """


class _Reply(str):
    """Marks a string as a model's raw reply, from which the action has yet to be read."""


@dataclass(frozen=True)
class _Reader:
    """Reads the action out of a model's reply to one decision.

    A decision cannot be pickled. A reader that has been pickled therefore has no decision, and only
    marks the text as a raw reply, which the environment's `step` will read.
    """

    decision: Decision | None = None

    def __call__(self, reply: str) -> str:
        return _Action(self.decision.read(reply)) if self.decision else _Reply(reply)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Reader, ()

    def __deepcopy__(self, _: object) -> "_Reader":
        return self


def _action_in(decision: Decision, text: str) -> str:
    """Returns the action that an agent's text stands for, or raises `BadReply`."""
    if isinstance(text, _Reply):
        return decision.read(text)
    if isinstance(text, _Action) or text in (decision.options or [""]):
        return str(text)
    return decision.read_given(text)


@cache
def _fixed_moves(game: str, options: Any) -> tuple[str, ...]:
    """Lists the moves that were on offer in some seeded random matches, so that each can be given a
    fixed number.

    The moves are sorted with numbers compared by value, so "a2" comes before "a10". The result is
    empty if there are too many moves to number, or if players write their own, as with trades.
    """
    moves, steps = set[str](), 0
    for number in range(_SAMPLED_MATCHES):
        match, chance = (
            Match(find(game), f"moves {number}", options.model_dump()),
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
    """A PettingZoo environment that wraps `kibitz.Env`, with an agent in every seat.

    An action is a move's number, or text: a model's raw reply, an option or a speech. When a speech
    is asked for, action 0 is silence.

    An observation is the end of the seat's prompt, as UTF-8 bytes padded with zeros. `infos` holds
    the whole prompt and the options.

    The only reward comes at the end of the match. It is the seat's score, minus the share of its
    decisions for which it gave no usable move.
    """

    metadata: ClassVar[dict[str, Any]] = {"name": "kibitz_v2", "render_modes": ["ansi"]}

    def __init__(
        self, game: str, options: Mapping[str, Any] | None = None, render_mode: str | None = None
    ) -> None:
        super().__init__()
        # Some games have each seat write summaries of the match so far ("summary" memory). An agent
        # that answers with numbers cannot write them, so it is shown the full history.
        self._env = Env(game, options, memory="full" if find(game).memory == "summary" else None)
        self._env.reset()
        self.render_mode, self._bad_replies = render_mode, 0
        self._seeds: Chance | None = None
        fixed = _fixed_moves(self.match.game.name, self.match.options)
        self.numbers = {move: number for number, move in enumerate(fixed)}
        """Maps each move to its action number.

        It is empty if the game's moves have no fixed numbers, and an action number is then an index
        into the current options.
        """
        self.possible_agents = [f"seat_{seat}" for seat in range(self.match.options.seats)]
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 255, (OBSERVED_BYTES,), np.uint8),
                action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
            )
            for agent in self.possible_agents
        }

    @property
    def match(self) -> Match:
        return self._env.match

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        """Starts a new match.

        Once a seed has been given, later resets without one draw their deals from that seed, so the
        whole series can be repeated.
        """
        if seed is not None:
            self._seeds = Chance(str(seed), "episodes")
        turn = self._env.reset(self._seeds.token() if self._seeds else None)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._show(turn)

    def step(self, action: Any) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        decision = self._env.decision
        if isinstance(action, str):
            self._show(self._env.act(self._read(decision, action)))
        elif int(action) in (offered := self._offered(decision)):
            self._show(self._env.act(offered[int(action)]))
        else:
            raise IllegalAction(f"Action {action} is masked. The legal ones are {list(offered)}.")

    def observe(self, agent: str) -> dict[str, Any]:
        seat = self.possible_agents.index(agent)
        prompt = self.infos.get(agent, {}).get("prompt") or self._known_to(seat)
        text = prompt.encode()[-OBSERVED_BYTES:].ljust(OBSERVED_BYTES, b"\0")
        mask = np.zeros(ACTIONS, np.int8)
        if decision := self.match.pending.get(seat):
            mask[list(self._offered(decision))] = 1
        return {"observation": np.frombuffer(text, np.uint8).copy(), "action_mask": mask}

    def render(self) -> str:
        return self.match.transcript(None)

    def close(self) -> None:
        pass

    def _read(self, decision: Decision, text: str) -> str | None:
        """Returns the action in `text`.

        An unusable reply raises `BadReply`, so that the agent can try again. On the agent's last
        attempt the result is None instead, which gives up on the decision.
        """
        try:
            return _action_in(decision, text)
        except BadReply:
            self._bad_replies += 1
            if self._bad_replies < ATTEMPTS:
                raise
        return None

    def _offered(self, decision: Decision) -> dict[int, str]:
        """Maps the number of each legal action to its move.

        A move that has no number yet is given the next free one.
        """
        if not (decision.options and self.numbers):
            return dict(zip(range(ACTIONS), decision.options or [""], strict=False))
        numbered = {
            self.numbers.setdefault(move, len(self.numbers)): move for move in decision.options
        }
        return {number: move for number, move in numbered.items() if number < ACTIONS}

    def _show(self, turn: Turn) -> None:
        """Updates the agent to move, the `infos` and the rewards for a new turn."""
        self._bad_replies = 0
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        if turn.seat is None:
            self.rewards = dict(zip(self.agents, turn.rewards, strict=True))
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
            return
        rules, prompt = (message["content"] for message in turn.messages)
        self.agent_selection = self.possible_agents[turn.seat]
        self.infos[self.agent_selection] = {
            "rules": rules,
            "prompt": prompt,
            "options": turn.options,
            "read": _Reader(self._env.decision),
        }

    def _known_to(self, seat: int) -> str:
        """Returns the observation text for a seat that is not being asked anything now."""
        game = self.match.game
        is_history = game.memory in ("full", "summary")
        return self.match.transcript(seat) if is_history else game.situation(self.match.view(seat))
