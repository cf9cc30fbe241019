"""The rules, each on cases worked by hand."""

from typing import Any

import numpy as np

from rlbook.course.assignments.scripted import (
    DRAWS,
    INTEGERS,
    NO_FUTURE,
    ONE_ACTION,
    near_shares,
    shares,
)
from rlbook.course.exercise import (
    ANYTHING,
    Exercise,
    call,
    changed_arguments,
    satisfies,
    scenario,
)

Q_NEXT = np.array([2.0, 8, -1])
EPISODES = [
    (np.array([0, 1, 0]), np.array([1.0, 2, 4])),
    (np.array([1, 2]), np.array([6.0, 10])),
]


def choices(q: list[float], eps: float) -> Any:
    def probe(choose_action: Any) -> list[float]:
        rng = np.random.default_rng(0)
        return shares(lambda: choose_action(np.array(q, float), eps, rng), len(q))

    return scenario(f"the share of each action in {DRAWS:,} calls with q={q}, eps={eps}", probe)


def changes_its_row(choose_action: Any) -> bool:
    q, rng = np.array([0.0, -1, 0]), np.random.default_rng(0)
    for _ in range(20):
        choose_action(q, 0.5, rng)
    return q.tolist() != [0, -1, 0]


EXERCISES = [
    Exercise(
        "step_towards",
        call(2.0, 10.0, 0.25).gives(
            4,
            {
                "It steps away from the target.": 0,
                "This is the change. Return the new estimate.": 2,
                "It closes a share 1 − α of the gap.": 8,
                "It adds α times the target, not α times the gap.": 4.5,
            },
        ),
        call(3.0, -5.0, 0.1).gives(2.2),
        hint="estimate + α (y − estimate).",
    ),
    Exercise(
        "episode_returns",
        call(np.array([1.0, 2, 5]), 0.8).gives(
            [5.8, 6, 5],
            {
                "The returns are in reverse order.": [5, 6, 5.8],
                "The rewards are not discounted.": [8, 7, 5],
                "Each reward is discounted from step 0, not from step t.": [5.8, 4.8, 3.2],
                "It sums the past. A return sums the future.": [1, 2.8, 7.24],
                "A step's own reward is not discounted.": [4.64, 4.8, 4],
            },
        ),
        call(np.array([0, 0, -1]), 0.5).gives(
            [-0.25, -0.5, -1], {"The result is an array of integers, which rounds.": [0, 0, -1]}
        ),
        call(np.array([3.0, 4]), 0.0).gives([3, 4]),
        changed_arguments(np.array([1.0, 2, 5]), 0.8),
        points=2,
        hint="Work back from the end: G_t = r_t + γ G_{t+1}.",
    ),
    Exercise(
        "first_visit_values",
        # The returns are 3, 4, 4 in the first episode and 11, 10 in the second.
        call(EPISODES, 4, 0.5).gives(
            [3, 7.5, 10, 0],
            {
                "Every visit counts here. Only the first in each episode should.": [
                    3.5,
                    7.5,
                    10,
                    0,
                ],
                "It keeps the last visit in an episode, not the first.": [4, 7.5, 10, 0],
                "Divide by the episodes that visit the state, not by all.": [1.5, 7.5, 5, 0],
                "The returns are summed but not averaged.": [3, 15, 10, 0],
                "Forget which states were visited when an episode ends.": [3, 4, 10, 0],
            },
        ),
        call([(np.array([1, 1]), np.array([-1.0, -5]))] * 3, 2, 0.8).gives([0, -5]),
        changed_arguments(EPISODES, 4, 0.5),
        call([(np.array([0, 1]), np.array([1, 1]))], 2, 0.25).gives([1.25, 1], hint=INTEGERS),
        points=3,
        hint="Keep a total and a count for each state. A count of 0 gives the value 0.",
    ),
    Exercise(
        "choose_action",
        choices([-3, -1, -2], 0.0).gives(
            [0, 1, 0],
            {
                "It takes the worst action.": [1, 0, 0],
                "It explores with probability 1 − ε.": near_shares(1 / 3, 1 / 3, 1 / 3),
            },
        ),
        choices([0, 0, 5, 0], 1.0).gives(
            near_shares(0.25, 0.25, 0.25, 0.25),
            {
                ONE_ACTION: satisfies("", lambda got: 1 in got),
                "Exploring includes the best action.": [ANYTHING, ANYTHING, 0, ANYTHING],
                "The last action never comes up: `integers(n)` excludes n.": [ANYTHING] * 3 + [0],
            },
        ),
        choices([1, 4, 2], 0.3).gives(near_shares(0.1, 0.8, 0.1)),
        choices([7, 3, 7, 7], 0.0).gives(
            near_shares(1 / 3, 0, 1 / 3, 1 / 3),
            {"`argmax` gives every tie to the first action.": [1, 0, 0, 0]},
        ),
        scenario("whether 20 calls change q", changes_its_row).gives(
            False, hint="`q` is a row of the agent's table. `+=` and `shuffle` change it in place."
        ),
        points=3,
        hint="Draw once to decide whether to explore, and again for the action, both from `rng`.",
    ),
    Exercise(
        "td_target",
        call(1.0, 10.0, False, 0.9).gives(
            10,
            {
                "The future is not discounted.": 11,
                "The reward is discounted too.": 9.9,
                "The flag is the wrong way round: this step is not terminal.": 1,
            },
        ),
        call(2.0, 10.0, True, 0.9).gives(2, {NO_FUTURE: 11, "The last reward still counts.": 0}),
        call(-1.0, -4.0, False, 0.25).gives(-2),
        hint="y = r + γ v_next, or r alone at a terminal state.",
    ),
    Exercise(
        "q_learning_target",
        call(1.0, Q_NEXT, False, 0.9).gives(
            8.2,
            {
                "It uses the best action's number, not its value.": 1.9,
                "It averages the next values.": 3.7,
                "The future is not discounted.": 9,
            },
        ),
        call(1.0, Q_NEXT, True, 0.9).gives(1, {NO_FUTURE: 8.2}),
        call(0.0, np.array([-4.0, -8]), False, 0.25).gives(-1),
        changed_arguments(1.0, Q_NEXT, True, 0.9),
        changed_arguments(1.0, Q_NEXT, False, 0.9),
        points=2,
        hint="The value of what comes next is the largest entry of q_next.",
    ),
    Exercise(
        "expected_sarsa_target",
        # The chances are 0.1, 0.8 and 0.1, so the expected next value is 6.5.
        call(1.0, Q_NEXT, 0.3, False, 0.9).gives(
            6.85,
            {
                "This is Q-learning's target: exploring is left out.": 8.2,
                "Exploring can pick the best action too.": 1 + 0.9 * 5.75,
                "The best action also gets its ε/A from exploring.": 1 + 0.9 * 5.7,
                "ε and 1 − ε are swapped.": 1 + 0.9 * 4.5,
            },
        ),
        call(1.0, Q_NEXT, 0.3, True, 0.9).gives(1, {NO_FUTURE: 6.85}),
        call(0.0, np.array([-4.0, -4, -8, -8]), 0.5, False, 0.8).gives(
            -4, hint="Tied best actions share the chance 1 − ε between them."
        ),
        changed_arguments(1.0, Q_NEXT, 0.3, True, 0.9),
        changed_arguments(1.0, Q_NEXT, 0.3, False, 0.9),
        points=2,
        hint="Each action has the chance ε/A, and the best has 1 − ε more.",
    ),
]
