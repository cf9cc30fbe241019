"""Checks for the code exercises of chapter 6. The expected values are worked by hand."""

import numpy as np
import torch

from rlbook.course.exercise import Exercise, call

R = torch.tensor([1.0, -1])
ONLINE = torch.tensor([[1.0, 3, 2], [-2, -6, -8]])
TARGET = torch.tensor([[2.0, 1, 4], [-4, -1, -3]])

EXERCISES = [
    Exercise(
        "6.6",
        call(R, ONLINE, TARGET, torch.tensor([False, False]), gamma=0.5).gives(
            [1.5, -3],
            {
                "That is DQN: the target network both chooses and values.": [3, -1.5],
                "The online network both chooses and values.": [2.5, -2],
                "The roles are swapped: the online network should choose.": [2, -4],
                "Shapes (B,) and (B, 1) have broadcast to (B, B).": [[1.5, -0.5], [-1, -3]],
            },
        ),
        call(R, ONLINE, TARGET, torch.tensor([False, True]), gamma=0.5).gives(
            [1.5, -1],
            {
                "A terminal state has no future.": [1.5, -3],
                "The reward of the last step still counts.": [1.5, 0],
            },
        ),
        call(R, TARGET, ONLINE + 3, torch.tensor([False, False]), gamma=0.9).gives(
            [5.5, -3.7],
            hint="Use the target network's value of the chosen action, whether it is the higher "
            "or the lower of the two, and discount it by γ.",
        ),
        hint="Take the argmax of q_online along the last axis, and gather from q_target.",
    ),
    Exercise(
        "6.7",
        call(np.array([5.0, 6]), [2.0, 4], gamma=0.5).gives(
            1.5,
            {
                "The sign is reversed: take the return from the prediction.": -1.5,
                "The returns are not discounted.": 0.5,
                "The gaps are summed, not averaged.": 3.0,
            },
        ),
        call(np.array([5.0, 6]), [2.0, 4, 8, 16], gamma=0.5).gives(
            -4.5, {"The rewards beyond the time limit count too.": 1.5}
        ),
        # The returns are 9.1, 9 and 10.
        call(np.array([1.0, 9, 3.1]), [1.0, 0, 10], gamma=0.9).gives(
            -5, {"That is the median of the gaps. Take their mean.": -6.9}
        ),
        hint="Find G = r + γG backwards over all the rewards, then keep the first len(predicted).",
    ),
]
