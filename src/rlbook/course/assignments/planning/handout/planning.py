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


def action_values(V: ndarray, p: ndarray, r: ndarray, gamma: float) -> ndarray:
    """Q(s, a) = r(s, a) + γ Σ p(s′|s, a) V(s′), with shape (S, A)."""
    raise NotImplementedError


def bellman_expectation(
    V: ndarray, policy: ndarray, p: ndarray, r: ndarray, gamma: float
) -> ndarray:
    """T^π V, with shape (S,): take one step by the policy, then trust V."""
    raise NotImplementedError


def bellman_optimality(V: ndarray, p: ndarray, r: ndarray, gamma: float) -> ndarray:
    """T* V, with shape (S,): take the best step, then trust V."""
    raise NotImplementedError


def evaluate_policy(policy: ndarray, p: ndarray, r: ndarray, gamma: float) -> ndarray:
    """V^π, with shape (S,), to five decimal places or better, for any gamma up to 0.99."""
    raise NotImplementedError


def greedy_policy(Q: ndarray, tolerance: float = 1e-9) -> ndarray:
    """A policy, with shape (S, A), that takes only the best actions of Q.

    Actions within `tolerance` of the best may count as tied. Share a tie out as you like.
    """
    raise NotImplementedError


def improvement_path(policy: ndarray, p: ndarray, r: ndarray, gamma: float) -> list[ndarray]:
    """Policy iteration, starting from `policy`. Return the values of each policy on the way.

    The first entry is V^π for the given policy, and the last is V*. It must stop even when
    actions tie.
    """
    raise NotImplementedError


def optimal_values(p: ndarray, r: ndarray, gamma: float, error: float) -> ndarray:
    """Value iteration. Return values that are guaranteed to be within `error` of V* everywhere.

    `error` bounds the distance from V*, which is not the same as the change in the last sweep.
    """
    raise NotImplementedError


def deadline_policy(p: ndarray, r: ndarray, gamma: float, horizon: int) -> ndarray:
    """The best actions when everything stops after `horizon` steps: integers, (horizon, S).

    Row t gives the action for each state at time t, when `horizon − t` steps remain.
    Break ties as you like.
    """
    raise NotImplementedError


def discounted_visits(policy: ndarray, p: ndarray, start: ndarray, gamma: float) -> ndarray:
    """d(s) = Σ γᵗ Pr(s_t = s), summed over t = 0, 1, 2, ..., with shape (S,).

    `start[s]` is Pr(s_0 = s). Be as exact as in `evaluate_policy`.
    """
    raise NotImplementedError
