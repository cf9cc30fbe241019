"""An environment as a table needs it: each observation becomes the number of a row."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from numpy import ndarray

from rlbook.envs.base import Envs, Step
from rlbook.envs.finite import FiniteEnv, FiniteMDP, model_of
from rlbook.envs.finite.batch import FiniteEnvs
from rlbook.envs.simulated import SIMULATORS, SimulatedEnvs
from rlbook.envs.task import UNBOUNDED, Task
from rlbook.errors import InputError
from rlbook.rules.tabular import bin_index

DEFAULT_BINS = 8
MAX_ENTRIES = 20_000_000
# CartPole declares no limits for its velocities, and twice the range that an episode can reach for
# the other two.
CARTPOLE_RANGES = ((-2.4, 2.4), (-3.0, 3.0), (-0.21, 0.21), (-3.5, 3.5))
Ranges = Sequence[tuple[float, float]]


class NumberedTask(Task):
    """`model` is the MDP behind the environment, where it is known; `allowed[s, a]` comes from it.

    Real-valued observations are cut into `bins` over their `ranges`.
    """

    def __init__(self, *task: Any, bins: int | Sequence[int] | None, ranges: Ranges | None) -> None:
        super().__init__(*task)
        if self.choices is None:
            raise InputError(
                f"A table needs a finite set of actions, but those of {self.id} are continuous. "
                "Set action_bins (5, say) to cut them into choices."
            )
        space = self.observation_space
        self._real = isinstance(space, spaces.Box) and space.dtype.kind == "f"
        if self._real:
            self._grid = self._cut(DEFAULT_BINS if bins is None else bins, ranges)
        elif bins is not None or ranges is not None:
            raise InputError(f"bins and ranges are for real numbers, but {self.id} shows {space}.")
        else:
            first, count = np.array(_whole_numbers(self.id, space), np.int64).T
            self._grid = first - 0.5, first + count - 0.5, count
        self.n_states = math.prod(self._grid[2].tolist())
        if (entries := self.n_states * self.n_actions) > MAX_ENTRIES:
            size = f"{entries:,}" if entries < 10**15 else f"over 10^{int(math.log10(entries))}"
            raise InputError(
                f"A table for {self.id} would have {size} entries; the "
                f"limit is {MAX_ENTRIES:,}. Use fewer bins, or a network (dqn)."
            )
        self.model = self._find_model()
        self.allowed = np.True_ if self.model is None else self.model.allowed

    @property
    def simulated(self) -> bool:
        return self.model is not None or super().simulated

    def make_envs(
        self, seeds: Sequence[int], copies: int = 1, purpose: str = "train", limited: bool = True
    ) -> Envs:
        batch = seeds, copies, purpose, self.time_limit if limited else None
        if self.model is not None:
            return FiniteEnvs(self.model, *batch)
        if self.simulated:
            return _BinnedEnvs(self._grid, SIMULATORS[self.id], self.choices, *batch)
        return super().make_envs(seeds, copies, purpose, limited)

    def encode(self, observation: Any) -> ndarray:
        """The row of the table that an observation falls in."""
        low, high, _ = self._grid
        x = np.ravel(observation)
        if x.shape != low.shape or not np.isfinite(x).all():
            raise ValueError(f"expected {len(low)} finite numbers, not {observation!r}")
        if not self._real and ((x < low) | (x > high) | (x % 1 != 0)).any():
            raise ValueError(f"the observation {observation} is outside {self.observation_space}")
        return bin_index(x, *self._grid)

    def _cut(self, bins: int | Sequence[int], ranges: Ranges | None) -> tuple[ndarray, ...]:
        space, size = self.observation_space, self.obs_dim
        if ranges is None and self.id == "CartPole-v1":
            ranges = CARTPOLE_RANGES
        declared = np.column_stack([space.low.ravel(), space.high.ravel()])
        low, high = np.array(declared if ranges is None else ranges, float).reshape(-1, 2).T
        if len(low) != size or np.shape(bins) not in ((), (size,)):
            raise InputError(
                f"An observation of {self.id} has {size} numbers, so give {size} ranges, and "
                f"either one number of bins or {size}."
            )
        if (unusable := ~((low < high) & (high - low < UNBOUNDED))).any():
            n = unusable.argmax()
            raise InputError(
                f"Number {n} of {self.id}'s observation has the range {low[n]:g} to {high[n]:g}, "
                "which cannot be cut into bins. Set ranges=[(low, high), ...], a pair a number."
            )
        return low, high, np.full(size, bins)

    def _find_model(self) -> FiniteMDP | None:
        """A wrapper or a subclass may change what a step does, so either rules the model out."""
        with self.make_env(max_episode_steps=-1) as made:
            env = made.env if isinstance(made, gym.wrappers.OrderEnforcing) else made
            known = type(env) is FiniteEnv or type(env).__module__.startswith("gymnasium.envs.toy")
            if known and not self._real:
                with suppress(InputError):  # it has no model, or one that leaves something out
                    return model_of(env)
        return None


class _BinnedEnvs(SimulatedEnvs):
    def __init__(self, grid: tuple[ndarray, ...], *batch: Any) -> None:
        super().__init__(*batch)
        self._grid = grid

    def _restart(self, which: ndarray) -> ndarray:
        return bin_index(super()._restart(which), *self._grid)

    def _advance(self, a: ndarray) -> Step:
        s_next, reward, terminal, cut = super()._advance(a)
        return bin_index(s_next, *self._grid), reward, terminal, cut


def _whole_numbers(env_id: str, space: Any) -> list[tuple[int, int]]:
    """For each whole number in an observation: its least value, and how many values it has."""
    if isinstance(space, spaces.Discrete):
        return [(space.start, space.n)]
    if isinstance(space, spaces.MultiDiscrete):
        return list(zip(space.start.flat, space.nvec.flat, strict=True))
    if isinstance(space, spaces.MultiBinary):
        return [(0, 2)] * spaces.flatdim(space)
    if isinstance(space, spaces.Box) and space.is_bounded():
        limits = zip(space.low.ravel().tolist(), space.high.ravel().tolist(), strict=True)
        return [(low, high - low + 1) for low, high in limits]
    if isinstance(space, spaces.Tuple) and all(isinstance(x, spaces.Discrete) for x in space):
        return [pair for part in space for pair in _whole_numbers(env_id, part)]
    raise InputError(
        f"A table cannot number the observations of {env_id}, which are {space}. It takes "
        "Discrete, MultiDiscrete, MultiBinary, a Box, or a Tuple of Discrete."
    )
