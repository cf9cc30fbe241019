"""Assignment 5: policy gradients. README.md has the tasks; `rlbook check` checks them.

Returns are data, so they are NumPy arrays with one entry for each of T steps. Whatever needs a
gradient is a PyTorch tensor, with a batch of B steps and A actions. No function changes its
arguments. An array of rewards or returns may hold integers.
"""

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor


# From rlbook.rules.returns
def reward_to_go(r: ndarray, gamma: float) -> ndarray:
    """G_t, the discounted sum of the rewards from step t on, for each step of one episode."""
    G, future = np.zeros(r.shape), 0.0
    for t in reversed(range(len(r))):
        G[t] = future = r[t] + gamma * future
    return G


# From rlbook.rules.returns
def episode_return(r: ndarray, gamma: float) -> float:
    """G_0, the discounted return of the whole episode."""
    return reward_to_go(r, gamma)[0]


def categorical_log_prob(logits: Tensor, a: Tensor) -> Tensor:
    """log π(a|s) of each action taken, where π is the softmax of the logits: (B, A), (B,) to (B,).

    It and its gradient must stay finite for logits as far apart as 200.
    """
    return torch.log_softmax(logits, dim=-1).gather(-1, a.unsqueeze(-1)).squeeze(-1)


def categorical_entropy(logits: Tensor) -> Tensor:
    """The entropy of each row's policy, in natural units: (B, A) to (B,).

    It and its gradient must stay finite for logits as far apart as 200.
    """
    log_pi = torch.log_softmax(logits, dim=-1)
    return -(log_pi.exp() * log_pi).sum(dim=-1)


# From rlbook.rules.objectives
def policy_gradient_loss(log_prob: Tensor, weight: Tensor) -> Tensor:
    """The number whose gradient is −Σ weight · ∇log π: a sum, not a mean. Both are (B,).

    No gradient may flow into `weight`, which can come from a critic.
    """
    return -(weight.detach() * log_prob).sum(dim=-1)


# From rlbook.rules.objectives
def standardise(x: Tensor) -> Tensor:
    """(x − mean)/(std + 1e-8), where the variance divides by B, not B − 1. (B,) to (B,)."""
    centred = x - x.mean(dim=-1, keepdim=True)
    variance = (centred * centred).mean(dim=-1, keepdim=True)
    return centred / (variance.sqrt() + 1e-8)


def leave_one_out(returns: ndarray) -> ndarray:
    """Each of N episodes' returns, less the mean of the other N − 1: a baseline with no bias.

    A lone episode has no others, and keeps its return.
    """
    return returns - (returns.sum() - returns) / max(len(returns) - 1, 1)


def table_gradient(logits: ndarray, s: ndarray, a: ndarray, r: ndarray, gamma: float) -> ndarray:
    """One episode's unbiased estimate of ∇J: Σ_t γᵗ G_t ∇log π(a_t|s_t), with shape (S, A).

    π(·|s) is the softmax of `logits[s]`, and the gradient is with respect to `logits`. `s`, `a`
    and `r` have one entry a step. Work out the derivative by hand.
    """
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    policy = weights / weights.sum(axis=-1, keepdims=True)
    gradient = np.zeros(logits.shape)
    for t, G in enumerate(reward_to_go(r, gamma)):
        score = np.eye(logits.shape[-1])[a[t]] - policy[s[t]]
        gradient[s[t]] += gamma**t * G * score
    return gradient


# From rlbook.rules.returns
def n_step_return(
    r: ndarray, next_value: ndarray, terminal: ndarray, time_limit: ndarray, gamma: float, n: int
) -> ndarray:
    """For each step t of a rollout: up to n discounted rewards, then the value of what is left.

    The rollout may hold several episodes. `next_value[t]` is V of the state that step t really
    led to. The sum stops early at the end of an episode or of the rollout, and takes that step's
    `next_value`, unless it is terminal. The flags are Boolean; if both are true, it is terminal.
    """
    G = r + gamma * np.where(terminal, 0.0, next_value)
    ended = terminal | time_limit
    for _ in range(min(n, len(r)) - 1):  # Each pass looks one step further ahead.
        G[:-1] = np.where(ended[:-1], G[:-1], r[:-1] + gamma * G[1:])
    return G
