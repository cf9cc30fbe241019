"""One MDP, small enough for paper, serves nearly every case.

In state 0, action 0 pays 1 and stays; action 1 pays nothing and reaches state 1 four times in five.
In state 1, action 0 pays 2 and goes to state 0 or ends, evenly; action 1 pays 15 and ends.
"""

from typing import Any

import numpy as np

from rlbook.course.assignments.scripted import INTEGERS
from rlbook.course.exercise import (
    ANYTHING,
    Exercise,
    call,
    changed_arguments,
    satisfies,
    scenario,
)
from rlbook.course.expectations import show

P = np.array([[[1, 0, 0], [0.2, 0.8, 0]], [[0.5, 0, 0.5], [0, 0, 1]], [[0, 0, 0], [0, 0, 0]]])
R = np.array([[1.0, 0], [2, 15], [0, 0]])
WHOLE_R = R.astype(int)
V = np.array([10.0, 20, 0])
MIXED = np.array([[0.75, 0.25], [0.4, 0.6], [0.5, 0.5]])
STAY = np.array([[1.0, 0], [1, 0], [1, 0]])
GO = np.array([[0.0, 1], [0, 1], [0, 1]])
START = np.array([0.6, 0.4, 0])

# Two states that lead to each other, with as many actions, so that a wrong axis raises no error.
SWAP = np.array([[[0.0, 1], [0, 1]], [[1, 0], [1, 0]]])
SWAP_R = np.array([[1.0, 3], [0, -2]])

# With γ = 0.9: V(0) = 0.9 (0.2 V(0) + 0.8 × 15) for GO, and 1 + 0.9 V(0) for STAY.
V_GO = [10.8 / 0.82, 15, 0]
V_STAY = [10, 6.5, 0]
# Under MIXED, state 0 stays with chance 0.8 and state 1 returns with chance 0.2. So
# 0.28 V(0) − 0.18 V(1) = 0.75 and −0.18 V(0) + V(1) = 9.8, whose determinant is 0.2476.
V_MIXED = [2.514 / 0.2476, 2.879 / 0.2476, 0]
# With the rewards negated, the best policy goes to state 1 and takes action 0 there.
V_COSTS = [-1.44 / 0.496, -2 - 0.45 * 1.44 / 0.496, 0]

NO_DISCOUNT = "The next state's value is not discounted."
ANY_SIZE = "This MDP has two states. Take every size from the arguments."
WRONG_AXIS = "Actions are on the last axis of Q; this works along the states."


def path(policy: Any, p: Any, r: Any, gamma: float) -> Any:
    def probe(improvement_path: Any) -> list[Any]:
        values = list(improvement_path(policy.copy(), p.copy(), r.copy(), gamma))
        # Noticing the end one round later is no mistake.
        return [v for i, v in enumerate(values) if not i or not np.allclose(v, values[i - 1])]

    return scenario(f"policy={show(policy)}, p={show(p)}, r={show(r)}, gamma={gamma}", probe)


def shared(*best: int) -> Any:
    return satisfies(
        f"chances that add up to 1 on actions {' and '.join(map(str, best))}",
        lambda row: min(row) >= 0 and np.allclose([sum(row[a] for a in best), sum(row)], 1),
    )


