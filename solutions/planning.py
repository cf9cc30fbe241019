"""Assignment 1: planning with a model. README.md has the tasks; `rlbook check` checks them.

With S states and A actions, every function uses these NumPy arrays, and changes none of them:

    p[s, a, s′]    (S, A, S)  the chance of s′ after taking a in s
    r[s, a]        (S, A)     the expected reward; the array may hold integers
    policy[s, a]   (S, A)     π(a|s)
    V[s]           (S,)       values

A terminal state's rows of `p` and `r` are zero, so it needs no special case. 0 ≤ gamma < 1.
"""

import numpy as np
from numpy import ndarray


# From rlbook.rules.planning
def action_values(V: ndarray, p: ndarray, r: ndarray, gamma: float) -> ndarray:
    """Q(s, a) = r(s, a) + γ Σ p(s′|s, a) V(s′), with shape (S, A)."""
    return r + gamma * (p @ V)


# From rlbook.rules.planning
def bellman_expectation(
    V: ndarray, policy: ndarray, p: ndarray, r: ndarray, gamma: float
) -> ndarray:
    """T^π V, with shape (S,): take one step by the policy, then trust V."""
    return (policy * action_values(V, p, r, gamma)).sum(axis=-1)


# From rlbook.rules.planning
def bellman_optimality(V: ndarray, p: ndarray, r: ndarray, gamma: float) -> ndarray:
    """T* V, with shape (S,): take the best step, then trust V."""
    return action_values(V, p, r, gamma).max(axis=-1)


# From rlbook.rules.planning
def evaluate_policy(policy: ndarray, p: ndarray, r: ndarray, gamma: float) -> ndarray:
    """V^π, with shape (S,), to five decimal places or better, for any gamma up to 0.99."""
    p_pi = np.einsum("sa,sat->st", policy, p)  # the chance of going from s to t under π
    r_pi = (policy * r).sum(axis=-1)
    return np.linalg.solve(np.eye(len(r_pi)) - gamma * p_pi, r_pi)


# From rlbook.rules.planning
def greedy_policy(Q: ndarray, tolerance: float = 1e-9) -> ndarray:
    """A policy, with shape (S, A), that takes only the best actions of Q.

    Actions within `tolerance` of the best may count as tied. Share a tie out as you like.
    """
    best = np.isclose(Q, Q.max(axis=-1, keepdims=True), rtol=1e-12, atol=tolerance)
    return best / best.sum(axis=-1, keepdims=True)


def improvement_path(policy: ndarray, p: ndarray, r: ndarray, gamma: float) -> list[ndarray]:
    """Policy iteration, starting from `policy`. Return the values of each policy on the way.

    The first entry is V^π for the given policy, and the last is V*. It must stop even when
    actions tie.
    """
    path = [evaluate_policy(policy, p, r, gamma)]
    while True:
        policy = greedy_policy(action_values(path[-1], p, r, gamma))
        V = evaluate_policy(policy, p, r, gamma)
        if np.abs(V - path[-1]).max() < 1e-8:
            return path
        path.append(V)


def optimal_values(p: ndarray, r: ndarray, gamma: float, error: float) -> ndarray:
    """Value iteration. Return values that are guaranteed to be within `error` of V* everywhere.

    `error` bounds the distance from V*, which is not the same as the change in the last sweep.
    """
    V = np.zeros(len(r))
    while True:
        V, before = bellman_optimality(V, p, r, gamma), V
        if gamma * np.abs(V - before).max() <= (1 - gamma) * error:
            return V


def deadline_policy(p: ndarray, r: ndarray, gamma: float, horizon: int) -> ndarray:
    """The best actions when everything stops after `horizon` steps: integers, (horizon, S).

    Row t gives the action for each state at time t, when `horizon − t` steps remain.
    Break ties as you like.
    """
    actions, V = np.zeros((horizon, len(r)), dtype=int), np.zeros(len(r))
    for t in reversed(range(horizon)):
        Q = action_values(V, p, r, gamma)
        actions[t], V = Q.argmax(axis=-1), Q.max(axis=-1)
    return actions


def discounted_visits(policy: ndarray, p: ndarray, start: ndarray, gamma: float) -> ndarray:
    """d(s) = Σ γᵗ Pr(s_t = s), summed over t = 0, 1, 2, ..., with shape (S,).

    `start[s]` is Pr(s_0 = s). Be as exact as in `evaluate_policy`.
    """
    p_pi = np.einsum("sa,sat->st", policy, p)
    return np.linalg.solve(np.eye(len(start)) - gamma * p_pi.T, start)
