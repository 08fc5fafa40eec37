"""Offers any game as an OpenEnv server. This module needs the `openenv` extra."""

from copy import deepcopy
from typing import Any
from uuid import uuid4

from openenv.core.env_server.http_server import create_fastapi_app
from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.types import Action, Observation, State
from starlette.types import ASGIApp

from kibitz.training.env import Env, Turn


class Reply(Action):  # type: ignore[misc]
    message: str
    """The model's whole reply."""
    cut_off: bool = False
    """Whether the reply reached the limit on its length. Such a reply is never played."""


class Seen(Observation):  # type: ignore[misc]
    seat: int | None
    messages: list[dict[str, str]]
    options: list[str] | None
    rewards: list[float]
    verdict: str
    cost: float
    """The penalty for the last reply alone, as a number from 0 up."""


class KibitzEnvironment(Environment):  # type: ignore[misc]
    """An OpenEnv environment that wraps `kibitz.Env`.

    Each step's reward is the change in the learner's total reward, so an episode's rewards add up
    to the final total.
    """

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, env: Env) -> None:
        super().__init__()
        self._env, self._state = deepcopy(env), State()
        self._paid = 0.0

    def reset(
        self,
        seed: int | None = None,
        episode_id: str | None = None,
        seat: int | None = None,
        **_: Any,
    ) -> Seen:
        turn = self._env.reset(seed, seat)
        self._state = State(episode_id=episode_id or uuid4().hex)
        self._paid = 0.0
        return self._seen(turn)

    def step(self, action: Reply, timeout_s: float | None = None, **_: Any) -> Seen:
        turn = self._env.step(action.message, cut_off=action.cut_off)
        self._state.step_count += 1
        return self._seen(turn)

    @property
    def state(self) -> State:
        """The episode's id and step count.

        Clients can read this state, so it holds nothing about the match.
        """
        return self._state

    def _seen(self, turn: Turn) -> Seen:
        reward, self._paid = self._env.earned - self._paid, self._env.earned
        told = {name: getattr(turn, name) for name in ("seat", "messages", "options", "verdict")}
        return Seen(
            **told, rewards=turn.rewards, cost=0.0 - turn.reward, done=turn.done, reward=reward
        )


def app_of(env: Env, episodes: int) -> ASGIApp:
    app: ASGIApp = create_fastapi_app(
        lambda: KibitzEnvironment(env), Reply, Seen, max_concurrent_envs=episodes
    )
    return app
