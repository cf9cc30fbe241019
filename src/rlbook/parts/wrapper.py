"""The book's normaliser round one Gymnasium environment, for a training loop of your own."""

import math
from collections.abc import Mapping
from typing import Any, Self

import gymnasium as gym
import numpy as np

from rlbook.errors import InputError
from rlbook.parts.normaliser import Normaliser
from rlbook.parts.policy import State, stack_states

LIVE = np.ones((1, 1), bool)


class Normalised(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Standardises observations, and divides rewards by the spread of the running return.

    `info["raw_reward"]` is the environment's own reward. When an episode ends,
    `info["raw_episode"]` has its raw return `r`, its length `l` and its seconds `t`.
    """

    def __init__(
        self,
        env: gym.Env,
        obs: bool = True,
        reward: bool = True,
        gamma: float = 0.99,
        clip: float = 10.0,
    ) -> None:
        if not isinstance(env, gym.Env):
            raise InputError(f"Normalised takes one environment, from gymnasium.make, not {env!r}.")
        if not (0 <= gamma <= 1 and clip > 0):
            raise InputError(f"gamma must be 0 to 1 and clip above 0, not {gamma} and {clip}.")
        space = env.observation_space
        if obs and not isinstance(space, gym.spaces.Box):
            raise InputError(
                f"Only Box observations can be standardised, and these are {space}. Put "
                "gymnasium.wrappers.FlattenObservation inside this wrapper, or set obs=False."
            )
        gym.utils.RecordConstructorArgs.__init__(
            self, obs=obs, reward=reward, gamma=gamma, clip=clip
        )
        super().__init__(gym.wrappers.RecordEpisodeStatistics(env, stats_key="raw_episode"))
        if obs:
            self.observation_space = gym.spaces.Box(-clip, clip, space.shape, np.float32)
        self.normaliser = Normaliser(1, math.prod(space.shape or ()), obs, reward, clip)
        self.gamma, self.training = gamma, True

    def train(self) -> Self:
        """Let the statistics follow what is seen."""
        self.training = True
        return self

    def eval(self) -> Self:
        """Freeze the statistics."""
        self.training = False
        return self

    def state(self) -> State:
        """A copy of the statistics, as named arrays, to save beside a network's weights."""
        return {name: values[0].copy() for name, values in self.normaliser.state().items()}

    def load(self, state: Mapping[str, np.ndarray]) -> Self:
        """Take on the statistics that `state` gave."""
        self.normaliser.load(stack_states([dict(state)]))
        return self

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict]:
        observation, info = self.env.reset(seed=seed, options=options)
        self.normaliser.running_return = 0.0
        return self._observe(observation), info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict]:
        observation, reward, terminal, cut, info = self.env.step(action)
        r = _finite("a reward", reward).reshape(1, 1)
        if self.training:
            self.normaliser.add_rewards(r, LIVE & bool(terminal or cut), LIVE, self.gamma)
        scaled, info = self.normaliser.rewards(r).item(), {**info, "raw_reward": reward}
        return self._observe(observation), scaled, terminal, cut and not terminal, info

    def _observe(self, observation: Any) -> Any:
        if not self.normaliser.scales_obs:
            return observation
        s = _finite("an observation", observation).reshape(1, 1, -1)
        if self.training:
            self.normaliser.add_observations(s, LIVE)
        return self.normaliser.observations(s).reshape(np.shape(observation))


def _finite(what: str, values: Any) -> np.ndarray:
    array = np.asarray(values, float)
    if not np.isfinite(array).all():
        raise InputError(f"The environment gave {what} that is NaN or infinite: {values!r}.")
    return array
