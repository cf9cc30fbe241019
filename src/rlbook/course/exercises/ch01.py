"""Checks for the code exercises of chapter 1. The expected values are worked by hand."""

import numpy as np

from rlbook.course.exercise import Exercise, call

# The chapter's machine. States: good, worn. Actions: run, repair.
P = np.array([[[0.5, 0.5], [1, 0]], [[0, 1], [1, 0]]])
R = np.array([[4.0, 0], [1, 0]])
# Three states in a row. Action 0 stays and pays 1.5, 0 or 5; action 1 moves right and pays −1.
P_ROW = np.stack([np.eye(3), np.eye(3)[[1, 2, 2]]], axis=1)
R_ROW = np.array([[1.5, -1], [0, -1], [5, -1]])

EXERCISES = [
    Exercise(
        "1.6",
        call([1, 2, 4], gamma=0.5).gives(3.0),
        call([0, 0, -10], gamma=0.9).gives(-8.1),
        call([7, 3], gamma=0.0).gives(7.0),
        call([1, 1, 1], gamma=0.9).gives(
            2.71, {"`index` finds the first of equal rewards: use `enumerate`.": 3}
        ),
        mistakes={
            "The rewards are added with no discount.": lambda rewards, gamma: sum(rewards),
            "The first reward is discounted too.": lambda rewards, gamma: sum(
                gamma ** (t + 1) * r for t, r in enumerate(rewards)
            ),
            "The early rewards are discounted, not the late ones.": lambda rewards, gamma: sum(
                gamma**t * r for t, r in enumerate(reversed(rewards))
            ),
        },
        hint="Work from the last reward to the first, with G = r + γG.",
    ),
    Exercise(
        "1.7",
        call(np.array([[6.0, 3], [2, 3]]), P, R, gamma=0.5).gives([[6.25, 3], [2.5, 3]]),
        call(np.array([[1.0, 0], [-4, -2], [0, 10]]), P_ROW, R_ROW, gamma=0.9).gives(
            [[2.4, -2.8], [-1.8, 8], [14, 8]]
        ),
        mistakes={
            "The maximum comes after the average over next states, so the next action is chosen "
            "before the next state is seen.": lambda Q, p, r, gamma: r + gamma * (p @ Q).max(-1),
            "The next state's actions are averaged; take the best.": lambda Q, p, r, gamma: (
                r + gamma * p @ Q.mean(-1)
            ),
            "The discount is missing.": lambda Q, p, r, gamma: r + p @ Q.max(-1),
        },
        hint="First find each state's best value, shape (S,). Then `p @` averages it over s′.",
    ),
    Exercise(
        "1.8",
        call(np.zeros(2), P, R, gamma=0.5).gives([4, 2]),
        call(np.array([4.0, 2]), P, R, gamma=0.5).gives([5.5, 2.75]),
        call(np.array([0.0, 10, 20]), P_ROW, R_ROW, gamma=0.5).gives([4, 9, 15]),
        call(np.array([-10.0, -20, -30]), P_ROW, R_ROW, gamma=0.9).gives(
            [-7.5, -18, -22],
            {"A maximum that starts at 0 fails when every value is negative.": [0, 0, 0]},
        ),
        mistakes={
            "Every state was updated from the old table.": lambda V, p, r, gamma: np.max(
                r + gamma * p @ V, axis=-1
            ),
        },
        hint="Loop over s. `r[s] + gamma * p[s] @ V` is that state's row of action values.",
    ),
]
