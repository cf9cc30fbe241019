"""Assignment 2: learning with a table. README.md has the tasks; `rlbook check` checks them.

`q` and `q_next` are rows of the table: NumPy arrays with one value an action. `rng` is a NumPy
generator. `terminal` is true when the step reached a terminal state, and false at a time limit.
No function changes an array that it is given.
"""

import gymnasium as gym
import numpy as np
from numpy import ndarray
from numpy.random import Generator


# From rlbook.rules.tabular
def step_towards(estimate: float, y: float, lr: float) -> float:
    """The new estimate, after closing a share `lr` of the gap to the target y."""
    return estimate + lr * (y - estimate)


# From rlbook.rules.tabular
def episode_returns(rewards: ndarray, gamma: float) -> ndarray:
    """The return G_t from each step of one finished episode. `rewards` may hold integers."""
    returns, G = np.zeros(len(rewards)), 0.0
    for t in reversed(range(len(rewards))):
        G = rewards[t] + gamma * G
        returns[t] = G
    return returns


def first_visit_values(
    episodes: list[tuple[ndarray, ndarray]], n_states: int, gamma: float
) -> ndarray:
    """Monte Carlo: for each state, the mean return that followed its first visit in an episode.

    An episode is `(states, rewards)`, where `rewards[t]` was paid for acting in `states[t]`.
    `rewards` may hold integers. A state that is never visited has the value 0.
    """
    total, count = np.zeros(n_states), np.zeros(n_states)
    for states, rewards in episodes:
        visited, first = np.unique(states, return_index=True)
        total[visited] += episode_returns(rewards, gamma)[first]
        count[visited] += 1
    return total / np.maximum(count, 1)


def choose_action(q: ndarray, eps: float, rng: Generator) -> int:
    """With probability `eps` any action, all equally likely; otherwise the best.

    Break ties at random: a new table is all ties, and must not always take action 0.
    """
    if rng.random() < eps:
        return int(rng.integers(len(q)))
    best = np.flatnonzero(q == q.max())
    return int(best[rng.integers(len(best))])


# From rlbook.rules.tabular
def td_target(r: float, v_next: float, terminal: bool, gamma: float) -> float | ndarray:
    """The one-step target y, where `v_next` is the estimated value of what comes next."""
    return r + gamma * np.where(terminal, 0.0, v_next)


# From rlbook.rules.tabular
def q_learning_target(r: float, q_next: ndarray, terminal: bool, gamma: float) -> float | ndarray:
    """The target that supposes the best action comes next."""
    return td_target(r, q_next.max(axis=-1), terminal, gamma)


def expected_sarsa_target(
    r: float, q_next: ndarray, eps: float, terminal: bool, gamma: float
) -> float | ndarray:
    """Sarsa's target, averaged over the next action that `choose_action` would pick."""
    v_next = eps * q_next.mean() + (1 - eps) * q_next.max()
    return td_target(r, v_next, terminal, gamma)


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
    Q = _zeros(env)
    for _ in range(episodes):
        s, ended = env.reset()[0], False
        while not ended:
            a = choose_action(Q[s], eps, rng)
            s_next, r, terminal, time_limit, _ = env.step(a)
            y = q_learning_target(float(r), Q[s_next], terminal, gamma)
            Q[s, a] = step_towards(Q[s, a], y, lr)
            s, ended = s_next, terminal or time_limit
    return Q


def sarsa(
    env: gym.Env, episodes: int, lr: float, gamma: float, eps: float, rng: Generator
) -> ndarray:
    """As `q_learning`, but the target uses the action that the agent really takes next.

    At a time limit, it uses the action that the agent would have taken.
    """
    Q = _zeros(env)
    for _ in range(episodes):
        s, ended = env.reset()[0], False
        a = choose_action(Q[s], eps, rng)
        while not ended:
            s_next, r, terminal, time_limit, _ = env.step(a)
            a_next = choose_action(Q[s_next], eps, rng)
            y = td_target(float(r), Q[s_next, a_next], terminal, gamma)
            Q[s, a] = step_towards(Q[s, a], y, lr)
            s, a, ended = s_next, a_next, terminal or time_limit
    return Q


def _zeros(env):
    return np.zeros((env.observation_space.n, env.action_space.n))
