"""Assignment 6: PPO. README.md has the tasks; `rlbook check` checks them.

Advantages and statistics are data, so they are NumPy arrays. Whatever needs a gradient is a
PyTorch tensor, with a batch of B steps and actions of n real parts. No function changes its
arguments.
"""

import math

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor


# From rlbook.rules.returns
def gae(
    r: ndarray,
    value: ndarray,
    next_value: ndarray,
    terminal: ndarray,
    time_limit: ndarray,
    gamma: float,
    lam: float,
) -> ndarray:
    """The generalised advantage Â_t of each step of a rollout. Every array has shape (T,).

    The rollout may hold several episodes. `value[t]` is V(s_t), and `next_value[t]` is V of the
    state that step t really led to. The flags are Boolean; if both are true, it is terminal.
    `r` may hold integers.
    """
    delta = r + gamma * np.where(terminal, 0.0, next_value) - value
    carry = np.where(terminal | time_limit, 0.0, gamma * lam)
    advantage, future = np.zeros(r.shape), 0.0
    for t in reversed(range(len(r))):
        advantage[t] = future = delta[t] + carry[t] * future
    return advantage


# From rlbook.rules.objectives
def probability_ratio(log_prob: Tensor, old_log_prob: Tensor) -> Tensor:
    """ρ = π(a|s)/π_old(a|s), with shape (B,). It must work for log-probabilities near −200."""
    return (log_prob - old_log_prob).exp()


# From rlbook.rules.objectives
def clipped_objective(ratio: Tensor, advantage: Tensor, clip_range: float) -> Tensor:
    """PPO's objective, averaged over the batch: one number, which the loop will maximise."""
    clipped = ratio.clamp(1 - clip_range, 1 + clip_range)
    return torch.minimum(ratio * advantage, clipped * advantage).mean(dim=-1)


# From rlbook.rules.objectives
def approximate_kl(ratio: Tensor) -> Tensor:
    """The mean of ρ − 1 − log ρ, which estimates KL(π_old ‖ π) and is never negative."""
    return (ratio - 1 - ratio.log()).mean(dim=-1)


# From rlbook.rules.distributions
def gaussian_log_prob(mean: Tensor, log_std: Tensor, a: Tensor) -> Tensor:
    """The log-density of each action, whose parts are independent normals: three (B, n) to (B,)."""
    z = (a - mean) / log_std.exp()
    return (-0.5 * z * z - log_std - 0.5 * math.log(2 * math.pi)).sum(dim=-1)


# From rlbook.rules.distributions
def gaussian_entropy(mean: Tensor, log_std: Tensor) -> Tensor:
    """The entropy of each row's policy, in natural units: two (B, n) to (B,)."""
    return (log_std + 0.5 * math.log(2 * math.pi * math.e)).sum(dim=-1)


def gaussian_kl(old_mean: Tensor, old_log_std: Tensor, mean: Tensor, log_std: Tensor) -> Tensor:
    """The exact KL(π_old ‖ π) = E_old[log π_old − log π] of each row: four (B, n) to (B,)."""
    spread = (2 * old_log_std).exp() + (old_mean - mean).square()
    return (log_std - old_log_std + spread / (2 * (2 * log_std).exp()) - 0.5).sum(dim=-1)


# From rlbook.rules.moments
def merge_moments(a: tuple, b: tuple) -> tuple:
    """The (count, mean, variance) of two sets of numbers taken together, from those of each.

    Means and variances are arrays with one entry a feature. A variance divides by the count. One
    of the counts may be 0. The answer must stay accurate when the means are near 10⁹.
    """
    (count_a, mean_a, variance_a), (count_b, mean_b, variance_b) = a, b
    count = count_a + count_b
    share = count_b / np.maximum(count, 1)
    gap = mean_b - mean_a
    within = (1 - share) * variance_a + share * variance_b
    between = share * (1 - share) * gap**2
    return count, mean_a + share * gap, within + between


class ObservationScaler:
    """Standardises each feature by the running moments of what it has been shown in training."""

    def __init__(self, obs_dim: int, clip: float = 10.0) -> None:
        """Start with nothing seen."""
        self.moments, self.clip = (0, np.zeros(obs_dim), np.ones(obs_dim)), clip

    def __call__(self, s: ndarray, training: bool) -> ndarray:
        """Scale a batch of shape (B, obs_dim): (s − mean)/√(variance + 1e-8), clipped to ±clip.

        In training, first add the batch to the moments. Otherwise leave them as they are.
        """
        if training:
            self.moments = merge_moments(self.moments, (len(s), s.mean(axis=0), s.var(axis=0)))
        _, mean, variance = self.moments
        return ((s - mean) / np.sqrt(variance + 1e-8)).clip(-self.clip, self.clip)
