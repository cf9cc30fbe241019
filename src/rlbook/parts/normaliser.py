"""Scaling observations and rewards by what each run has seen of them so far."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rlbook.envs.base import Envs, Step
from rlbook.errors import InputError
from rlbook.parts.config import AgentConfig
from rlbook.parts.policy import State
from rlbook.parts.settings import setting
from rlbook.rules.moments import (
    Moments,
    merge_moments,
    return_spread,
    scale_observation,
    scale_reward,
)

PREFIX = "normaliser."
MOMENTS = ("count", "mean", "variance")


class ScalingConfig(AgentConfig):
    """The settings of every agent that has a network. Scores are always of the raw rewards."""

    normalize_obs: bool = setting(False, "Standardise observations by their running moments.")
    normalize_reward: bool = setting(False, "Divide rewards by the spread of the running return.")
    normalize_clip: float = setting(10.0, "Clip what is normalised to ± this.", gt=0, log=True)
    obs_scale: float = setting(
        1.0, "First multiply observations by this.", ge=1e-9, le=1e9, log=True, per_run=True
    )
    reward_scale: float = setting(
        1.0, "First multiply rewards by this.", ge=1e-9, le=1e9, log=True, per_run=True
    )

    def unused(self) -> dict[str, str]:
        on = self.normalize_obs or self.normalize_reward
        return {} if on else {"normalize_clip": "normalize_obs=False"}

    def make_normaliser(self, runs: int, obs_dim: int) -> "Normaliser":
        switches = self.normalize_obs, self.normalize_reward, self.normalize_clip
        return Normaliser(runs, obs_dim, *switches, self.obs_scale, self.reward_scale)


class Normaliser:
    """Running moments for each run. Arrays have the leading shape (runs, batch).

    Only the two `add_` methods move the statistics, so whatever merely scales leaves them frozen.
    """

    def __init__(
        self,
        runs: int,
        obs_dim: int,
        obs: bool,
        reward: bool,
        clip: float = 10.0,
        obs_scale: Any = 1.0,
        reward_scale: Any = 1.0,
    ) -> None:
        self.clip, self.merge = clip, merge_moments
        self.obs_scale = np.reshape(obs_scale, (-1, 1, 1))
        self.reward_scale = np.reshape(reward_scale, (-1, 1))
        self.scales_obs = obs or bool((self.obs_scale != 1).any())
        self.scales_reward = reward or bool((self.reward_scale != 1).any())
        self.moments: dict[str, Moments] = {}
        for name, wanted, shape in (("obs", obs, (1, obs_dim)), ("return", reward, (1,))):
            if wanted:
                count = np.zeros((runs,) + (1,) * len(shape))
                self.moments[name] = count, np.zeros((runs, *shape)), np.ones((runs, *shape))
        self.running_return: Any = 0.0

    def add_observations(self, s: np.ndarray, live: np.ndarray) -> None:
        """Count the observations where `live` is true."""
        if "obs" in self.moments:
            self._add("obs", s * self.obs_scale, live[..., None])

    def add_rewards(self, r: np.ndarray, ended: np.ndarray, live: np.ndarray, gamma: Any) -> None:
        """Count R ← γ·R + r, which starts again from 0 after either kind of ending."""
        if "return" in self.moments:
            running = gamma * self.running_return + r * self.reward_scale
            self._add("return", running, live)
            self.running_return = np.where(ended, 0.0, running)

    def _add(self, name: str, x: np.ndarray, live: np.ndarray) -> None:
        count = live.sum(axis=1, keepdims=True)
        divisor = np.maximum(count, 1)
        mean = (x * live).sum(axis=1, keepdims=True) / divisor
        variance = ((x - mean) ** 2 * live).sum(axis=1, keepdims=True) / divisor
        self.moments[name] = self.merge(self.moments[name], (count, mean, variance))

    def observations(self, s: np.ndarray) -> np.ndarray:
        """Observations as the networks take them."""
        if not self.scales_obs:
            return s
        s = s * self.obs_scale
        if "obs" in self.moments:
            s = scale_observation(s, self.moments["obs"], self.clip)
        return s.astype(np.float32)

    def rewards(self, r: np.ndarray) -> np.ndarray:
        """Rewards as the agent learns from them."""
        r = r * self.reward_scale
        return scale_reward(r, self.moments["return"], self.clip) if "return" in self.moments else r

    def raw_values(self, values: np.ndarray) -> np.ndarray:
        """Values learnt from scaled rewards, back in the environment's own units."""
        if not self.scales_reward:
            return values
        spread = return_spread(self.moments["return"]) if "return" in self.moments else 1.0
        unit = spread / self.reward_scale
        return values * (unit if values.ndim == 2 else unit[..., None])

    def state(self) -> State:
        return {
            f"{PREFIX}{name}_{part}": values
            for name, moments in self.moments.items()
            for part, values in zip(MOMENTS, moments, strict=True)
        }

    def load(self, state: Mapping[str, np.ndarray]) -> State:
        """Take the statistics from a policy's state, and return the rest of it."""
        ours = self.state()
        shapes = {name: np.shape(v)[1:] for name, v in state.items() if name.startswith(PREFIX)}
        if shapes != {name: values.shape[1:] for name, values in ours.items()}:
            raise InputError(
                "The saved statistics do not fit: they are for other observations, or for another "
                "choice of what to normalise."
            )
        for name in self.moments:
            count, mean, variance = (np.array(state[f"{PREFIX}{name}_{p}"]) for p in MOMENTS)
            self.moments[name] = count, mean, variance
        return {name: values for name, values in state.items() if name not in ours}

    def watch(self, envs: Envs, gamma: Any) -> Any:
        """`envs`, giving the same raw numbers, with each one counted as it passes."""
        return _Watched(envs, self, gamma) if self.moments else envs

    def before(self, network: nn.Module) -> nn.Module:
        """One run's ordinary network, made to take raw observations."""
        return nn.Sequential(_Scaling(self), network) if self.scales_obs else network


