"""Assignment 5: policy gradients. README.md has the tasks; `rlbook check` checks them.

Returns are data, so they are NumPy arrays with one entry for each of T steps. Whatever needs a
gradient is a PyTorch tensor, with a batch of B steps and A actions. No function changes its
arguments. An array of rewards or returns may hold integers.
"""

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor


def reward_to_go(r: ndarray, gamma: float) -> ndarray:
    """G_t, the discounted sum of the rewards from step t on, for each step of one episode."""
    raise NotImplementedError


def episode_return(r: ndarray, gamma: float) -> float:
    """G_0, the discounted return of the whole episode."""
    raise NotImplementedError


def categorical_log_prob(logits: Tensor, a: Tensor) -> Tensor:
    """log π(a|s) of each action taken, where π is the softmax of the logits: (B, A), (B,) to (B,).

    It and its gradient must stay finite for logits as far apart as 200.
    """
    raise NotImplementedError


def categorical_entropy(logits: Tensor) -> Tensor:
    """The entropy of each row's policy, in natural units: (B, A) to (B,).

    It and its gradient must stay finite for logits as far apart as 200.
    """
    raise NotImplementedError


def policy_gradient_loss(log_prob: Tensor, weight: Tensor) -> Tensor:
    """The number whose gradient is −Σ weight · ∇log π: a sum, not a mean. Both are (B,).

    No gradient may flow into `weight`, which can come from a critic.
    """
    raise NotImplementedError


def standardise(x: Tensor) -> Tensor:
    """(x − mean)/(std + 1e-8), where the variance divides by B, not B − 1. (B,) to (B,)."""
    raise NotImplementedError


def leave_one_out(returns: ndarray) -> ndarray:
    """Each of N episodes' returns, less the mean of the other N − 1: a baseline with no bias.

    A lone episode has no others, and keeps its return.
    """
    raise NotImplementedError


def table_gradient(logits: ndarray, s: ndarray, a: ndarray, r: ndarray, gamma: float) -> ndarray:
    """One episode's unbiased estimate of ∇J: Σ_t γᵗ G_t ∇log π(a_t|s_t), with shape (S, A).

    π(·|s) is the softmax of `logits[s]`, and the gradient is with respect to `logits`. `s`, `a`
    and `r` have one entry a step. Work out the derivative by hand.
    """
    raise NotImplementedError


def n_step_return(
    r: ndarray, next_value: ndarray, terminal: ndarray, time_limit: ndarray, gamma: float, n: int
) -> ndarray:
    """For each step t of a rollout: up to n discounted rewards, then the value of what is left.

    The rollout may hold several episodes. `next_value[t]` is V of the state that step t really
    led to. The sum stops early at the end of an episode or of the rollout, and takes that step's
    `next_value`, unless it is terminal. The flags are Boolean; if both are true, it is terminal.
    """
    raise NotImplementedError
