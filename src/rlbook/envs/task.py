"""An environment as an agent needs it: flat observations in, numbered or real actions out."""

import copy
import itertools
import math
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from rlbook.envs.adapter import GymnasiumEnvs, blamed_on
from rlbook.envs.base import Envs
from rlbook.envs.lookup import find_spec
from rlbook.envs.simulated import SIMULATORS, SimulatedEnvs
from rlbook.errors import InputError

MAX_ACTIONS = 10_000
# Some environments write "no bound" as the largest float.
UNBOUNDED = 1e30


class Task:
    """`choices[a]` is the action that index a stands for; it is None if actions are continuous."""

    def __init__(
        self,
        env_id: str,
        options: Mapping[str, Any] | None = None,
        action_bins: int | None = None,
        time_limit: int | None = None,
    ) -> None:
        self.id, self.spec = env_id, find_spec(env_id)
        self.options = copy.deepcopy(dict(options or {}))
        # A message names the options too: in a sweep, they tell which combination failed.
        given = ", ".join(f"{name}={reprlib.repr(x)}" for name, x in self.options.items())
        self.label = f"{env_id} ({given})" if given else env_id
        asked = time_limit or self.options.get("max_episode_steps")
        self.time_limit = self.spec.max_episode_steps if asked is None else asked
        if self.time_limit == 0:
            raise InputError(f"max_episode_steps=0 would leave {env_id} no steps at all.")
        if self.time_limit == -1:  # Gymnasium's way to ask for no limit
            self.time_limit = None
        with blamed_on(self.label, "being made"), self.make_env() as env:
            self.observation_space: Any = env.observation_space
            self.action_space: Any = env.action_space
        if not isinstance(self.observation_space, gym.Space):
            raise InputError(
                f"The observation_space of {env_id} is {self.observation_space!r}. It should be "
                "one of gymnasium.spaces, such as Box(-1, 1, shape=(4,))."
            )
        if not (
            self.observation_space.is_np_flattenable and spaces.flatdim(self.observation_space)
        ):
            raise InputError(
                f"The observations of {env_id} cannot be flattened to a vector of fixed length: "
                f"its space is {self.observation_space}."
            )
        self.obs_dim = spaces.flatdim(self.observation_space)
        self.choices = _choices(env_id, self.action_space, action_bins)

    @property
    def n_actions(self) -> int:
        """The number of choices or, for continuous actions, of real numbers in one action."""
        return spaces.flatdim(self.action_space) if self.choices is None else len(self.choices)

    @property
    def simulated(self) -> bool:
        """Whether one of our simulators stands in for Gymnasium's environment."""
        original = str(self.spec.entry_point).startswith("gymnasium.")
        altered = self.options or self.spec.kwargs or self.spec.additional_wrappers
        return self.id in SIMULATORS and original and not altered

    def make_env(self, **options: Any) -> gym.Env:
        """One ordinary Gymnasium environment."""
        own = copy.deepcopy(self.options)  # It may keep a list that it is given, and change it.
        options = {**own, "max_episode_steps": self.time_limit or -1, **options}
        with blamed_on(self.label, "being made"):
            return gym.make(self.spec, disable_env_checker=True, **options)

    def make_envs(
        self, seeds: Sequence[int], copies: int = 1, purpose: str = "train", limited: bool = True
    ) -> Envs:
        """`copies` environments for each seed. With `limited=False` they have no time limit."""
        batch = seeds, copies, purpose, self.time_limit if limited else None
        if self.simulated:
            return SimulatedEnvs(SIMULATORS[self.id], self.choices, *batch)
        return GymnasiumEnvs(self, *batch)

    def encode(self, observation: Any) -> np.ndarray:
        """A raw observation as the agent takes it: a float32 vector, one-hot where discrete."""
        return _flatten(self.observation_space, observation)

    def decode(self, a: Any) -> Any:
        """The agent's action as the environment takes it, within its bounds."""
        if self.choices is not None:
            choice = self.choices[a]
            return choice.copy() if isinstance(choice, np.ndarray) else choice
        space = self.action_space
        action = np.where(np.isfinite(a), a, 0.0).reshape(space.shape)  # NaN: a diverged run
        return action.clip(space.low, space.high).astype(space.dtype)


def _flatten(space: Any, x: Any) -> np.ndarray:
    """Gymnasium's `flatten` would turn an observation outside its space into another inside it."""
    if isinstance(space, spaces.Box):
        numbers = np.array(x, np.float32)
        if numbers.size != space.low.size:
            raise ValueError(f"expected {space.low.size} numbers, not {numbers.size}")
        if numbers.ndim > 1 and numbers.squeeze().shape != space.low.squeeze().shape:
            raise ValueError(f"expected the shape {space.shape}, not {numbers.shape}")
        return numbers.ravel()
    if isinstance(space, spaces.Dict):
        return np.concatenate([_flatten(part, x[key]) for key, part in space.items()])
    if isinstance(space, spaces.Tuple):
        return np.concatenate([_flatten(*pair) for pair in zip(space, x, strict=True)])
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        count = space.n if isinstance(space, spaces.Discrete) else space.nvec
        if np.count_nonzero((x < space.start) | (x >= space.start + count)):
            raise ValueError(f"the observation {x} is outside {space}")
    flat = np.asarray(spaces.flatten(space, x), np.float32)
    if flat.size != (size := spaces.flatdim(space)):
        raise ValueError(f"expected {size} numbers, not {flat.size}")
    return flat


def _choices(env_id: str, space: Any, bins: int | None) -> list[Any] | None:
    """Every action of a finite space, or an even grid over a continuous one."""
    real = isinstance(space, spaces.Box) and space.dtype.kind == "f"
    levels: list[Any]
    if real:
        if bins is None:
            return None
        if np.abs([space.low, space.high]).max().item() > UNBOUNDED:
            raise InputError(f"action_bins needs bounded actions, but {env_id} has {space}.")
        levels = list(np.linspace(space.low.ravel(), space.high.ravel(), bins).T)
    elif bins is not None:
        raise InputError(f"action_bins cuts up continuous actions, but {env_id} has {space}.")
    elif isinstance(space, spaces.Discrete):
        levels = [range(int(space.start), int(space.start) + int(space.n))]
    elif isinstance(space, spaces.MultiDiscrete):
        levels = list(map(range, space.start.flat, (space.start + space.nvec).flat))
    elif isinstance(space, spaces.MultiBinary):
        levels = [range(2)] * spaces.flatdim(space)
    elif isinstance(space, spaces.Box):
        bounds = zip(space.low.flat, space.high.flat, strict=True)
        levels = [range(int(low), int(high) + 1) for low, high in bounds]
    else:
        raise InputError(
            f"The actions of {env_id} are {space}. Agents take Discrete, MultiDiscrete, "
            "MultiBinary or Box actions: wrap the environment to offer one of those."
        )
    count = math.prod(x.stop - x.start if isinstance(x, range) else len(x) for x in levels)
    if count > MAX_ACTIONS:
        raise InputError(f"{env_id} would have {count:,} actions; the limit is {MAX_ACTIONS:,}.")
    if isinstance(space, spaces.Discrete):
        return list(levels[0])
    return [np.array(a, space.dtype).reshape(space.shape) for a in itertools.product(*levels)]
