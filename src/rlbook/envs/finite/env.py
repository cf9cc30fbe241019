"""Between finite MDPs and Gymnasium, in both directions."""

from typing import Any

import gymnasium as gym
import numpy as np
from numpy import ndarray

from rlbook.envs.finite.grids import cliff
from rlbook.envs.finite.mdp import FiniteMDP, check_size, reachable
from rlbook.errors import InputError


class FiniteEnv(gym.Env):
    """Samples an MDP. The observation is the state's number, or `features[state]` if given."""

    def __init__(
        self, mdp: FiniteMDP, features: ndarray | None = None, render_mode: str | None = None
    ) -> None:
        self.mdp, self.layout, self.render_mode = mdp, mdp.layout, render_mode
        self.features = None if features is None else np.asarray(features, np.float32)
        self.action_space = gym.spaces.Discrete(mdp.n_actions)
        self.observation_space = (
            gym.spaces.Discrete(mdp.n_states)
            if self.features is None
            else gym.spaces.Box(
                min(self.features.min(), 0), self.features.max(), self.features.shape[1:]
            )
        )
        self._start, self._outcome = thresholds(mdp.start), thresholds(mdp.probability)
        self.state = 0

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Any, dict]:
        super().reset(seed=seed)
        self.state = int(self._start.searchsorted(self.np_random.random(), side="right"))
        return self._observation(), {}

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict]:
        if not 0 <= action < self.mdp.n_actions:
            raise InputError(f"The action must be 0 to {self.mdp.n_actions - 1}; got {action}.")
        if self.mdp.terminal[self.state]:
            raise InputError("The episode has reached a terminal state. Call reset() first.")
        chosen = (self.state, int(action))
        outcome = (*chosen, self._outcome[chosen].searchsorted(self.np_random.random(), "right"))
        reward = self.np_random.normal(self.mdp.reward[outcome], self.mdp.noise[outcome])
        self.state = int(self.mdp.s_next[outcome])
        return self._observation(), float(reward), bool(self.mdp.terminal[self.state]), False, {}

    def _observation(self) -> Any:
        return self.state if self.features is None else self.features[self.state].copy()


def thresholds(chances: ndarray) -> ndarray:
    """Running totals that end at exactly 1: a uniform number picks the first that exceeds it."""
    totals = chances.cumsum(axis=-1)
    return np.divide(totals, totals[..., -1:], np.ones_like(totals), where=totals[..., -1:] > 0)


def model_of(env: str | gym.Env, **options: Any) -> FiniteMDP:
    """The MDP behind one of our finite environments, or Gymnasium's FrozenLake, Taxi or cliff.

    `env` is an environment, or an id with its `options`. Wrappers, and so time limits, are no
    part of the model.
    """
    if isinstance(env, str):
        try:
            env = gym.make(env, **options)
        except (gym.error.Error, TypeError, KeyError) as error:
            raise InputError(f"Could not make the environment {env!r}: {error}") from error
    inner: Any = env.unwrapped
    if isinstance(inner, FiniteEnv):
        return inner.mdp
    name = env.spec.id if env.spec else type(inner).__name__
    if not (hasattr(inner, "P") and hasattr(inner, "initial_state_distrib")):
        raise InputError(
            f"{name} does not publish its transition probabilities, so it can be learnt but not "
            "planned in. FrozenLake-v1, CliffWalking-v1 and Taxi-v4 do."
        )
    if getattr(inner, "fickle_passenger", False):
        raise InputError(f"{name} leaves the fickle passenger out of the model that it publishes.")
    return _from_table(inner, name)


def _from_table(env: Any, name: str) -> FiniteMDP:
    """Gymnasium marks the *steps* that end an episode, where an MDP marks the *states*."""
    n_states, n_actions = len(env.P), len(env.P[0])
    check_size(n_states, n_actions)
    goes_on, ends = np.zeros((2, n_states, n_states), bool)
    for s, a in np.ndindex(n_states, n_actions):
        for chance, s_next, _, terminated in env.P[s][a]:
            (ends if terminated else goes_on)[s, s_next] |= chance > 0
    live = reachable(goes_on, env.initial_state_distrib > 0)
    if (both := live & ends[live].any(axis=0)).any():
        raise InputError(
            f"In {name}, reaching state {both.argmax()} ends some episodes and not others, "
            "so it is neither terminal nor not. Give the ending a state of its own."
        )
    # States that no episode can be in, such as the cliff's own squares, also get no actions.
    outcomes = [
        [[step[:3] for step in env.P[s][a]] for a in range(n_actions)] if live[s] else []
        for s in range(n_states)
    ]
    return FiniteMDP(outcomes, env.initial_state_distrib, *_picture_of(env))


def _picture_of(env: Any) -> tuple[tuple[str, ...] | None, tuple[str, ...] | None]:
    """The layout and the actions' names, for the two of Gymnasium's that are plain grids."""
    kind = type(env).__name__
    if kind == "FrozenLakeEnv":
        rows = tuple(b"".join(row).decode().replace("F", ".") for row in env.desc)
        return rows, ("left", "down", "right", "up")
    if kind == "CliffWalkingEnv":
        return cliff().layout, cliff().action_names
    return None, None