EXERCISES = [
    Exercise(
        "action_values",
        call(V, P, R, 0.9).gives(
            [[10, 16.2], [6.5, 15], [0, 0]],
            {
                NO_DISCOUNT: [[11, 18], [7, 15], [0, 0]],
                "The reward is discounted too.": [[9.9, 16.2], [6.3, 13.5], [0, 0]],
                "The reward is left out.": [[9, 16.2], [4.5, 0], [0, 0]],
                "It uses V(s), not the values of s′.": [[10, 9], [20, 33], [0, 0]],
            },
        ),
        call(np.array([-4.0, 8]), SWAP, SWAP_R, 0.25).gives([[3, 5], [-1, -3]]),
        changed_arguments(V, P, R, 0.9),
        call(V, P, WHOLE_R, 0.9).gives([[10, 16.2], [6.5, 15], [0, 0]], hint=INTEGERS),
        points=2,
        hint="Sum over s′, which is the last axis of p.",
    ),
    Exercise(
        "bellman_expectation",
        call(V, MIXED, P, R, 0.9).gives(
            [11.55, 11.6, 0],
            {
                "The actions are weighted equally, and not by the policy.": [13.1, 10.75, 0],
                "This is the best action's value, not the policy's.": [16.2, 15, 0],
                "The policy's chances add up to 1 already: sum, do not average.": [5.775, 5.8, 0],
            },
        ),
        call(np.array([-4.0, 8]), MIXED[:2], SWAP, SWAP_R, 0.25).gives([3.5, -2.2]),
        changed_arguments(V, MIXED, P, R, 0.9),
        call(V, MIXED, P, WHOLE_R, 0.9).gives([11.55, 11.6, 0], hint=INTEGERS),
        points=2,
        hint="Weight each action's value by π(a|s), and sum over the actions.",
    ),
    Exercise(
        "bellman_optimality",
        call(V, P, R, 0.9).gives(
            [16.2, 15, 0],
            {
                WRONG_AXIS: [10, 16.2],
                "This is the best action, not its value.": [1, 1, 0],
                "This is the worst action's value.": [10, 6.5, 0],
                "This averages over the actions.": [13.1, 10.75, 0],
            },
        ),
        call(np.array([-4.0, 8]), SWAP, SWAP_R, 0.25).gives(
            [5, -1],
            {"A maximum that starts at 0 fails when every value is negative.": [5, 0]},
        ),
        changed_arguments(V, P, R, 0.9),
        call(V, P, WHOLE_R, 0.9).gives([16.2, 15, 0], hint=INTEGERS),
        points=2,
        hint="Take the largest action value in each state, all from the V that was given.",
    ),
    Exercise(
        "evaluate_policy",
        call(STAY, P, R, 0.9).gives(
            V_STAY,
            {
                "The transition matrix is transposed: its rows are the state left.": [19, 2, 0.9],
                "This is one sweep. V^π is where the sweeps stop changing anything.": [1, 2, 0],
            },
        ),
        call(MIXED, P, R, 0.9).gives(V_MIXED, hint="Average both p and r over π(a|s)."),
        call(STAY, P, -R, 0.99).gives(
            [-100, -51.5, 0],
            hint="Sweeps converge slowly near γ = 1, and values can fall as well as rise.",
        ),
        changed_arguments(MIXED, P, R, 0.9),
        call(MIXED, P, WHOLE_R, 0.9).gives(V_MIXED, hint=INTEGERS),
        # V(0) = 1.5 + 0.25 V(1) and V(1) = −1.2 + 0.25 V(0).
        call(MIXED[:2], SWAP, SWAP_R, 0.25).gives([1.28, -0.88], hint=ANY_SIZE),
        points=3,
        hint="Solve (I − γ P^π) V = r^π, or apply T^π until nothing changes.",
    ),
    Exercise(
        "greedy_policy",
        call(np.array([[1.0, 3, 2], [-1, -5, -2]])).gives(
            [[0, 1, 0], [1, 0, 0]],
            {
                "Give a probability for each action, not the best action's number.": [1, 0],
                "Each state has its own maximum.": [[0, 1, 0], ANYTHING],
            },
        ),
        call(np.array([[2.0, 2, 0], [0, 0, 0], [1, 1.001, 0]])).gives(
            [shared(0, 1), shared(0, 1, 2), [0, 1, 0]],
            {"Each row must add up to 1, also in a tie.": [[1, 1, 0], ANYTHING, ANYTHING]},
        ),
        call(np.array([[1000, 1000.005]])).gives(
            [[0, 1]],
            hint="These differ by more than `tolerance`. `np.isclose` adds a relative tolerance "
            "of its own, unless it is given `rtol=0`.",
        ),
        changed_arguments(R),
        points=2,
        hint="Compare each row with its own maximum.",
    ),
    Exercise(
        "improvement_path",
        # Against STAY's values, state 0 does best to stay: 10 beats 0.9 (2 + 0.8 × 6.5).
        path(STAY, P, R, 0.9).gives(
            [V_STAY, [10, 15, 0], V_GO],
            {
                "It stops after one improvement.": [V_STAY, [10, 15, 0]],
                "The given policy's values are missing from the start.": [[10, 15, 0], V_GO],
                "It stops as soon as any one state is unchanged, or at once.": [V_STAY],
            },
        ),
        path(GO, P, R, 0.9).gives([V_GO]),
        path(STAY, P, R / 100, 0.9).gives(
            np.array([V_STAY, [10, 15, 0], V_GO]) / 100, hint="A small improvement still counts."
        ),
        path(MIXED[:2], SWAP, np.array([[1.0, 1], [0, 0]]), 0.5).gives([[4 / 3, 2 / 3]]),
        path(GO, P, R, 0.99).gives(
            [[11.88 / 0.802, 15, 0], [100, 15, 0], [100, 51.5, 0]],
        ),
        changed_arguments(STAY, P, R, 0.9),
        path(MIXED, P, R, 0.9).gives(
            [V_MIXED, V_GO], hint="Start from the given policy as it is: it may mix its actions."
        ),
        path(STAY, P, R, 0.05).gives(
            [[1 / 0.95, 2 + 0.025 / 0.95, 0], [1 / 0.95, 15, 0]],
            hint="The look-ahead that improves the policy is discounted too.",
        ),
        path(MIXED, P, WHOLE_R, 0.9).gives([V_MIXED, V_GO], hint=INTEGERS),
        points=3,
        hint="Evaluate exactly, act greedily on those values, and repeat until they stay the same.",
    ),
    Exercise(
        "optimal_values",
        call(P, R, 0.9, 1e-6).gives(V_GO, tol=2e-6),
        call(P, -R, 0.9, 1e-6).gives(
            V_COSTS, tol=2e-6, hint="Values can fall: measure the change by its absolute size."
        ),
        call(P, R, 0.99, 0.01).gives(
            [100, 51.5, 0],
            tol=0.010001,
            hint="It stops too soon. After a sweep that changes V by Δ, V* can be γΔ/(1 − γ) away.",
        ),
        call(P, R, 0.998, 1.0).gives(
            [500, 251.5, 0], tol=1.1, hint="This takes about 3,000 sweeps. Do not cap their number."
        ),
        call(P, R / 1e6, 0.99, 1e-8).gives(
            [100e-6, 51.5e-6, 0],
            tol=1.1e-8,
            hint="When to stop depends on `error`. No fixed threshold will do.",
        ),
        changed_arguments(P, R, 0.9, 0.01),
        call(P, WHOLE_R, 0.9, 0.001).gives(V_GO, tol=0.002, hint=INTEGERS),
        points=3,
        hint="Apply T* until the largest change Δ has γΔ/(1 − γ) ≤ error.",
    ),
    Exercise(
        "deadline_policy",
        # With one step left, state 0 takes the sure 1. With two, it goes for the 15. With three,
        # going is worth 0.9 (0.2 × 10.8 + 12) = 12.7 and staying 1 + 0.9 × 10.8 = 10.7.
        call(P, R, 0.9, 3).gives(
            [[1, 1, ANYTHING], [1, 1, ANYTHING], [0, 1, ANYTHING]],
            {
                "The rows are in reverse: row 0 has the most steps left.": [
                    [0, 1, ANYTHING],
                    [1, 1, ANYTHING],
                    [1, 1, ANYTHING],
                ],
                "On the last step, only its own reward counts.": [[1, 1, ANYTHING]] * 3,
            },
        ),
        call(P, R, 0.05, 2).gives([[0, 1, ANYTHING]] * 2, hint="With so small a γ, 1 now is best."),
        # With four left at γ = 0.99, staying once (1 + 0.99 × 14.23) beats going (14.70).
        call(P, R, 0.99, 4).gives(
            [[0, 1, ANYTHING], [1, 1, ANYTHING], [1, 1, ANYTHING], [0, 1, ANYTHING]]
        ),
        call(P, np.array([[1, 0], [2, 2.1], [0, 0]]), 0.9, 1).gives([[0, 1, ANYTHING]]),
        call(P, R, 0.2, 2).gives(
            [[1, 1, ANYTHING], [0, 1, ANYTHING]], hint="Each step back discounts by γ once."
        ),
        # Staying costs 1, 1 and 1.9 with one, two and three steps left; going, 0, 1.44 and 1.62.
        call(P, -R, 0.9, 3).gives(
            [[1, 0, ANYTHING], [0, 0, ANYTHING], [1, 0, ANYTHING]],
            hint="Values can be negative, and can fall when more steps remain.",
        ),
        # With four left, staying (14.22) just beats going (14.16), unless V has been rounded down.
        call(P, WHOLE_R, 0.96, 4).gives(
            [[0, 1, ANYTHING], [1, 1, ANYTHING], [1, 1, ANYTHING], [0, 1, ANYTHING]], hint=INTEGERS
        ),
        scenario(
            "whether the actions are integers",
            lambda deadline_policy: np.asarray(deadline_policy(P, R, 0.9, 2)).dtype.kind in "iu",
        ).gives(True, hint="`np.zeros` makes floats, which cannot index. Give it `dtype=int`."),
        changed_arguments(P, R, 0.9, 2),
        points=3,
        hint="Work back from the deadline, where V = 0, with one sweep of T* for each step.",
    ),
    Exercise(
        "discounted_visits",
        # d(0) = 0.6 + 0.9 (d(0) + 0.5 d(1)); nothing leads to state 1; d(2) = 0.9 × 0.5 d(1).
        call(STAY, P, START, 0.9).gives(
            [7.8, 0.4, 0.18],
            {
                "Visits flow forwards, so the matrix is the transpose of V's.": [6, 3.1, 0],
                "Do not scale the visits by 1 − γ.": [0.78, 0.04, 0.018],
                "The visit at t = 0 is missing.": [7.2, 0, 0.18],
            },
        ),
        # 0.28 d(0) − 0.18 d(1) = 0.6 and −0.18 d(0) + d(1) = 0.4; state 1 ends with chance 0.8.
        call(MIXED, P, START, 0.9).gives([0.672 / 0.2476, 0.22 / 0.2476, 0.72 * 0.22 / 0.2476]),
        call(STAY, P, np.array([1.0, 0, 0]), 0.99).gives([100, 0, 0]),
        call(MIXED[:2], SWAP, np.array([1.0, 0]), 0.25).gives([16 / 15, 4 / 15], hint=ANY_SIZE),
        changed_arguments(MIXED, P, START, 0.9),
        points=3,
        hint="d(s′) = start(s′) + γ Σ d(s) P^π(s, s′).",
    ),
]