class ScaledReplay:
    """Stores raw transitions and scales them when sampled, so none carries stale statistics."""

    def __init__(self, buffer: Any, normaliser: Normaliser) -> None:
        self.buffer, self.push, self._normaliser = buffer, buffer.push, normaliser

    def sample(self, batch_size: int) -> tuple[Tensor, ...]:
        s, a, r, s_next, terminal = (x.numpy() for x in self.buffer.sample(batch_size))
        s, s_next = self._normaliser.observations(s), self._normaliser.observations(s_next)
        r = self._normaliser.rewards(r).astype(np.float32)
        return tuple(map(torch.from_numpy, (s, a, r, s_next, terminal)))


class _Watched:
    def __init__(self, envs: Envs, normaliser: Normaliser, gamma: Any) -> None:
        self._envs, self._normaliser, self._gamma = envs, normaliser, gamma

    def __getattr__(self, name: str) -> Any:
        return getattr(self._envs, name)

    def start(self) -> np.ndarray:
        self._normaliser.add_observations(self._envs.start(), ~self._envs.paused)
        return self._envs.observation

    def step(self, a: np.ndarray) -> Step:
        _, r, terminal, time_limit = step = self._envs.step(a)
        live = ~self._envs.paused
        self._normaliser.add_observations(self._envs.observation, live)
        self._normaliser.add_rewards(r, terminal | time_limit, live, self._gamma)
        return step


class _Scaling(nn.Module):
    """`Normaliser.observations` in PyTorch, so that a network can be saved, traced or moved."""

    mean: Tensor
    std: Tensor

    def __init__(self, normaliser: Normaliser) -> None:
        super().__init__()
        self.scale, self.clip = normaliser.obs_scale.item(), np.inf
        mean, std = np.zeros(1), np.ones(1)
        if "obs" in normaliser.moments:
            _, mean, variance = normaliser.moments["obs"]
            std, self.clip = np.sqrt(variance + 1e-8), normaliser.clip
        self.register_buffer("mean", torch.tensor(mean).ravel())
        self.register_buffer("std", torch.tensor(std).ravel())

    def forward(self, s: Tensor) -> Tensor:
        scaled = (s.to(self.mean.dtype) * self.scale - self.mean) / self.std
        return scaled.clamp(-self.clip, self.clip).to(s.dtype)
