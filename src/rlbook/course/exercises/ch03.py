"""Checks for the code exercises of chapter 3. The expected values are worked by hand."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from rlbook.course.exercise import Exercise, call, scenario

W, S = np.array([[1.0, 0], [0, 2]]), np.array([1.0, 1])
W_THREE = np.array([[1.0, -2], [-3, 1], [-1, -1]])  # Its action values at S are −1, −2 and −2.


def _loss_and_gradient(
    naive_loss: Callable[..., Any], ends: list[bool], gamma: float = 0.5
) -> dict[str, Any]:
    """The predictions are 1 and 4, the rewards 1 and 0, and the best next values 2 and 3."""
    net = torch.nn.Linear(2, 2, bias=False)
    net.weight.data = torch.tensor(W, dtype=torch.float32)
    s, s_next = torch.tensor([[[1.0, 1], [0, 2]], [[0, 1], [3, 0]]])
    a, r, terminal = torch.tensor([0, 1]), torch.tensor([1.0, 0]), torch.tensor(ends)
    loss = naive_loss(net, s, a, r, s_next, terminal, gamma)
    if not isinstance(loss, torch.Tensor) or loss.numel() != 1:
        raise TypeError(
            "The loss must be a tensor that holds one number: the mean, with no item()."
        )
    loss.backward()
    return {"loss": loss.item(), "gradient": net.weight.grad}


EXERCISES = [
    Exercise(
        "3.6",
        call(W, S, 0, 1.0, np.array([1.0, 0]), terminal=False, gamma=0.5, lr=0.2).gives(
            [[1.1, 0.1], [0, 2]],
            {
                "The step goes the wrong way: δ is y − Q.": [[0.9, -0.1], [0, 2]],
                "Only the row of the action taken should move.": [[1.1, 0.1], [0.1, 2.1]],
                "That is the full gradient: hold the target constant.": [[1.05, 0.1], [0, 2]],
            },
        ),
        call(W, np.array([2.0, 0]), 0, 1.0, np.array([0.0, 3]), False, 0.5, 0.1).gives(
            [[1.4, 0], [0, 2]],
            {
                "The target takes the best next action, not the same one.": [[0.8, 0], [0, 2]],
                "The step is α δ times the gradient, which is s.": [[1.2, 0.2], [0, 2]],
            },
        ),
        call(W, S, 1, 1.0, S, terminal=True, gamma=0.25, lr=0.5).gives(
            [[1, 0], [-0.5, 1.5]], {"A terminal state has no future.": [[1, 0], [-0.25, 1.75]]}
        ),
        call(W_THREE, np.array([1.0, 0]), 2, 1.0, S, False, 0.9, 0.1).gives(
            [[1, -2], [-3, 1], [-0.89, -1]],
            {
                "A maximum that starts at 0 fails when every value is negative.": [
                    [1, -2],
                    [-3, 1],
                    [-0.8, -1],
                ]
            },
            hint="The next state's action values are w @ s_next, one for each row of w. Discount "
            "the best of them by γ.",
        ),
        hint="Form y from (w @ s_next).max(), add lr · (y − w[a] @ s) · s to w[a], and return w.",
    ),
    Exercise(
        "3.7",
        scenario(
            "a linear network and two transitions, with predictions 1 and 4 and targets 2 and 1.5",
            lambda f: _loss_and_gradient(f, ends=[False, False]),
        ).gives(
            {"loss": 3.625, "gradient": [[-1, -1], [0, 5]]},
            {
                "The gradient flows through the target: use torch.no_grad().": {
                    "loss": 3.625,
                    "gradient": [[-4.75, -1], [0, 5.5]],
                },
                "Shapes (B,) and (B, 1) have broadcast to (B, B).": {
                    "loss": 2.875,
                    "gradient": [[-0.75, -0.75], [0, 4.5]],
                },
                "The squared errors are summed, not averaged.": {
                    "loss": 7.25,
                    "gradient": [[-2, -2], [0, 10]],
                },
            },
        ),
        scenario(
            "the same, but the second transition is terminal, so its target is 0",
            lambda f: _loss_and_gradient(f, ends=[False, True]),
        ).gives(
            {"loss": 8.5, "gradient": [[-1, -1], [0, 8]]},
            {"A terminal state has no future.": {"loss": 3.625, "gradient": [[-1, -1], [0, 5]]}},
        ),
        scenario(
            "the same, but γ = 0.9 and only the first is terminal, so the targets are 1 and 2.7",
            lambda f: _loss_and_gradient(f, ends=[True, False], gamma=0.9),
        ).gives(
            {"loss": 0.845, "gradient": [[0, 0], [0, 2.6]]},
            {
                "The reward of the last step still counts.": {
                    "loss": 1.345,
                    "gradient": [[1, 1], [0, 2.6]],
                }
            },
            hint="The target is r + γ max Q(s′, ·), or r alone at a terminal state.",
        ),
        hint="Take the maximum along the last axis, and pick out Q(s, a) with gather.",
    ),
]
