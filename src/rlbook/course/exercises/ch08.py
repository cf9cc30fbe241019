"""Checks for the code exercises of chapter 8. The expected values are worked by hand."""

import numpy as np

from rlbook.course.exercise import Exercise, call

R, NEXT_VALUE = np.array([1.0, 2, 2]), np.array([2.0, 4, 8])
NEVER, MIDDLE, LAST = np.array([[0, 0, 0], [0, 1, 0], [0, 0, 1]], bool)

EXERCISES = [
    Exercise(
        "8.6",
        call(np.array([0.0, 10]), np.array([[1.0], [-3]])).gives(
            9,
            {
                "That is the plain mean. Weight each return by its score's squared length.": 5,
                "The weights are the squared lengths, not the lengths.": 7.5,
            },
        ),
        call(np.array([2.0, 4, 8]), np.array([[1.0, 2], [0, -1], [1, -1]])).gives(3.75),
        hint="Sum the squares along each row of scores, and use those as the weights of a mean.",
    ),
    Exercise(
        "8.7",
        call(R, NEXT_VALUE, LAST, NEVER, gamma=0.5, lam=0.5).gives(
            [2.375, 3.5, 2],
            {"A terminal state has no future.": [2.625, 4.5, 6]},
        ),
        call(R, NEXT_VALUE, NEVER, NEVER, gamma=0.5, lam=0.25).gives(
            [2.28125, 4.25, 6],
            {
                "λ and 1 − λ are swapped.": [3.03125, 4.75, 6],
                "Where the rollout stops, the critic takes all the weight.": [2.265625, 4.125, 5],
            },
        ),
        call(R, NEXT_VALUE, NEVER, MIDDLE, gamma=0.5, lam=0.5).gives(
            [2.5, 4, 6],
            {
                "A time limit is not a terminal state: bootstrap there.": [2, 2, 6],
                "The next episode's return has leaked back over a time limit.": [2.625, 4.5, 6],
            },
        ),
        call(R, NEXT_VALUE, MIDDLE, NEVER, gamma=0.5, lam=0.5).gives(
            [2, 2, 6],
            {"The next episode's return has leaked back over a terminal state.": [2.375, 3.5, 6]},
        ),
        call(R, NEXT_VALUE, MIDDLE, MIDDLE, gamma=0.5, lam=0.5).gives(
            [2, 2, 6], {"A terminal state has no future, even at a time limit.": [2.5, 4, 6]}
        ),
        hint="Work backwards: y = r + γ·((1 − λ)·next_value + λ·y of the next step).",
    ),
]
