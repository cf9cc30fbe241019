"""Checks for the code exercises of chapter 2. The expected values are worked by hand."""

import numpy as np

from rlbook.course.exercise import Exercise, call

TABLE = np.array([[0.0, 2], [-4, -8]])

EXERCISES = [
    Exercise(
        "2.6",
        call(np.array([1.0, 5, 2, 3]), eps=0.4).gives(
            [0.1, 0.7, 0.1, 0.1],
            {
                "A random action may be the best one too.": [0.4 / 3, 0.6, 0.4 / 3, 0.4 / 3],
                "The best action also gets its share of ε.": [0.1, 0.6, 0.1, 0.1],
            },
        ),
        call(np.array([-1.0, -3, -1, -2]), eps=0.2).gives(
            [0.45, 0.05, 0.45, 0.05],
            {
                "A tie always goes to the first action.": [0.85, 0.05, 0.05, 0.05],
                "Tied actions must divide 1 − ε between them.": [0.85, 0.05, 0.85, 0.05],
            },
        ),
        call(np.zeros(5), eps=0.0).gives([0.2] * 5),
        call(np.array([0.0, 2, 1]), eps=0.3).gives([0.1, 0.8, 0.1]),
        hint="Give each action ε / len(q), then share 1 − ε among those equal to q.max().",
    ),
    Exercise(
        "2.7",
        call(0.9, low=-2, high=2, bins=4).gives(2, {"Round down, not to the nearest.": 3}),
        call(-0.1, low=-2, high=2, bins=8).gives(3),
        call(14.5, low=10, high=15, bins=5).gives(4, {"Multiply by bins, not bins − 1.": 3}),
        call(11.5, low=10, high=15, bins=5).gives(
            1, {"Measure x from low, which need not be −high.": 4}
        ),
        call(2.0, low=-2, high=2, bins=4).gives(3, {"The last bin is number bins − 1.": 4}),
        call(9.5, low=-2, high=2, bins=4).gives(3, {"Above the range, use the last bin.": 11}),
        call(-7.0, low=-2, high=2, bins=4).gives(0, {"Below the range, use the first bin.": -5}),
        hint="Find how far along the range x lies, multiply by bins, round down, and then clip.",
    ),
    Exercise(
        "2.8",
        call(TABLE, [(0, 1, 1.0, 1, False, False)], lr=0.5, gamma=0.75).gives(
            [[0, 0], [-4, -8]],
            {
                "The step goes towards y: add α (y − Q), not α y.": [[0, 1], [-4, -8]],
                "The next state's best value is −4, but the target took it as 0.": [
                    [0, 1.5],
                    [-4, -8],
                ],
            },
        ),
        call(TABLE, [(0, 1, 1.0, 1, True, False)], lr=0.5, gamma=0.5).gives(
            [[0, 1.5], [-4, -8]], {"A terminal state has no future.": [[0, 0.5], [-4, -8]]}
        ),
        call(TABLE, [(0, 1, 1.0, 1, False, True)], lr=0.5, gamma=0.5).gives(
            [[0, 0.5], [-4, -8]], {"A time limit is not a terminal state.": [[0, 1.5], [-4, -8]]}
        ),
        call(
            TABLE, [(1, 1, 8.0, 0, True, True), (0, 0, 0.0, 1, False, False)], lr=1.0, gamma=0.25
        ).gives(
            [[2, 2], [-4, 8]],
            {"Each step must see the updates made before it.": [[-1, 2], [-4, 8]]},
        ),
        hint="For each step, form y from Q[s_next].max(), then move Q[s, a] towards it. Return Q.",
    ),
]
