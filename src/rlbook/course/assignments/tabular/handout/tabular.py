"""Assignment 2: learning with a table. README.md has the tasks; `rlbook check` checks them.

`q` and `q_next` are rows of the table: NumPy arrays with one value an action. `rng` is a NumPy
generator. `terminal` is true when the step reached a terminal state, and false at a time limit.
No function changes an array that it is given.
"""

import gymnasium as gym
import numpy as np
from numpy import ndarray
from numpy.random import Generator


def step_towards(estimate: float, y: float, lr: float) -> float:
    """The new estimate, after closing a share `lr` of the gap to the target y."""
    raise NotImplementedError


def episode_returns(rewards: ndarray, gamma: float) -> ndarray:
    """The return G_t from each step of one finished episode. `rewards` may hold integers."""
    raise NotImplementedError


def first_visit_values(
    episodes: list[tuple[ndarray, ndarray]], n_states: int, gamma: float
) -> ndarray:
    """Monte Carlo: for each state, the mean return that followed its first visit in an episode.

    An episode is `(states, rewards)`, where `rewards[t]` was paid for acting in `states[t]`.
    `rewards` may hold integers. A state that is never visited has the value 0.
    """
    raise NotImplementedError


def choose_action(q: ndarray, eps: float, rng: Generator) -> int:
    """With probability `eps` any action, all equally likely; otherwise the best.

    Break ties at random: a new table is all ties, and must not always take action 0.
    """
    raise NotImplementedError


def td_target(r: float, v_next: float, terminal: bool, gamma: float) -> float | ndarray:
    """The one-step target y, where `v_next` is the estimated value of what comes next."""
    raise NotImplementedError


def q_learning_target(r: float, q_next: ndarray, terminal: bool, gamma: float) -> float | ndarray:
    """The target that supposes the best action comes next."""
    raise NotImplementedError


def expected_sarsa_target(
    r: float, q_next: ndarray, eps: float, terminal: bool, gamma: float
) -> float | ndarray:
    """Sarsa's target, averaged over the next action that `choose_action` would pick."""
    raise NotImplementedError


def q_learning(
    env: gym.Env, episodes: int, lr: float, gamma: float, eps: float, rng: Generator
) -> ndarray:
    """Play `episodes` episodes, acting by `choose_action`, with a Q-learning update at each step.

    Start from zeros, and return the table. It has a row for each of `env.observation_space.n`
    states and a column for each of `env.action_space.n` actions. An episode lasts until either
    flag is true, however long that takes.

        s, info = env.reset()
        s_next, r, terminal, time_limit, info = env.step(a)
    """
    raise NotImplementedError


def sarsa(
    env: gym.Env, episodes: int, lr: float, gamma: float, eps: float, rng: Generator
) -> ndarray:
    """As `q_learning`, but the target uses the action that the agent really takes next.

    At a time limit, it uses the action that the agent would have taken.
    """
    raise NotImplementedError
