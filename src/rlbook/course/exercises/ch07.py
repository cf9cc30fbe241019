"""Checks for the code exercises of chapter 7. The expected values are worked by hand."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from rlbook.course.exercise import Exercise, call, scenario


def _gradient(
    loss: Callable[..., Any], odds: float, a: list[int], r: list[float], gamma: float
) -> Any:
    """The gradient for action 1's logit at each step, which is −weight·(a − p)."""
    logits = torch.tensor([[1.0, odds]] * len(a)).log().requires_grad_()
    loss(logits, torch.tensor(a), torch.tensor(r), gamma).backward()
    assert logits.grad is not None
    return logits.grad[:, 1]


EXERCISES = [
    Exercise(
        "7.6",
        call(np.log([1.0, 3.0]), 0).gives(
            [0.75, -0.75],
            {
                "The sign is reversed: the score makes the action more likely.": [-0.75, 0.75],
                "That is the gradient of π(a), not of its logarithm.": [0.1875, -0.1875],
                "The other actions' logits have a gradient too.": [0.75, 0],
            },
        ),
        call(np.log([1.0, 2.0, 5.0]), 1).gives([-0.125, 0.75, -0.625]),
        call(np.array([1000.0, 1000.0]), 1).gives(
            [-0.5, 0.5], hint="exp(1000) overflows. Subtract the largest logit first."
        ),
        call(np.array([-1000, -1000, 1000, 1000 - np.log(3)]), 0).gives(
            [1, 0, -0.75, -0.25],
            hint="Subtract the largest logit. Any other shift can overflow, and clipping changes "
            "π.",
        ),
        hint="log π(a) is logits[a] − log Σ exp(logits). Differentiate each term.",
    ),
    Exercise(
        "7.7",
        scenario(
            "actions 1, 0, 1 at even odds, rewards 2, 4, 8 and γ = 0.5: action 1's gradients",
            lambda f: _gradient(f, 1, [1, 0, 1], [2.0, 4, 8], 0.5),
        ).gives(
            [-3, 2, -1],
            {
                "The factor γᵗ is missing.": [-3, 4, -4],
                "Every step is weighted by the whole return.": [-3, 3, -3],
                "Each step is weighted by its own reward alone.": [-1, 1, -1],
                "The sign is reversed: an optimiser goes downhill.": [3, -2, 1],
                "The steps are averaged, where the theorem adds them.": [-1, 2 / 3, -1 / 3],
            },
        ),
        scenario(
            "actions 0, 1 where π(1) = 0.75, rewards −1, 6 and γ = 0.9: action 1's gradients",
            lambda f: _gradient(f, 3, [0, 1], [-1.0, 6], 0.9),
        ).gives([3.3, -1.35]),
        hint="Return −Σ γᵗ·G_t·log π(a_t|s_t), and take log_softmax along the last axis.",
    ),
]
