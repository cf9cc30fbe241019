"""Checks for the code exercises of chapter 5. The expected values are worked by hand."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from rlbook.course.exercise import Exercise, call, scenario

# State 0 leads to state 1, which pays 4 and ends. The later step comes first in the data.
CHAIN = [(1, 0, 4.0, 0, True), (0, 0, 0.0, 1, False)]
TABLE = np.array([[0.0, 6], [-2, 2]])


def _synced(sync: Callable[..., Any], tau: float, then_add: float = 0) -> dict[str, list[float]]:
    """Each network's weight and bias after a sync, and after the online one has moved on."""
    nets = {"target": torch.nn.Linear(1, 1), "online": torch.nn.Linear(1, 1)}
    for net, (weight, bias) in zip(nets.values(), [(0.0, 4.0), (8.0, 0.0)], strict=True):
        net.load_state_dict({"weight": torch.tensor([[weight]]), "bias": torch.tensor([bias])})
    sync(nets["target"], nets["online"], tau)
    with torch.no_grad():
        for parameter in nets["online"].parameters():
            parameter.add_(then_add)
    return {name: [p.item() for p in net.parameters()] for name, net in nets.items()}


EXERCISES = [
    Exercise(
        "5.6",
        scenario(
            "a target with weight and bias (0, 4), an online network with (8, 0), and tau=0.25",
            lambda f: _synced(f, 0.25),
        ).gives(
            {"target": [2, 3], "online": [8, 0]},
            {
                "τ is the share of the online network.": {"target": [6, 1], "online": [8, 0]},
                "The target did not change: write into its tensors, with copy_.": {
                    "target": [0, 4],
                    "online": [8, 0],
                },
                "That is a copy, whatever τ is.": {"target": [8, 0], "online": [8, 0]},
            },
        ),
        scenario(
            "the same with tau=1, after which the online network's weight and bias gain 1",
            lambda f: _synced(f, 1.0, then_add=1),
        ).gives(
            {"target": [8, 0], "online": [9, 1]},
            {"The two networks share their storage.": {"target": [9, 1], "online": [9, 1]}},
        ),
        hint="Under torch.no_grad(), go through the two networks' parameters() in pairs.",
    ),
    Exercise(
        "5.7",
        call(np.zeros((2, 1)), CHAIN, gamma=0.5, rounds=1).gives(
            [[0], [4]], {"A round's labels must all come from the old table.": [[2], [4]]}
        ),
        call(np.zeros((2, 1)), CHAIN, gamma=0.5, rounds=3).gives(
            [[2], [4]],
            {
                "Each round starts from the table of the round before.": [[0], [4]],
                "A terminal state has no future.": [[2], [5]],
            },
        ),
        call(TABLE, [(0, 0, 1.0, 1, False), (0, 0, 8.0, 1, True)], gamma=0.5, rounds=1).gives(
            [[5, 6], [-2, 2]],
            {
                "An entry with no data keeps its value.": [[5, 0], [0, 0]],
                "An entry becomes the mean of its labels, not the last.": [[8, 6], [-2, 2]],
                "An entry becomes the mean of its labels, not their sum.": [[10, 6], [-2, 2]],
                "A label uses the best next action.": [[4, 6], [-2, 2]],
            },
        ),
        # The labels are 1, 1 and −2.
        call(
            TABLE - 4, [(0, 1, r, 1, False) for r in (1.5, 1.5, -1.5)], gamma=0.25, rounds=1
        ).gives(
            [[-4, 0], [-6, -2]],
            {
                "A mean of 0 does not show that an entry has no data.": [[-4, 2], [-6, -2]],
                "A step that occurs twice counts twice.": [[-4, -0.5], [-6, -2]],
                "A maximum that starts at 0 fails when every value is negative.": [
                    [-4, 0.5],
                    [-6, -2],
                ],
            },
        ),
        hint="In each round, add up each entry's labels and count them. Then divide.",
    ),
]
